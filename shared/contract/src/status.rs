//! The whole system at a glance.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::{Problem, Waiting};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub status: String,
    pub version: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Empty unless a person is needed.
    pub problems: Vec<Problem>,
    pub crawl_paused: bool,
    pub delivery_paused: bool,
    /// A pause that the marketplace's answers caused.
    pub pool_pause: Option<PoolPause>,
    pub budget: Budget,
    pub backlog: Backlog,
    /// Why the backlog is not moving.
    pub waiting: Option<Waiting>,
    pub deliveries: Deliveries,
    pub selling: Selling,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StatusPatch {
    pub crawl_paused: Option<bool>,
    pub delivery_paused: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PoolPause {
    pub since: DateTime<Utc>,
    pub until: DateTime<Utc>,
    pub cause: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    /// What the agents now in service can send in an hour.
    pub per_hour: u64,
    pub used_last_hour: u64,
    /// Requests in each of the last 24 hours, oldest first.
    pub hours: Vec<Hour>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Hour {
    pub start: DateTime<Utc>,
    pub requests: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backlog {
    pub open_runs: usize,
    pub tasks: i64,
    pub expected_end: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deliveries {
    pub has_destination: bool,
    /// Counted up to 1,000, as is `failed`.
    pub waiting: usize,
    pub failed: usize,
    pub down_since: Option<DateTime<Utc>>,
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selling {
    pub has_rules: bool,
    /// A change of the rules has not reached every product yet.
    pub applying: bool,
    /// The lines of the purchase list.
    pub to_purchase: usize,
}
