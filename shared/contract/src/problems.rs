use chrono::{DateTime, Utc};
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
    HeldPrices,
    EmptySeller,
    FailingProducts,
    StorageTrouble,
    Restored,
    Overcommitted,
    UnwatchedProducts,
    SellerAway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Severity {
    /// The shop's catalogue is wrong, or has stopped following the marketplace.
    Critical,
    /// Part of it may be out of date.
    Warning,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub kind: ProblemKind,
    pub severity: Severity,
    pub seller_id: Option<String>,
    /// The destination that it is about, if any.
    pub destination: Option<String>,
    pub message: String,
    /// What it means for the shop, and what to do.
    pub advice: String,
    /// The command to run next.
    pub action: String,
}

/// What a webhook or a bus that follows `problem` gets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProblemNotice {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: NoticeType,
    pub timestamp: DateTime<Utc>,
    pub data: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::AsRefStr)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum NoticeType {
    ProblemRaised,
    ProblemEnded,
}
