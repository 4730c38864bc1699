//! What differs between AWS and a single process.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use chrono::TimeDelta;
use crawler_contract::{Event, ProblemNotice};
use crawler_domain::{RuleName, RulePayload, Schedule, Time, WorkId};
use serde::Serialize;
use url::Url;

use crate::ServiceError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueuedWork {
    pub id: WorkId,
    /// A wish, not a promise: the limiter sets the pace.
    pub delay: TimeDelta,
}

#[async_trait]
pub trait Queue: Send + Sync {
    /// Returns the work that it may not have taken.
    async fn send(&self, tasks: &[QueuedWork]) -> Vec<WorkId>;
}

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    /// No retry will mend it.
    #[error("{0}")]
    Permanent(String),
    #[error("{0}")]
    Transient(String),
}

/// The timers that start scheduled runs. Both calls may be repeated.
#[async_trait]
pub trait Rules: Send + Sync {
    async fn ensure(&self, schedule: &Schedule, rule: &RulePayload) -> Result<(), RuleError>;
    async fn remove(&self, name: &RuleName) -> Result<(), RuleError>;
}

/// Raw responses, kept for a while as evidence.
#[async_trait]
pub trait Archive: Send + Sync {
    async fn put(&self, key: &str, body: Bytes) -> Result<(), ServiceError>;
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum DeliveryError {
    /// Nothing could be delivered now, so it is not this event's fault.
    #[error("the destination cannot be reached: {0}")]
    Unreachable(String),
    #[error("the destination refused the event: {0}")]
    Refused(String),
    #[error("the destination asked for a wait of {} s: {answer}", wait.num_seconds())]
    Busy { answer: String, wait: TimeDelta },
    #[error("the destination answered HTTP 410 Gone")]
    Gone,
}

/// The body of one request to a destination.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Message<'a> {
    Event(&'a Event),
    Notice(&'a ProblemNotice),
    Chat(&'a ChatMessage),
}

impl<'a> Message<'a> {
    /// A chat's message has neither.
    pub fn id_and_type(self) -> Option<(&'a str, &'a str)> {
        match self {
            Self::Event(event) => Some((&event.id, event.kind.as_ref())),
            Self::Notice(notice) => Some((&notice.id, notice.kind.as_ref())),
            Self::Chat(_) => None,
        }
    }
}

/// What Slack's incoming webhooks take. Formatting is off, so that a star in a product's name stays a star.
#[derive(Default, Serialize)]
pub struct ChatMessage {
    pub text: String,
    mrkdwn: bool,
    unfurl_links: bool,
}

impl ChatMessage {
    /// Slack splits a message at about 4,000.
    const MAX_CHARS: usize = 3_800;

    /// Whether there was room for it. There always is for the first.
    pub(crate) fn add_line(&mut self, line: &str) -> bool {
        let longer = if self.text.is_empty() { line.to_owned() } else { format!("{}\n{line}", self.text) };
        let has_room = self.text.is_empty() || longer.encode_utf16().count() <= Self::MAX_CHARS;
        if has_room {
            self.text = longer;
        }
        has_room
    }
}

pub struct Sent {
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    /// The destination's answer, for people to read.
    pub outcome: Result<String, DeliveryError>,
}

impl From<Result<String, DeliveryError>> for Sent {
    fn from(outcome: Result<String, DeliveryError>) -> Self {
        Self { status: None, outcome }
    }
}

/// The way to one destination.
#[async_trait]
pub trait Outlet: Send + Sync {
    async fn send(&self, message: Message<'_>, now: Time) -> Sent;
}

/// Makes the outlets of the destinations that admins add.
pub trait Connector: Send + Sync {
    /// Each of the `secrets` signs. The error is the cause, for people to read.
    fn webhook(&self, url: Url, secrets: &[String]) -> Result<Arc<dyn Outlet>, String>;

    /// Nothing, where there are no buses.
    fn bus(&self, name: &str) -> Option<Arc<dyn Outlet>>;
}

/// The disk beneath a table that is kept in a file.
pub trait LocalDisk: Send + Sync {
    /// A failure that the table cannot record, such as a full disk.
    fn trouble(&self) -> Option<String>;

    /// Makes what has been written outlast a power cut.
    fn flush(&self) -> Result<(), ServiceError>;
}
