//! A seller's schedule, as the API shows it.

use chrono::{DateTime, Utc};
use crawler_domain::ScheduleStatus;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    pub schedule_id: String,
    pub seller_id: String,
    pub interval_days: u8,
    pub rule_name: String,
    pub schedule_expression: String,
    /// `ACTIVE`, `INACTIVE` or `FAILED`.
    #[schema(value_type = String)]
    pub status: ScheduleStatus,
    pub error_message: Option<String>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SchedulePatch {
    #[schema(pattern = "^(ACTIVE|INACTIVE)$")]
    pub status: String,
}

impl From<&crawler_domain::Schedule> for Schedule {
    fn from(schedule: &crawler_domain::Schedule) -> Self {
        Self {
            schedule_id: schedule.id.to_string(),
            seller_id: schedule.seller_id.to_string(),
            interval_days: schedule.interval.days(),
            rule_name: schedule.rule_name.to_string(),
            schedule_expression: schedule.interval.rate_expression(),
            status: schedule.status,
            error_message: schedule.error.clone(),
            created_at: schedule.created_at,
            updated_at: schedule.updated_at,
        }
    }
}
