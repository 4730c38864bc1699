//! The relay's tick. On AWS it runs once a minute; `serve` runs the same steps as loops.

use chrono::TimeDelta;
use crawler_domain::Time;

use crate::{
    Deadline, Deliverer, EngineError, Janitor, JobRunner, OrderWatch, Pace, Scheduler, ServiceError, error::Result,
    time::as_duration,
};

/// Each step stops by itself before its deadline. One that is stuck in a call is cut off this much later.
const GRACE: TimeDelta = TimeDelta::seconds(1);

/// The work that no request or message asks for, as one tick. Every step is safe beside another relay doing the same.
pub struct Relay {
    pub scheduler: Scheduler,
    pub deliverer: Deliverer,
    pub jobs: JobRunner,
    pub janitor: Janitor,
    pub orders: OrderWatch,
}

impl Relay {
    /// Runs the steps side by side, so that a slow one holds up nothing else. Returns what failed.
    pub async fn tick(&self, end: Time) -> Vec<EngineError> {
        let scheduler = &self.scheduler;
        let deadline = &Deadline::At(end);
        let crawl = async {
            // Sweeps go first, so that their listings leave in this tick, but most of it is left for the release.
            let sweeps_end = scheduler.now() + (end - scheduler.now()) / 3;
            let started = self
                .step("starting sweeps", sweeps_end, scheduler.reviews.start_due_sweeps(&Deadline::At(sweeps_end)))
                .await;
            let advance = scheduler.advance_runs(started.as_deref().unwrap_or_default(), Pace::EACH_MINUTE, deadline);
            let advanced = self.step("advancing runs", end, advance).await;
            [started.err(), advanced.err()]
        };
        let others = async {
            let save_usage = async { scheduler.clock.follow_changes().await.and(scheduler.limiter.save_usage().await) };
            let (delivered, ruled, advanced, recovered, saved, deleted, lapsed, watched) = futures::join!(
                self.step("delivering events", end, self.deliverer.deliver_due(deadline)),
                self.step("changing rules", end, scheduler.rules.apply_due(deadline)),
                self.step("advancing jobs", end, self.jobs.advance_due(deadline)),
                self.step("recovering leases", end, scheduler.leases.recover_expired()),
                self.step("saving usage", end, save_usage),
                self.step("deleting what is unused", end, self.janitor.delete_unused(deadline)),
                self.step("ending holds", end, self.orders.end_lapsed_holds(deadline)),
                self.step("watching orders", end, self.orders.watch_orders(deadline)),
            );
            [
                delivered.err(),
                ruled.err(),
                advanced.err(),
                recovered.err(),
                saved.err(),
                deleted.err(),
                lapsed.err(),
                watched.err(),
            ]
        };
        let (crawl, others) = futures::join!(crawl, others);
        crawl.into_iter().chain(others).flatten().collect()
    }

    /// Being cut off is as safe as a crash, and the next tick carries on.
    async fn step<T>(&self, name: &'static str, end: Time, work: impl Future<Output = Result<T>>) -> Result<T> {
        let finished = tokio::time::timeout(as_duration(end + GRACE - self.scheduler.now()), Box::pin(work)).await;
        finished.unwrap_or_else(|_| Err(ServiceError::new(name, "it ran out of time").into()))
    }
}
