//! The whole system at a glance.

use std::sync::Arc;

use crawler_contract::{Budget, Deliveries, Destination, DestinationLag, Hour, PoolPause, Status};
use crawler_domain::{AgentStatus, Pool, Usage};
use crawler_store::Reader;

use super::{
    destinations::DestinationQueries,
    forecast::Forecaster,
    problems::{delivery_problem, find_problems, storage_problem},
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
}

impl StatusQueries {
    /// A store so damaged that the status cannot be read still gives one, whose only content is that problem.
    pub async fn get(&self) -> Result<Status> {
        let (mut status, damage) = match self.read().await {
            Err(EngineError::Store(error)) if error.is_damage() => (Status::default(), Some(error.to_string())),
            status => (status?, None),
        };
        if let Some(cause) = self.disk.as_ref().and_then(|disk| disk.trouble()).or(damage) {
            status.problems.insert(0, storage_problem(&cause));
        }
        Ok(status)
    }

    async fn read(&self) -> Result<Status> {
        let pool = self.store.get::<Pool>(&()).await?.unwrap_or_default();
        let default = self.destinations.default().await?;
        let LiveUsage { usage, limiter_failure } = self.agents.live_usage(&*self.clock).await?;
        let budget = self.budget(&usage, &pool).await?;
        let (backlog, waiting) = self.forecaster.backlog().await?;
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
            problems: Vec::new(),
        };
        let capacity = self.settings.limits_for(&pool).daily_routine_requests();
        status.problems = find_problems(&self.store, &status, limiter_failure, capacity, self.clock.now()).await?;
        let added = self.destinations.added().await?;
        // With no destination in the settings, its events wait for nobody.
        let waiting_since = default.lag.waiting_since.filter(|_| status.deliveries.has_destination);
        let default = Destination { lag: DestinationLag { waiting_since, ..default.lag }, ..default };
        let now = self.clock.now();
        let failing = [default].into_iter().chain(added).filter_map(|destination| delivery_problem(&destination, now));
        let after_system = status.problems.partition_point(|problem| problem.seller_id.is_none());
        status.problems.splice(after_system..after_system, failing);
        Ok(status)
    }

    async fn budget(&self, usage: &Usage, pool: &Pool) -> Result<Budget> {
        let now = self.clock.now();
        let agents = self.agents.with(usage, now).await?;
        let in_service = agents.iter().filter(|report| report.agent.status == AgentStatus::Active).count();
        Ok(Budget {
            per_hour: self.settings.limits_for(pool).hourly_budget(in_service as u32),
            used_last_hour: usage.agents.iter().map(|agent| u64::from(agent.meter.used_in_hour)).sum(),
            hours: usage.last_day(now).map(|(start, requests)| Hour { start, requests }).collect(),
        })
    }
}
