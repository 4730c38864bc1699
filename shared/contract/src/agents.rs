//! The pool's agents, as the API shows them. A token never appears here.

use chrono::{DateTime, Utc};
use crawler_domain::AgentStatus;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub user_agent_id: u8,
    pub user_agent: String,
    /// `ACTIVE`, `SUSPENDED` or `BLOCKED`.
    #[schema(value_type = String)]
    pub status: AgentStatus,
    pub health_score: u8,
    pub suspended_until: Option<DateTime<Utc>>,
    pub token_issued_at: Option<DateTime<Utc>>,
    pub last_used_at: Option<DateTime<Utc>>,
    pub requests_last_hour: u32,
    /// In the current UTC day.
    pub requests_per_day: u32,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentStats {
    pub total_agents: u32,
    pub available_agents: u32,
    pub suspended_agents: u32,
    pub blocked_agents: u32,
    pub available_rate: f64,
    pub avg_health_score: f64,
    pub min_health_score: u8,
    pub max_health_score: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentPatch {
    #[schema(pattern = "^(ACTIVE|BLOCKED)$")]
    pub status: String,
}
