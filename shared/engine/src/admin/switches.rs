//! Stops and resumes crawling, delivery or one agent.

use std::sync::Arc;

use crawler_domain::{AgentId, AgentStatus, DestinationHealth, InvalidValue, OutboxId, Pool, Rule};

use crate::{
    AgentReport, Context, Limiter,
    agents::{AgentReports, load_agent},
    error::{Result, retrying},
};

pub struct Switches {
    pub(super) context: Context,
    pub(super) limiter: Arc<dyn Limiter>,
}

impl Switches {
    /// What is not given stays as it is.
    pub async fn set_paused(&self, crawl: Option<bool>, delivery: Option<bool>) -> Result<()> {
        if let Some(paused) = crawl {
            self.context.store.update(&(), |pool: &mut Pool| pool.set_paused(paused)).await?;
        }
        if let Some(paused) = delivery {
            let switch = |health: &mut DestinationHealth| {
                if paused { health.pause_all() } else { health.resume(self.context.now()) }
            };
            self.context.store.update(&OutboxId::Default, switch).await?;
        }
        Ok(())
    }

    /// Blocks an agent, or lifts its block.
    pub async fn set_agent_status(&self, id: AgentId, status: AgentStatus) -> Result<AgentReport> {
        let store = &self.context.store;
        let reports = AgentReports::new(store.reader(), self.limiter.clone());
        let usage = reports.live_usage(&*self.context.clock).await?.usage.agents[id.index()];
        let agent = retrying(|| async {
            let now = self.context.now();
            let mut agent = load_agent(store, id, now).await?;
            agent.catch_up(Some(usage.meter.health), now);
            match status {
                AgentStatus::Blocked => agent.block(now)?,
                AgentStatus::Active => agent.unblock(now)?,
                AgentStatus::Suspended => {
                    return Err(
                        InvalidValue::new("status", Rule::one_of([AgentStatus::Active, AgentStatus::Blocked])).into()
                    );
                }
            }
            store.save(&mut agent).await?;
            Ok(agent.into_inner())
        })
        .await?;
        let (until, health) = agent.availability();
        // The fetcher goes by the table, and the scheduler tells the limiter again.
        if let Err(error) = self.limiter.bar(id, until, health).await {
            tracing::warn!(%error, "the limiter has not heard of an agent's new status");
        }
        Ok(AgentReport { agent, usage })
    }
}
