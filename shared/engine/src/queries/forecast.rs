//! When open runs will end, and what they are waiting for.

use std::sync::Arc;

use crawler_contract::{self as contract, Backlog, WaitReason, Waiting};
use crawler_domain::{AgentId, Meter, Pool, PoolHour, RequestClass, RunKind, Seller, TaskStatus, TaskType, Time, Work};
use crawler_store::{Reader, Stored};

use super::advice::while_waiting;
use crate::{Clock, Limiter, Settings, error::Result, runs::UnsettledRun};

const MAX_RETRIES_READ: usize = 100;

#[derive(Clone)]
pub(super) struct Forecaster {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) settings: Arc<Settings>,
    pub(super) limiter: Arc<dyn Limiter>,
}

impl Forecaster {
    pub(super) async fn backlog(&self) -> Result<(Backlog, Option<Waiting>)> {
        let Some(forecast) = self.forecast().await? else { return Ok((Backlog::default(), None)) };
        let ends = forecast.runs.iter().filter(|open| open.requests > 0).map(|open| forecast.expected_end(open));
        let backlog = Backlog {
            open_runs: forecast.runs.len(),
            tasks: forecast.runs.iter().map(|open| open.run.tally.unfinished()).sum(),
            expected_end: ends.collect::<Option<Vec<_>>>().and_then(|ends| ends.into_iter().max()),
        };
        Ok((backlog, forecast.runs.iter().find_map(|open| forecast.waiting(open))))
    }

    /// Fills in the times of the runs that are open. With none, it reads nothing.
    pub(super) async fn add_to(&self, mut runs: Vec<&mut contract::Run>) -> Result<()> {
        runs.retain(|run| run.completed_at.is_none());
        if runs.is_empty() {
            return Ok(());
        }
        let Some(forecast) = self.forecast().await? else { return Ok(()) };
        for run in runs {
            let id = run.execution_id.parse()?;
            if let Some(open) = forecast.runs.iter().find(|open| open.run.run.id == id) {
                run.expected_end = forecast.expected_end(open);
                run.waiting = forecast.waiting(open);
            }
        }
        Ok(())
    }

    async fn forecast(&self) -> Result<Option<Forecast>> {
        let mut unsettled = UnsettledRun::load_all(&self.store, &[]).await?;
        unsettled.retain(|unsettled| unsettled.run.is_open());
        if unsettled.is_empty() {
            return Ok(None);
        }
        let is_unplanned =
            |unsettled: &UnsettledRun| unsettled.run.kind == RunKind::Full && unsettled.run.listing.is_none();
        let ids: Vec<_> =
            unsettled.iter().filter(|run| is_unplanned(run)).map(|run| run.run.seller_id.clone()).collect();
        let sellers = self.store.get_many::<Seller>(&ids).await?;
        let runs = unsettled.into_iter().map(|run| {
            // Until its listing is in, a full run is taken to be as large as the last.
            let seller = sellers.iter().find(|seller| is_unplanned(&run) && seller.id == run.run.seller_id);
            let at_least = seller.map_or(0, |seller| seller.workload(None).full_read());
            OpenRun { requests: run.tally.unfinished().unsigned_abs().max(at_least.into()), run }
        });

        let retrying = self.store.tasks().due_retries(Time::MAX_UTC, MAX_RETRIES_READ).await?;
        let mut retries = self.store.get_many::<Work>(&retrying).await?;
        retries.retain(|task| task.status == TaskStatus::Retry);
        let pool = self.store.get::<Pool>(&()).await?.unwrap_or_default().into_inner();
        let now = self.clock.now();
        Ok(Some(Forecast { runs: runs.collect(), retries, capacity: self.capacity(&pool, now).await, pool, now }))
    }

    /// Nothing, if the limiter does not answer, which is a problem of its own.
    async fn capacity(&self, pool: &Pool, now: Time) -> Option<Capacity> {
        let limits = self.settings.limits_for(pool);
        let meters =
            self.limiter.meters(now).await.ok()?.unwrap_or_else(|| AgentId::all().map(|_| Meter::UNUSED).collect());
        let urgent = self.limiter.urgent_use(now).await.ok()?;
        let agents = meters.iter().filter(|meter| meter.barred_until <= now).count();
        let per_second = limits.pool_per_second.min(limits.agent_per_second * agents as f64);
        Some(Capacity { hour: limits.pool_hour(&meters, urgent, now), per_second })
    }
}

