//! The pool's agents and their statistics.

use std::sync::Arc;

use crawler_contract::{Agent, AgentStats};
use crawler_domain::PoolStats;

use crate::{AgentReport, Clock, agents::AgentReports, error::Result};

pub struct AgentQueries {
    pub(super) reports: AgentReports,
    pub(super) clock: Arc<dyn Clock>,
}

impl AgentQueries {
    /// In order of id.
    pub async fn reports(&self) -> Result<Vec<AgentReport>> {
        let usage = self.reports.live_usage(&*self.clock).await?.usage;
        self.reports.with(&usage, self.clock.now()).await
    }

    pub async fn stats(&self) -> Result<AgentStats> {
        let agents: Vec<_> = self.reports().await?.into_iter().map(|report| report.agent).collect();
        let stats = PoolStats::of(&agents);
        Ok(AgentStats {
            total_agents: stats.total,
            available_agents: stats.available,
            suspended_agents: stats.suspended,
            blocked_agents: stats.blocked,
            available_rate: stats.available_rate,
            avg_health_score: stats.average_health,
            min_health_score: stats.lowest_health,
            max_health_score: stats.highest_health,
        })
    }
}

impl From<&AgentReport> for Agent {
    fn from(AgentReport { agent, usage }: &AgentReport) -> Self {
        Self {
            user_agent_id: agent.id.get(),
            user_agent: agent.id.user_agent(),
            status: agent.status,
            health_score: agent.health.get(),
            suspended_until: agent.suspended_until,
            token_issued_at: agent.token.as_ref().map(|token| token.issued_at),
            last_used_at: usage.meter.last_used_at,
            requests_last_hour: usage.meter.used_in_hour,
            requests_per_day: usage.requests_today,
            created_at: agent.created_at,
            updated_at: agent.updated_at,
        }
    }
}
