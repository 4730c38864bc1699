//! Why something was refused, as data. The API serves these beside its English, so that a client can word a refusal in
//! its own language without parsing a sentence.

#![allow(unused_qualifications, reason = "utoipa's derives spell out paths")]

use derive_more::Display;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a value must be.
#[derive(Clone, Debug, PartialEq, Display, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Rule {
    #[display("must be given")]
    Required,
    #[display("must be a whole number from {min} to {max}")]
    WholeNumber { min: u64, max: u64 },
    #[display("must be a number from {min} to {max}")]
    Number { min: f64, max: f64 },
    #[display("must have at most {max} decimals")]
    Decimals { max: u32 },
    #[display("must be at most {max}")]
    AtMost { max: u64 },
    #[display("must hold at most {max} items")]
    AtMostItems { max: usize },
    #[display("must not be empty")]
    NotEmpty,
    #[display("must be at most {max} characters")]
    AtMostCharacters { max: usize },
    #[display("must be 1 to {max} characters on one line")]
    OneLine { max: usize },
    #[display("must be 1 to {max} of A-Z a-z 0-9 . _ -")]
    Name { max: usize },
    #[display("must start with a letter or a digit")]
    StartsPlainly,
    #[display("must be one of {}", choices.join(", "))]
    OneOf { choices: Vec<String> },
    #[display("{value} is given twice")]
    Unique { value: String },
    #[display("must not be above {other}")]
    NotAbove { other: String },
    #[display("must not be later than {other}")]
    NotLater { other: String },
    #[display("must be below {other}")]
    Below { other: String },
    #[display("must not be given along with {other}")]
    NotWith { other: String },
    #[display("is not for a {destination}")]
    NotForKind { destination: String },
    #[display("must be an http:// or https:// URL")]
    WebUrl,
    #[display("must not name a link-local address")]
    NotLinkLocal,
    #[display("bus works only on AWS")]
    BusOnlyOnAws,
    #[display("has no effect unless on holds priceDrop")]
    NeedsPriceDrop,
    #[display("or sellerId, from or to must be given, so that no slip replays everything")]
    NarrowsReplay,
    #[display("must be 0 while {count} earlier secrets still sign")]
    NoMoreSecrets { count: usize },
    #[display("is too small to keep {products} products fresh; the smallest that would do is {smallest}")]
    EnoughRequests { products: u32, smallest: u32 },
    #[display("{value} has been rounded; format its column as text, and save again")]
    NotRounded { value: String },
    #[display("{value} could be {one} or {other}; save the column without thousands separators, to two decimals")]
    Unambiguous { value: String, one: f64, other: f64 },
    /// For what programs write and people do not, such as an id or a cursor. `expected` is English.
    #[display("must be {expected}")]
    Format { expected: String },
}

impl Rule {
    pub fn format(expected: impl Into<String>) -> Self {
        Self::Format { expected: expected.into() }
    }

    pub fn one_of(choices: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::OneOf { choices: choices.into_iter().map(|choice| choice.to_string()).collect() }
    }
}

/// What stands in the way of an action.
#[derive(Clone, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Obstacle {
    #[display("its status is {status}")]
    Status { status: String },
    #[display("the name {name} is taken already")]
    NameTaken { name: String },
    #[display("there are {max} already, which is the limit; delete one first")]
    LimitReached { max: usize },
    #[display("sellerId {id} is registered already")]
    SellerRegistered { id: String },
    #[display("the seller is INACTIVE; set its status to ACTIVE first")]
    SellerInactive,
    #[display("its schedule is {status}; set the schedule's status to INACTIVE first")]
    ScheduleNotInactive { status: String },
    #[display("the seller has one already; change its status instead")]
    HasSchedule,
    #[display("{count} of its products are on sale; retire it first")]
    ProductsOnSale { count: i64 },
    #[display("it has {now} products now, not the {expected} expected")]
    ProductCountChanged { now: u32, expected: u32 },
    #[display("run {id} is still open")]
    RunIsOpen { id: String },
    #[display("its run has ended; refresh the product or start a run instead")]
    RunHasEnded,
    #[display("{count} tasks have not ended")]
    TasksUnfinished { count: i64 },
    #[display("it has been removed, and comes back only when a listing shows it; start a run instead")]
    ProductRemoved,
    #[display("it was not held by then")]
    NotHeld,
    #[display("{now} are held now, not the {expected} expected; look at them again")]
    HoldsChanged { now: usize, expected: u32 },
    #[display("asOf lies in the future; look at them again")]
    SeenInFuture,
    #[display("default comes from the settings")]
    DefaultDestination,
    #[display("there is no destination; set CRAWLER_WEBHOOK_URL and CRAWLER_WEBHOOK_SECRET")]
    NoDestination,
    #[display("only a webhook has one")]
    NotAWebhook,
    #[display("CRAWLER_TOKEN_KEY_SECRET_ID is not set")]
    NoEncryptionKey,
}

impl Obstacle {
    pub fn status(status: impl ToString) -> Self {
        Self::Status { status: status.to_string() }
    }
}

/// What was looked for in vain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    #[display("seller")]
    Seller,
    #[display("schedule for the seller")]
    Schedule,
    #[display("run")]
    Run,
    #[display("task")]
    Task,
    #[display("product")]
    Product,
    /// A listing has shown it, but its detail or its options have not been read yet.
    #[display("fully read product")]
    FullyReadProduct,
    #[display("event")]
    Event,
    #[display("destination")]
    Destination,
    #[display("key")]
    Key,
    #[display("set of offer rules")]
    OfferRules,
    #[display("reservation")]
    Reservation,
    #[display("reader")]
    Reader,
}