struct Capacity {
    hour: PoolHour,
    /// 0, with no agent to lend.
    per_second: f64,
}

struct OpenRun {
    run: UnsettledRun,
    requests: u64,
}

impl OpenRun {
    /// The class of its next request.
    fn class(&self) -> RequestClass {
        let run = &self.run.run;
        let is_listing = run.kind != RunKind::Refresh && run.listing.is_none();
        run.class_of(if is_listing { run.listing_kind.task_type() } else { TaskType::ProductDetail })
    }

    fn is_refresh(&self) -> bool {
        self.run.run.kind == RunKind::Refresh
    }
}

struct Forecast {
    /// Oldest first.
    runs: Vec<OpenRun>,
    /// Soonest first.
    retries: Vec<Stored<Work>>,
    pool: Pool,
    capacity: Option<Capacity>,
    now: Time,
}

impl Forecast {
    fn expected_end(&self, open: &OpenRun) -> Option<Time> {
        // The end of a pause is only the next try.
        let is_open = !self.pool.paused_by_admin && self.pool.pause.is_none();
        let Capacity { hour, per_second } =
            self.capacity.as_ref().filter(|capacity| is_open && capacity.per_second > 0.0)?;
        // Behind a listing that fails, nobody knows how much there is to read.
        if self.retries_of(open).any(|task| task.walk.is_some()) {
            return None;
        }
        let is_all_listing = open.class() == RequestClass::Listing && open.run.run.kind == RunKind::Listing;
        let class = if open.is_refresh() || is_all_listing { open.class() } else { RequestClass::Routine };
        let requests = if is_all_listing { open.requests } else { self.requests_until_end_of(open) };
        let end = hour.time_for(class, requests, *per_second, self.now);
        Some(self.retries_of(open).map(|task| task.review_at).fold(end, Time::max))
    }

    /// Refreshes are served in the order asked, and ahead of the other runs, which take turns.
    fn requests_until_end_of(&self, open: &OpenRun) -> u64 {
        let share_of = |other: &OpenRun| match (open.is_refresh(), other.is_refresh()) {
            (true, true) if other.run.run.started_at <= open.run.run.started_at => other.requests,
            (true, _) => 0,
            (false, true) => other.requests,
            (false, false) => other.requests.min(open.requests),
        };
        self.runs.iter().map(share_of).sum()
    }

    fn waiting(&self, open: &OpenRun) -> Option<Waiting> {
        let waiting = |reason, what: &str, cause: Option<String>, next_try_at| {
            let message = cause.as_ref().map_or_else(|| what.to_owned(), |cause| format!("{what}: {cause}"));
            Some(Waiting { reason, message, advice: while_waiting(reason, &self.pool).to_owned(), cause, next_try_at })
        };
        let unfinished = usize::try_from(open.run.tally.unfinished()).ok().filter(|&tasks| tasks > 0)?;
        if self.pool.paused_by_admin {
            return waiting(WaitReason::Paused, "An admin has paused crawling", None, None);
        }
        if let Some(pause) = &self.pool.pause {
            return waiting(
                WaitReason::Marketplace,
                "Requests are paused",
                Some(pause.cause.clone()),
                Some(pause.until.max(self.now)),
            );
        }
        if self.capacity.as_ref().is_some_and(|capacity| capacity.per_second == 0.0) {
            return waiting(WaitReason::Agents, "Every agent is suspended or blocked", None, None);
        }
        if let Some(first) = self.retries_of(open).next()
            && self.retries_of(open).count() >= unfinished.min(MAX_RETRIES_READ)
        {
            return waiting(
                WaitReason::Retry,
                "The last try failed",
                first.error.clone(),
                Some(first.review_at.max(self.now)),
            );
        }
        let Capacity { hour, per_second } =
            self.capacity.as_ref().filter(|capacity| capacity.hour.available(open.class()) == 0)?;
        let next_try_at = hour.time_for(open.class(), 1, *per_second, self.now);
        waiting(WaitReason::Budget, "Its share of this hour's requests is spent", None, Some(next_try_at))
    }

    fn retries_of(&self, open: &OpenRun) -> impl Iterator<Item = &Stored<Work>> {
        let run = open.run.run.id;
        self.retries.iter().filter(move |task| task.id.run() == run)
    }
}
