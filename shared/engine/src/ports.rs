//! What differs between AWS and a single process.

use async_trait::async_trait;
use bytes::Bytes;
use chrono::TimeDelta;
use crawler_contract::Event;
use crawler_domain::{RuleName, RulePayload, Schedule, TaskId, Time};

use crate::ServiceError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueuedTask {
    pub id: TaskId,
    /// A wish, not a promise: the limiter sets the pace.
    pub delay: TimeDelta,
}

#[async_trait]
pub trait Queue: Send + Sync {
    /// Returns the tasks that it may not have taken.
    async fn send(&self, tasks: &[QueuedTask]) -> Vec<TaskId>;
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
}

#[async_trait]
pub trait Destination: Send + Sync {
    /// Returns the destination's answer, for people to read.
    async fn deliver(&self, event: &Event, now: Time) -> Result<String, DeliveryError>;
}

/// Knows of failures that the table cannot record, such as a full disk.
pub trait StorageWatch: Send + Sync {
    fn trouble(&self) -> Option<String>;
}
