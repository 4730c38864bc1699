//! Moves work from the backlog to the queue, no faster than the limits will let them be done.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_domain::{Admission, Pool, RunKind, RunStatus, Time, Work, WorkId};
use crawler_store::{Stored, Transaction};
use futures::{StreamExt, stream};

use super::selection::{Capacity, MAX_CONCURRENT_CALLS, Selection};
use crate::{
    Context, Queue, QueuedWork,
    agents::LimiterSync,
    error::{Result, unless_conflict},
    runs::UnsettledRun,
};

/// How far ahead tasks are released.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub window: TimeDelta,
    /// How many requests may be under way side by side.
    pub max_in_flight: usize,
    /// Up to 100. A transaction saves round trips, but AWS charges double for its writes.
    pub published_together: usize,
}

impl Pace {
    /// For a relay that runs once a minute.
    pub const EACH_MINUTE: Self = Self { window: TimeDelta::minutes(1), max_in_flight: 3_000, published_together: 1 };
}

/// Work, and how long its message should wait.
type Spaced = (Stored<Work>, TimeDelta);

pub(super) struct Releaser {
    pub(super) context: Context,
    pub(super) limiter: LimiterSync,
    pub(super) queue: Arc<dyn Queue>,
}

impl Releaser {
    pub(super) async fn release(&self, runs: &mut [UnsettledRun], pace: Pace) -> Result<usize> {
        let store = &self.context.store;
        let pool = store.get::<Pool>(&()).await?.unwrap_or_default();
        let now = self.context.now();
        let admission = pool.admission(now);
        if admission == Admission::Closed {
            return Ok(0);
        }
        let capacity = self.capacity(&pool, pace).await?;
        let in_flight = store.tasks().leased(Time::MAX_UTC, pace.max_in_flight).await?;
        if capacity.requests == 0 || (admission == Admission::OneProbe && !in_flight.is_empty()) {
            return Ok(0);
        }

        let mut chosen = Selection::new(store, capacity, in_flight).choose(runs, now).await?;
        if let Some(pause) = &pool.pause {
            // A different task probes each time, in case the last one was itself the trouble. Refreshes go last, since a
            // paid order renews that of its product for ever, even if the product is broken.
            let is_refresh =
                |id: &WorkId| runs.iter().any(|of| of.run.id == id.run() && of.run.kind == RunKind::Refresh);
            chosen.sort_by_key(|id| (pause.prober == Some(id.to_string().into()), is_refresh(id)));
            chosen.truncate(1);
        }
        for UnsettledRun { run, .. } in runs {
            if run.status == RunStatus::Started && chosen.iter().any(|work| work.run() == run.id) {
                run.mark_in_progress()?;
                unless_conflict(store.save(run).await)?;
            }
        }
        self.publish(&chosen, pace, capacity.requests).await
    }

    async fn capacity(&self, pool: &Pool, pace: Pace) -> Result<Capacity> {
        let limits = self.context.settings.limits_for(pool);
        let meters = self.limiter.meters().await?;
        let now = self.context.now();
        Ok(Capacity {
            requests: limits.allowance(&meters, pace.window, now),
            lanes: pace.max_in_flight,
            lanes_in_a_batch: self.context.settings.limits.lanes_in_a_batch(),
            hour: limits.pool_hour(&meters, self.limiter.urgent_use().await?, now),
        })
    }

    /// Work is `PUBLISHED` before its message exists, so a crash between the two is just a lost message. The messages
    /// are spread over the window as `requests` would fill it.
    async fn publish(&self, ids: &[WorkId], pace: Pace, requests: usize) -> Result<usize> {
        let mut ready = self.context.store.get_many::<Work>(ids).await?;
        ready.retain(|work| work.is_ready(self.context.now()));
        let mut ahead = 0;
        let mut spaced = Vec::new();
        for work in ready {
            let delay = pace.window.as_seconds_f64() * (ahead as f64 / requests as f64).min(1.0);
            ahead += work.count_unfinished();
            spaced.push((work, TimeDelta::milliseconds((delay * 1e3) as i64)));
        }

        let writes: Vec<_> =
            spaced.chunks(pace.published_together).map(|some| self.mark_published(some.to_vec())).collect();
        let mut published = Vec::new();
        let mut failure = None;
        for written in stream::iter(writes).buffered(MAX_CONCURRENT_CALLS).collect::<Vec<_>>().await {
            match written {
                Ok(some) => published.extend(some),
                Err(error) => failure = Some(error),
            }
        }

        let messages: Vec<_> =
            published.iter().map(|(work, delay)| QueuedWork { id: work.id, delay: *delay }).collect();
        let unsent = self.queue.send(&messages).await;
        for (work, _) in published.iter_mut().filter(|(work, _)| unsent.contains(&work.id)) {
            work.hand_back()?;
            unless_conflict(self.context.store.save(work).await)?;
        }
        failure.map_or(Ok(messages.len() - unsent.len()), Err)
    }

    /// Returns them, or nothing if another relay got to one first.
    async fn mark_published(&self, mut some: Vec<Spaced>) -> Result<Vec<Spaced>> {
        let mut transaction = Transaction::default();
        for (work, delay) in &mut some {
            work.publish(self.context.now() + *delay + self.context.settings.lease)?;
            transaction.put(work);
        }
        match unless_conflict(self.context.store.commit(transaction).await)? {
            Some(revision) => some.iter_mut().for_each(|(work, _)| work.committed(revision)),
            None => some.clear(),
        }
        Ok(some)
    }
}
