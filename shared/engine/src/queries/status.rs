//! The whole system at a glance.

use std::sync::Arc;

use crawler_contract::{Budget, Deliveries, Hour, PoolPause, ProblemDetails, Purchase, Selling, Status};
use crawler_domain::{Pool, PoolStats, SellingTerms, Time, Usage};
use crawler_store::{JobKind, Reader};

use super::orders::OrderQueries;
use super::readers::ReaderQueries;
use super::{
    concurrent::in_order,
    destinations::DestinationQueries,
    forecast::Forecaster,
    problems::{Situation, find_problems},
    wording,
};
use crate::{
    Clock, EngineError, LocalDisk, Settings,
    agents::{AgentReports, LiveUsage},
    error::Result,
};

pub struct StatusQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) agents: AgentReports,
    pub(super) settings: Arc<Settings>,
    pub(super) forecaster: Forecaster,
    pub(super) disk: Option<Arc<dyn LocalDisk>>,
    pub(super) destinations: DestinationQueries,
    pub(super) orders: OrderQueries,
    pub(super) readers: ReaderQueries,
}

impl StatusQueries {
    /// A store so damaged that the status cannot be read still gives one, whose only content is that problem.
    pub async fn get(&self) -> Result<Status> {
        let (mut status, damage) = match self.read().await {
            Err(EngineError::Store(error)) if error.is_damage() => (Status::default(), Some(error.to_string())),
            status => (status?, None),
        };
        if let Some(cause) = self.disk.as_ref().and_then(|disk| disk.trouble()).or(damage) {
            status.problems.insert(0, wording::of_system(ProblemDetails::StorageFailing { cause }));
        }
        Ok(status)
    }

    async fn read(&self) -> Result<Status> {
        let pool = self.store.get::<Pool>(&()).await?.unwrap_or_default();
        let destinations = self.destinations.load().await?;
        let mut views =
            in_order(destinations.iter().map(|destination| self.destinations.view(destination)).collect()).await?;
        let default = &mut views[0];
        let LiveUsage { usage, limiter_failure } = self.agents.live_usage(&*self.clock).await?;
        let agents: Vec<_> =
            self.agents.with(&usage, self.clock.now()).await?.into_iter().map(|report| report.agent).collect();
        let agents = PoolStats::of(&agents);
        let budget = self.budget(&usage, &pool, agents.available);
        let (backlog, waiting) = self.forecaster.backlog().await?;
        let (purchases, readers) = futures::try_join!(self.orders.purchases(), self.readers.all())?;
        let mut status = Status {
            crawl_paused: pool.paused_by_admin,
            delivery_paused: default.paused,
            pool_pause: pool.pause.clone().map(|pause| PoolPause {
                since: pause.since,
                until: pause.until,
                cause: pause.cause,
            }),
            backlog,
            waiting,
            budget,
            deliveries: Deliveries {
                has_destination: self.destinations.default_kind.is_some(),
                waiting: default.lag.waiting,
                failed: default.lag.failed,
                down_since: default.health.down_since,
                last_error: default.health.last_error.clone(),
            },
            selling: self.selling(&purchases).await?,
            problems: Vec::new(),
        };
        // With no address, its events wait for nobody.
        default.lag.waiting_since = default.lag.waiting_since.filter(|_| status.deliveries.has_destination);
        let situation = Situation {
            pool: &pool,
            agents,
            has_backlog: status.backlog.tasks > 0,
            limiter_failure,
            daily_capacity: self.settings.limits_for(&pool).daily_routine_requests(),
            destinations: &views,
            purchases: &purchases,
            readers: &readers,
            now: self.clock.now(),
        };
        status.problems = find_problems(&self.store, &situation).await?;
        Ok(status)
    }

    async fn selling(&self, purchases: &[Purchase]) -> Result<Selling> {
        const MAX_JOBS_SEEN: usize = 20;
        let terms = self.store.get::<SellingTerms>(&()).await?.unwrap_or_default();
        let jobs =
            if terms.edition == 0 { Vec::new() } else { self.store.due().jobs(Time::MAX_UTC, MAX_JOBS_SEEN).await? };
        Ok(Selling {
            has_rules: terms.rules.is_some(),
            applying: jobs.iter().any(|job| matches!(job.kind, JobKind::ApplyTerms { .. })),
            to_purchase: purchases.len(),
        })
    }

    fn budget(&self, usage: &Usage, pool: &Pool, agents_in_service: u32) -> Budget {
        Budget {
            per_hour: self.settings.limits_for(pool).hourly_budget(agents_in_service),
            used_last_hour: usage.agents.iter().map(|agent| u64::from(agent.meter.used_in_hour)).sum(),
            hours: usage.last_day(self.clock.now()).map(|(start, requests)| Hour { start, requests }).collect(),
        }
    }
}
