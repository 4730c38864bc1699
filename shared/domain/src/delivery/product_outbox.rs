//! An outbox entry. Each destination has its own for an event, so that none holds up another.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{
    Backoff, ClockChange, Delivery, DeliveryStatus, EventId, EventSummary, IllegalTransition, ItemNo, Micros,
    RequestRole, SellerId, Time, error::require_status,
};

const MAX_ATTEMPTS_KEPT: usize = 10;

/// Whose entries and health. A destination that is deleted and made again gets a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Option<EventId>", into = "Option<EventId>")]
pub enum OutboxId {
    #[default]
    Default,
    Added(EventId),
}

impl From<Option<EventId>> for OutboxId {
    fn from(id: Option<EventId>) -> Self {
        id.map_or(Self::Default, Self::Added)
    }
}

impl From<OutboxId> for Option<EventId> {
    fn from(outbox: OutboxId) -> Self {
        match outbox {
            OutboxId::Default => None,
            OutboxId::Added(id) => Some(id),
        }
    }
}

#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryAttempt {
    #[serde_as(as = "Micros")]
    pub at: Time,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    pub is_delivered: bool,
    pub millis: u32,
}

/// What an entry sends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum EntryContent {
    /// An event of the product's history.
    #[default]
    Event,
    /// The product as it stood when the destination started. That event is in no history.
    Introduction,
    /// A removal, in place of the event that gave the product to a seller whom the destination does not follow.
    Departure,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProductOutboxState {
    #[serde(default)]
    pub outbox: OutboxId,
    pub id: EventId,
    pub item_no: ItemNo,
    pub seller_id: SellerId,
    pub version: u64,
    /// The product's entry that must end before this one goes out.
    pub previous: Option<EventId>,
    /// Whether it has already made the entry before it due, which it may do once.
    pub has_waited: bool,
    #[serde(default)]
    pub content: EntryContent,
    pub delivery: Delivery,
    #[serde(default)]
    pub attempts: Vec<DeliveryAttempt>,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
}

/// The delivery of one product event to one destination.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct ProductOutbox(ProductOutboxState);

impl ProductOutbox {
    /// `previous` is the product's last entry in the same outbox.
    pub fn announcing(outbox: OutboxId, event: &EventSummary, previous: Option<EventId>) -> Self {
        Self(ProductOutboxState {
            outbox,
            id: event.id,
            item_no: event.item_no,
            seller_id: event.seller_id.clone(),
            version: event.version,
            previous,
            has_waited: false,
            content: EntryContent::Event,
            delivery: Delivery::waiting(event.occurred_at),
            attempts: Vec::new(),
            created_at: event.occurred_at,
        })
    }

    #[must_use]
    pub fn carrying(self, content: EntryContent) -> Self {
        Self(ProductOutboxState { content, ..self.0 })
    }

    pub fn note_attempt(&mut self, attempt: DeliveryAttempt) {
        if self.attempts.len() >= MAX_ATTEMPTS_KEPT {
            self.0.attempts.remove(0);
        }
        self.0.attempts.push(attempt);
    }

    pub fn send(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.send(lease, now)
    }

    pub fn complete(&mut self, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.complete(now)
    }

    /// Spends an attempt. The fifth failure is final.
    pub fn fail(&mut self, cause: &str, backoff: Backoff, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.fail(cause, backoff, self.0.id, now)
    }

    /// Fails at once, for a cause that no retry can mend.
    pub fn abandon(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.abandon(cause, now)
    }

    /// Whether the first entry in a product's line may go out now. `later` are the entries behind it: a newer event
    /// makes the one before it due at once, but only once.
    pub fn may_go<'a>(&self, mut later: impl Iterator<Item = &'a Self>, role: RequestRole, now: Time) -> bool {
        let is_hurried = role == RequestRole::Probe || later.any(|later| !later.has_waited);
        let has_never_failed = self.delivery.retry_count == 0;
        let is_waiting = self.delivery.status == DeliveryStatus::Waiting;
        self.delivery.is_due(now) || (is_waiting && (is_hurried || has_never_failed))
    }

    /// The destination was down, so the failure is not this entry's and costs it no attempt.
    pub fn put_back(&mut self, cause: &str, until: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.put_back(cause, until)
    }

    /// Steps aside for an earlier entry of the product, and looks again when that one is due.
    pub fn wait_behind(&mut self, earlier: &Self, now: Time) -> Result<(), IllegalTransition> {
        if !self.delivery.is_due(now) {
            require_status("postpone the entry", self.delivery.status, &[DeliveryStatus::Waiting])?;
        }
        let soon = now + TimeDelta::milliseconds(500);
        let until = match earlier.delivery.status {
            DeliveryStatus::Waiting => earlier.delivery.due_at.clamp(soon, now + TimeDelta::minutes(5)),
            _ => soon,
        };
        self.0.has_waited |= earlier.delivery.status == DeliveryStatus::Waiting;
        self.0.delivery.postpone(until);
        Ok(())
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.delivery.follow_clock(change);
        self.0.created_at = change.past(self.created_at);
    }

    /// Sends it again with a fresh set of attempts. Its id and version stay.
    pub fn replay(&mut self, now: Time) {
        self.0.delivery = Delivery::waiting(now);
        self.0.has_waited = false;
    }
}
