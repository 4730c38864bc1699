//! The agents as they are now. The table knows their status, and the limiter their use.

use std::sync::Arc;

use crawler_domain::{AgentId, AgentUsage, Time, Usage, UserAgent};
use crawler_store::{Reader, Stored};

use crate::{Clock, Limiter, ServiceError, error::Result};

pub struct AgentReport {
    pub agent: UserAgent,
    pub usage: AgentUsage,
}

/// The saved figures, brought up to now if the limiter answers.
pub(crate) struct LiveUsage {
    pub(crate) usage: Usage,
    pub(crate) limiter_failure: Option<ServiceError>,
}

/// Puts together what the table and the limiter know of the agents. It changes neither.
#[derive(Clone)]
pub(crate) struct AgentReports {
    store: Reader,
    limiter: Arc<dyn Limiter>,
}

impl AgentReports {
    pub(crate) fn new(store: Reader, limiter: Arc<dyn Limiter>) -> Self {
        Self { store, limiter }
    }

    pub(crate) async fn live_usage(&self, clock: &dyn Clock) -> Result<LiveUsage> {
        let saved = self.store.get::<Usage>(&()).await?;
        // Taken after the read, or figures saved in between would look newer than the limiter's.
        let now = clock.now();
        let mut usage = saved.map_or_else(|| Usage::unused(now), Stored::into_inner);
        let meters = self.limiter.meters(now).await;
        if let Ok(Some(meters)) = &meters {
            usage.absorb(meters, now);
        }
        Ok(LiveUsage { usage, limiter_failure: meters.err() })
    }

    pub(crate) async fn with(&self, usage: &Usage, now: Time) -> Result<Vec<AgentReport>> {
        let mut agents: Vec<_> = AgentId::all().map(|id| UserAgent::register(id, now)).collect();
        for stored in self.store.agents().stored().await? {
            let place = stored.id.index();
            agents[place] = stored;
        }
        let reports = agents.into_iter().zip(&usage.agents).map(|(mut agent, &usage)| {
            agent.catch_up(Some(usage.meter.health), now);
            AgentReport { agent, usage }
        });
        Ok(reports.collect())
    }
}

pub(crate) async fn load_agent(store: &Reader, id: AgentId, now: Time) -> Result<Stored<UserAgent>> {
    Ok(store.get(&id).await?.unwrap_or_else(|| Stored::new(UserAgent::register(id, now))))
}
