//! What Lambda and EventBridge do on AWS, as loops in one process.

use std::{fmt::Display, sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_domain::{Usage, WorkId};
use crawler_engine::{Clock, Deadline, EngineError, Pace, QueuedWork, Relay, SystemClock, Worker};
use crawler_store::{Restoration, Store};
use tokio::{
    sync::{Mutex, Notify, mpsc},
    task::JoinSet,
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use crate::{SqliteTable, archive::FolderArchive, timers::Timers};

/// Fewer in flight than there are agents, and tasks released no further ahead than a worker will wait.
const PACE: Pace = Pace { window: TimeDelta::seconds(2), max_in_flight: 48, published_together: 48 };
const RUNNING_LOW: usize = PACE.max_in_flight / 3;
const TICK: Duration = Duration::from_millis(250);
/// Data that is older than this may be a copy that has been put back, such as a machine's snapshot.
const MAX_SILENCE: TimeDelta = TimeDelta::minutes(10);

pub(crate) struct Background {
    pub(crate) relay: Relay,
    pub(crate) store: Store,
    pub(crate) worker: Arc<Worker>,
    pub(crate) lanes_in_a_batch: usize,
    pub(crate) table: Arc<SqliteTable>,
    pub(crate) timers: Arc<Timers>,
    pub(crate) archive: Arc<FolderArchive>,
    pub(crate) messages: Mutex<mpsc::UnboundedReceiver<QueuedWork>>,
}

impl Background {
    pub(crate) async fn run(&self, stop: &CancellationToken) {
        let Relay { scheduler, deliverer, jobs, janitor, orders } = &self.relay;
        let deadline = &Deadline::OnStop(stop.clone());
        let running_low = Notify::new();
        let release = async {
            while !stop.is_cancelled() {
                report("advancing runs", scheduler.advance_runs(&[], PACE, deadline).await);
                tokio::time::timeout(TICK, running_low.notified()).await.ok();
            }
        };
        tokio::join!(
            self.work(&running_low, stop),
            release,
            every(TICK, stop, "delivering events", || deliverer.deliver_due(deadline)),
            every(TICK * 2, stop, "changing rules", || scheduler.rules.apply_due(deadline)),
            every(TICK * 3, stop, "firing rules", || self.timers.fire_due(&scheduler.starter, SystemClock.now())),
            every(TICK * 3, stop, "starting sweeps", || scheduler.reviews.start_due_sweeps(deadline)),
            every(TICK * 4, stop, "recovering leases", || scheduler.leases.recover_expired()),
            every(TICK * 4, stop, "advancing jobs", || jobs.advance_due(deadline)),
            every(TICK * 8, stop, "ending holds", || orders.end_lapsed_holds(deadline)),
            every(Duration::from_secs(30), stop, "watching orders", || orders.watch_orders(deadline)),
            every(TICK * 4, stop, "flushing the database", || async { self.table.flush() }),
            every(Duration::from_secs(10), stop, "saving usage", || self.save_usage()),
            every(Duration::from_secs(3600), stop, "deleting what is unused", || janitor.delete_unused(deadline)),
            every(Duration::from_secs(6 * 3600), stop, "deleting what has expired", || self.delete_expired()),
        );
        report("saving usage", self.save_usage().await);
    }

    /// The usage record also says when the data was last written, which shows two things that nobody announces: a clock
    /// that was put back, and data that may have been.
    pub(crate) async fn save_usage(&self) -> Result<(), EngineError> {
        let scheduler = &self.relay.scheduler;
        let last_written = self.store.get::<Usage>(&()).await?.map(|usage| usage.as_of);
        let now = SystemClock.now();
        if last_written.is_some_and(|at| now - at > MAX_SILENCE) {
            self.store.update(&(), |restoration: &mut Restoration| restoration.raise_versions(now)).await?;
        }
        scheduler.clock.follow_changes().await?;
        scheduler.limiter.save_usage().await
    }

    async fn work(&self, running_low: &Notify, stop: &CancellationToken) {
        let mut messages = self.messages.lock().await;
        let mut workers = JoinSet::new();
        let mut lanes = 0;
        loop {
            tokio::select! {
                Some(QueuedWork { id, delay }) = messages.recv() => {
                    let worker = self.worker.clone();
                    let deadline = Deadline::OnStop(stop.clone());
                    // Batches that began together would all end together, and a run's progress would stand still.
                    let (taken, delay) = match id {
                        WorkId::Batch(_) => (self.lanes_in_a_batch, delay.to_std().unwrap_or_default()),
                        WorkId::Task(_) => (1, Duration::ZERO),
                    };
                    lanes += taken;
                    workers.spawn(async move {
                        sleep(delay).await;
                        report("a task", worker.work(id, &deadline).await);
                        taken
                    });
                }
                Some(freed) = workers.join_next() => {
                    let was_busy = lanes > RUNNING_LOW;
                    lanes = if workers.is_empty() { 0 } else { lanes - freed.unwrap_or(0) };
                    if lanes == 0 || (was_busy && lanes <= RUNNING_LOW) {
                        running_low.notify_one();
                    }
                }
                () = stop.cancelled() => break,
            }
        }
        while workers.join_next().await.is_some() {}
    }

    async fn delete_expired(&self) -> Result<(), String> {
        let table = self.table.clone();
        let archive = self.archive.clone();
        let deletion = tokio::task::spawn_blocking(move || {
            table.delete_expired(SystemClock.now()).map_err(|error| error.to_string())?;
            archive.delete_expired(SystemClock.now().date_naive()).map_err(|error| error.to_string())
        });
        deletion.await.map_err(|error| error.to_string())?
    }
}

async fn every<Job, T, E: Display>(period: Duration, stop: &CancellationToken, name: &str, job: impl Fn() -> Job)
where
    Job: Future<Output = Result<T, E>>,
{
    while !stop.is_cancelled() {
        report(name, job().await);
        stop.run_until_cancelled(sleep(period)).await;
    }
}

fn report<T>(job: &str, outcome: Result<T, impl Display>) {
    if let Err(error) = outcome {
        tracing::error!(%error, "{job} failed, and will be tried again");
    }
}
