//! The states and retries that both outboxes share.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    Backoff, ClockChange, EventId, IllegalTransition, InvalidValue, Micros, Time,
    error::{require_status, shorten, unknown_status},
};

const MAX_ATTEMPTS: u32 = 5;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum DeliveryStatus {
    Waiting,
    Sending,
    Completed,
    Failed,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryState {
    pub status: DeliveryStatus,
    pub retry_count: u32,
    pub error: Option<String>,
    /// The next attempt when `WAITING`; the end of the lease when `SENDING`.
    #[serde_as(as = "Micros")]
    pub due_at: Time,
    #[serde_as(as = "Option<Micros>")]
    pub sent_at: Option<Time>,
}

/// How far one outbox entry has come.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Delivery(DeliveryState);

impl Delivery {
    pub(crate) fn waiting(now: Time) -> Self {
        Self(DeliveryState { status: DeliveryStatus::Waiting, retry_count: 0, error: None, due_at: now, sent_at: None })
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, DeliveryStatus::Completed | DeliveryStatus::Failed)
    }

    pub fn is_due(&self, now: Time) -> bool {
        !self.has_ended() && self.due_at <= now
    }

    /// `not_before` is the end of a wait that its destination has asked for.
    pub fn next_attempt_at(&self, not_before: Option<Time>) -> Option<Time> {
        (self.status == DeliveryStatus::Waiting).then(|| self.due_at.max(not_before.unwrap_or(self.due_at)))
    }

    pub fn can_retry(&self) -> bool {
        self.retry_count < MAX_ATTEMPTS
    }

    /// Claims the entry: a waiting one, or one whose sender has outlived its lease.
    pub(crate) fn send(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        if !self.is_due(now) {
            require_status("send the entry", self.status, &[DeliveryStatus::Waiting])?;
        }
        self.0.status = DeliveryStatus::Sending;
        self.0.due_at = now + lease;
        Ok(())
    }

    pub(crate) fn complete(&mut self, now: Time) -> Result<(), IllegalTransition> {
        require_status("complete the entry", self.status, &[DeliveryStatus::Sending])?;
        self.0.status = DeliveryStatus::Completed;
        self.0.error = None;
        self.0.sent_at = Some(now);
        Ok(())
    }

    pub(crate) fn fail(
        &mut self,
        cause: &str,
        backoff: Backoff,
        entry: EventId,
        now: Time,
    ) -> Result<(), IllegalTransition> {
        self.put_back(cause, now + backoff.delay(self.retry_count, &entry.to_string()))?;
        self.0.retry_count += 1;
        if !self.can_retry() {
            self.0.status = DeliveryStatus::Failed;
        }
        Ok(())
    }

    /// Fails at once, for a cause that no retry can mend.
    pub(crate) fn abandon(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        self.put_back(cause, now)?;
        self.0.retry_count += 1;
        self.0.status = DeliveryStatus::Failed;
        Ok(())
    }

    /// Returns to `WAITING` with no attempt spent.
    pub(crate) fn put_back(&mut self, cause: &str, until: Time) -> Result<(), IllegalTransition> {
        require_status("record a failed delivery", self.status, &[DeliveryStatus::Sending])?;
        self.0.error = Some(shorten(cause));
        self.postpone(until);
        Ok(())
    }

    pub(crate) fn follow_clock(&mut self, change: ClockChange) {
        self.0.due_at = change.wait(self.due_at);
    }

    pub(crate) fn postpone(&mut self, until: Time) {
        self.0.status = DeliveryStatus::Waiting;
        self.0.due_at = until;
    }
}
