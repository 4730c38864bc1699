//! Runs and tasks, as the API shows them.

use chrono::{DateTime, NaiveDate, Utc};
use crawler_domain::{RunKind, RunStatus, TaskStatus, TaskType};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub execution_id: String,
    pub schedule_id: Option<String>,
    pub seller_id: String,
    /// `FULL`, `SWEEP`, `LISTING` or `REFRESH`.
    #[schema(value_type = String)]
    pub kind: RunKind,
    /// `STARTED`, `IN_PROGRESS`, `COMPLETED` or `FAILED`.
    #[schema(value_type = String)]
    pub status: RunStatus,
    /// It is `FAILED` because somebody ended it.
    pub cancelled: bool,
    pub total_tasks_created: i64,
    /// Every ended task, failed and cancelled ones included.
    pub completed_tasks: i64,
    pub failed_tasks: i64,
    /// Tasks that ended unread because the run had.
    pub cancelled_tasks: i64,
    pub progress_rate: f64,
    pub success_rate: f64,
    pub requests: i64,
    pub skipped_firings: u32,
    pub started_at: DateTime<Utc>,
    pub completed_at: Option<DateTime<Utc>>,
    pub error_message: Option<String>,
    /// The first twenty.
    pub warnings: Vec<String>,
    pub warning_count: i64,
    /// When an open run should end, if that can be told.
    pub expected_end: Option<DateTime<Utc>>,
    pub waiting: Option<Waiting>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    /// `listing` reads prices and presence alone.
    #[schema(pattern = "^(full|listing)$", default = "full")]
    pub kind: Option<String>,
}

/// Why open work is not moving.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Waiting {
    pub reason: WaitReason,
    pub message: String,
    pub advice: String,
    /// The error behind `MARKETPLACE` and `RETRY`.
    pub cause: Option<String>,
    pub next_try_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WaitReason {
    /// By an admin.
    Paused,
    /// The marketplace's answers have paused the pool.
    Marketplace,
    /// Requests have failed, and will be tried again.
    Retry,
    Budget,
    /// Every agent is suspended or blocked.
    Agents,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub task_id: String,
    pub execution_id: String,
    pub seller_id: String,
    /// `MINISHOP`, `SEARCH`, `PRODUCT_DETAIL` or `PRODUCT_OPTION`.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: TaskType,
    pub item_no: Option<u64>,
    pub request_url: String,
    #[schema(value_type = String)]
    pub status: TaskStatus,
    /// It is `FAILED` only because its run ended first.
    pub cancelled: bool,
    pub retry_count: u32,
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TaskQuery {
    #[param(pattern = "^(WAITING|PUBLISHED|IN_PROGRESS|COMPLETED|RETRY|FAILED)$")]
    pub status: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// A seller's ended runs, by the UTC day on which they started.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Day {
    pub date: NaiveDate,
    pub seller_id: String,
    pub runs: u32,
    pub failed_runs: u32,
    pub total_tasks_created: i64,
    pub completed_tasks: i64,
    pub failed_tasks: i64,
    pub progress_rate: f64,
    pub success_rate: f64,
    pub requests: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DailyQuery {
    #[param(minimum = 1, maximum = 365, default = 30)]
    pub days: Option<u64>,
    pub seller_id: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<&crawler_domain::Task> for Task {
    fn from(task: &crawler_domain::Task) -> Self {
        Self {
            task_id: task.id.to_string(),
            execution_id: task.id.run().to_string(),
            seller_id: task.seller_id.to_string(),
            kind: task.id.kind(),
            item_no: task.id.item().map(|item| item.get()),
            request_url: task.request_url.as_str().to_owned(),
            status: task.status,
            cancelled: task.cancelled,
            retry_count: task.retry_count,
            last_error: task.error.clone(),
        }
    }
}
