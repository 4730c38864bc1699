//! What needs a person. Each problem comes as data and in English, so that no client has to parse a sentence.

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
    MarketplaceDown,
    OrderAtRisk,
    SilentReader,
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
    /// Its figures as data, for a client that words it in its own way. Only the end of a problem that was raised before
    /// an upgrade has none.
    pub details: Option<ProblemDetails>,
}

/// A `kind` has one or more reasons. A `cause` is the text of an error, and `itemNos` are the first few of `count`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum ProblemDetails {
    StorageFailing {
        cause: String,
    },
    DamagedEvent {
        cause: String,
    },
    /// In requests a day.
    Overcommitted {
        planned: u64,
        capacity: u64,
    },
    LimiterUnreachable {
        cause: String,
    },
    SilentRelay {
        since: DateTime<Utc>,
    },
    MarketplaceDown {
        since: DateTime<Utc>,
        cause: String,
    },
    /// The marketplace has told the crawler to stop.
    LongRefusal {
        since: DateTime<Utc>,
        until: DateTime<Utc>,
        cause: String,
    },
    LongOutage {
        since: DateTime<Utc>,
        until: DateTime<Utc>,
        cause: String,
    },
    NoAgents {
        suspended: u32,
        blocked: u32,
    },
    DestinationGone {
        cause: String,
    },
    /// An admin has paused this destination, and its events have waited `since`.
    DestinationPaused {
        since: DateTime<Utc>,
    },
    /// Likewise, but resuming all deliveries ends it.
    DeliveriesPaused {
        since: DateTime<Utc>,
    },
    DestinationDown {
        since: DateTime<Utc>,
        cause: String,
    },
    FailedEvents {
        count: usize,
    },
    LastDeliveryFailed {
        cause: String,
    },
    Restored {
        at: DateTime<Utc>,
    },
    FailedRun {
        cause: String,
    },
    #[serde(rename_all = "camelCase")]
    StaleValues {
        count: u32,
        item_nos: Vec<u64>,
        execution_id: Option<String>,
    },
    #[serde(rename_all = "camelCase")]
    UnreadableRun {
        execution_id: String,
    },
    #[serde(rename_all = "camelCase")]
    FailingProducts {
        count: u32,
        item_nos: Vec<u64>,
    },
    SellerAway,
    EmptySeller,
    HeldRemovals {
        count: u32,
    },
    HeldPrices {
        count: u32,
    },
    UnwatchedProducts {
        count: u32,
        why: Unwatched,
    },
    FailedSchedule {
        cause: String,
    },
    ListingOverdue,
    ListingsIncomplete {
        count: u32,
    },
    AllowanceTooSmall {
        smallest: u32,
    },
    /// `count` is of lines in the purchase list.
    #[serde(rename_all = "camelCase")]
    OrderAtRisk {
        count: u32,
        item_nos: Vec<u64>,
    },
    SilentReader {
        reader: String,
        since: DateTime<Utc>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Unwatched {
    SellerInactive,
    ScheduleInactive,
    NoSchedule,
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
