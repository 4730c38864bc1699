//! Moves tasks from the backlog to the queue, no faster than the limits will let them be done.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use chrono::TimeDelta;
use crawler_domain::{Admission, Pool, Priority, RequestClass, RunKind, RunStatus, Task, TaskId, TaskStatus, Time};
use crawler_store::{StoreError, Stored, Transaction};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{
    Context, Queue, QueuedTask,
    agents::LimiterSync,
    error::{Result, unless_conflict},
    runs::UnsettledRun,
};

const MAX_CONCURRENT_CALLS: usize = 16;

/// How far ahead tasks are released.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub window: TimeDelta,
    pub max_in_flight: usize,
    /// Up to 100. A transaction saves round trips, but AWS charges double for its writes.
    pub published_together: usize,
}

impl Pace {
    /// For a relay that runs once a minute.
    pub const EACH_MINUTE: Self = Self { window: TimeDelta::minutes(1), max_in_flight: 3_000, published_together: 1 };
}

/// A task, and how long its message should wait.
type Spaced = (Stored<Task>, TimeDelta);

pub(super) struct Releaser {
    pub(super) context: Context,
    pub(super) limiter: LimiterSync,
    pub(super) queue: Arc<dyn Queue>,
}

impl Releaser {
    pub(super) async fn release(&self, runs: &mut [UnsettledRun], pace: Pace) -> Result<usize> {
        let pool = self.context.store.get::<Pool>(&()).await?.unwrap_or_default();
        let now = self.context.now();
        let max = match pool.admission(now) {
            Admission::Closed => return Ok(0),
            Admission::OneProbe => 1,
            Admission::Open => pace.max_in_flight,
        };
        let limits = self.context.settings.limits_for(&pool);
        let meters = self.limiter.meters().await?;
        let slots = limits.allowance(&meters, pace.window, now).min(max);
        let in_flight = self.context.store.tasks().leased(Time::MAX_UTC, slots).await?.len().min(slots);
        let budget = slots - in_flight;
        if budget == 0 {
            return Ok(0);
        }
        let hour = limits.pool_hour(&meters, self.limiter.urgent_use().await?, now);
        let mut left: Vec<_> = RequestClass::ALL.iter().map(|&class| hour.available(class)).collect();
        let last_prober = pool.pause.as_ref().and_then(|pause| pause.prober.as_ref());
        let mut chosen = self.choose(runs, budget + usize::from(last_prober.is_some())).await?;
        chosen.retain(|task| {
            let run = runs.iter().find(|unsettled| unsettled.run.id == task.run());
            let left =
                &mut left[run.map_or(RequestClass::Routine, |unsettled| unsettled.run.class_of(task.kind())).index()];
            left.checked_sub(1).map(|rest| *left = rest).is_some()
        });
        // A different task probes each time, in case the last one was itself the trouble.
        chosen.sort_by_key(|id| last_prober.is_some_and(|prober| *prober == id.to_string().into()));
        chosen.truncate(budget);
        for UnsettledRun { run, .. } in runs {
            if run.status == RunStatus::Started && chosen.iter().any(|task| task.run() == run.id) {
                run.mark_in_progress()?;
                unless_conflict(self.context.store.save(run).await)?;
            }
        }
        self.publish(&chosen, pace.window / budget as i32, pace.published_together).await
    }

    /// Listings, refreshes and retries first; then the runs take turns.
    async fn choose(&self, runs: &[UnsettledRun], max: usize) -> Result<Vec<TaskId>> {
        let has_work = |unsettled: &&UnsettledRun| unsettled.run.is_open() && unsettled.tally.unfinished() > 0;
        let reads: Vec<_> = runs.iter().filter(has_work).map(|unsettled| self.backlog(unsettled, max)).collect();
        let mut backlogs: Vec<_> = stream::iter(reads).buffered(MAX_CONCURRENT_CALLS).try_collect().await?;
        // With fewer slots than runs, a fixed order would always leave out the same ones.
        fastrand::shuffle(&mut backlogs);
        let mut chosen = Vec::new();
        for backlog in &mut backlogs {
            while let Some((_, id)) = backlog.pop_front_if(|(priority, _)| *priority == Priority::Urgent) {
                chosen.push(id);
            }
        }
        chosen.extend(self.context.store.tasks().due_retries(self.context.now(), max).await?);
        while chosen.len() < max && backlogs.iter().any(|backlog| !backlog.is_empty()) {
            chosen.extend(backlogs.iter_mut().filter_map(VecDeque::pop_front).map(|(_, id)| id));
        }
        let mut seen = BTreeSet::new();
        chosen.retain(|&id| seen.insert(id));
        chosen.truncate(max);
        Ok(chosen)
    }

    /// Product tasks wait until their listing task has ended, so that its plan rests on a catalogue that stands still.
    async fn backlog(
        &self,
        UnsettledRun { run, .. }: &UnsettledRun,
        max: usize,
    ) -> Result<VecDeque<(Priority, TaskId)>> {
        if run.kind != RunKind::Refresh && run.listing.is_none() {
            match self.context.store.get::<Task>(&TaskId::listing(run)).await? {
                Some(task) if task.status == TaskStatus::Waiting => return Ok([(task.priority, task.id)].into()),
                Some(task) if !task.has_ended() => return Ok(VecDeque::new()),
                _ => {}
            }
        }
        Ok(self.context.store.tasks().waiting(run.id, max).await?.into())
    }

    /// A task is `PUBLISHED` before its message exists, so a crash between the two is just a lost message.
    async fn publish(&self, ids: &[TaskId], spacing: TimeDelta, together: usize) -> Result<usize> {
        let mut tasks = self.context.store.get_many::<Task>(ids).await?;
        tasks.retain(|task| task.is_ready(self.context.now()));
        let spaced: Vec<Spaced> = (0..).zip(tasks).map(|(place, task)| (task, spacing * place)).collect();
        let writes: Vec<_> = spaced.chunks(together).map(|batch| self.mark_published(batch.to_vec())).collect();
        let mut published = Vec::new();
        let mut failure = None;
        for written in stream::iter(writes).buffered(MAX_CONCURRENT_CALLS).collect::<Vec<_>>().await {
            match written {
                Ok(batch) => published.extend(batch),
                Err(error) => failure = Some(error),
            }
        }
        let messages: Vec<_> =
            published.iter().map(|(task, delay)| QueuedTask { id: task.id, delay: *delay }).collect();
        let unsent = self.queue.send(&messages).await;
        for (task, _) in published.iter_mut().filter(|(task, _)| unsent.contains(&task.id)) {
            task.hand_back()?;
            unless_conflict(self.context.store.save(task).await)?;
        }
        failure.map_or(Ok(messages.len() - unsent.len()), Err)
    }

    /// Returns the batch, or nothing if another relay got to it first.
    async fn mark_published(&self, mut batch: Vec<Spaced>) -> Result<Vec<Spaced>> {
        let mut transaction = Transaction::default();
        for (task, delay) in &mut batch {
            task.publish(self.context.now() + *delay + self.context.settings.lease)?;
            transaction.put(task);
        }
        match self.context.store.commit(transaction).await {
            Ok(revision) => batch.iter_mut().for_each(|(task, _)| task.committed(revision)),
            Err(StoreError::Conflict) => batch.clear(),
            Err(error) => return Err(error.into()),
        }
        Ok(batch)
    }
}
