use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProblemKind {
    LongPause,
    FailedRun,
    StaleSeller,
    HeldRemovals,
    FailingDeliveries,
    UnreadableData,
    FailedSchedule,
    AllowanceTooSmall,
    NoAgents,
    LimiterUnreachable,
    SilentRelay,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub kind: ProblemKind,
    pub seller_id: Option<String>,
    pub message: String,
    /// The command to run next.
    pub action: String,
}
