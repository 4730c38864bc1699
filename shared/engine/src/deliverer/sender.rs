//! Makes every request to a destination, whatever its kind and whatever the message, and keeps its health.
//!
//! The destination is read afresh before each request. So an admin's change, or a wait that the destination has asked
//! for, holds from the next one.

use std::sync::atomic::{AtomicBool, Ordering};

use chrono::TimeDelta;
use crawler_domain::{DeliveryAttempt, Destination, DestinationHealth, Destinations, ItemNo, OutboxId, Time};
use crawler_store::{Reads, Stored, Transaction};

use crate::{
    Context, Deadline, DeliveryError, Message, Outlets, Sent,
    error::{Result, retrying},
    time::as_duration,
};

const TIME_TO_RECORD: TimeDelta = TimeDelta::seconds(3);

/// Who pays for a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blame {
    Event,
    /// The events spend no attempt.
    Destination,
}

/// Leave to make one request, with the destination as it was just read.
pub(super) struct Turn {
    destination: Destination,
    pub(super) health: Stored<DestinationHealth>,
    /// An admin has paused deliveries. That stops product events, but not word of problems.
    pub(super) are_events_paused: bool,
}

pub(super) struct Sender<'a> {
    pub(super) context: &'a Context,
    /// As it was when this sender began.
    pub(super) destination: &'a Destination,
    outlets: &'a Outlets,
    deadline: &'a Deadline,
    /// While it is false, a success has no record of failures to clear.
    has_had_trouble: AtomicBool,
}

impl<'a> Sender<'a> {
    pub(super) fn new(
        context: &'a Context,
        outlets: &'a Outlets,
        destination: &'a Destination,
        deadline: &'a Deadline,
    ) -> Self {
        Self { context, destination, outlets, deadline, has_had_trouble: AtomicBool::new(false) }
    }

    pub(super) fn outbox(&self) -> OutboxId {
        self.destination.outbox
    }

    pub(super) fn has_time(&self) -> bool {
        self.deadline.is_after(self.sent_by())
    }

    /// When a message sent now will have been answered and recorded.
    pub(super) fn sent_by(&self) -> Time {
        self.context.now() + self.context.settings.delivery_timeout + TIME_TO_RECORD
    }

    pub(super) fn lease(&self) -> TimeDelta {
        let settings = &self.context.settings;
        settings.lease.max(settings.delivery_timeout + TIME_TO_RECORD * 2)
    }

    /// Waits out the gap between messages. Nothing, if the destination has been removed, is paused or has asked for time.
    pub(super) async fn next_turn(&self) -> Result<Option<Turn>> {
        let mut turn = self.read_turn().await?;
        let wait = turn.as_ref().and_then(|turn| turn.health.next_message_at).map(|at| at - self.context.now());
        if let Some(wait) = wait.filter(|&wait| TimeDelta::zero() < wait && wait <= self.destination.pace().gap) {
            tokio::time::sleep(as_duration(wait)).await;
            turn = self.read_turn().await?;
        }
        Ok(turn.filter(|turn| !turn.health.is_held(self.context.now()) && self.has_time()))
    }

    /// The transaction with which to claim a message. Where messages must be spaced out, it keeps other relays off too.
    pub(super) fn claim(&self, turn: &mut Turn) -> Transaction {
        let mut claim = Transaction::default();
        if !self.destination.pace().gap.is_zero() {
            turn.health.hold_next_message(self.sent_by());
            claim.put(&turn.health);
        }
        claim
    }

    /// A success clears the destination's record of failures. A failure is for [`Self::note_failure`].
    pub(super) async fn send(
        &self,
        turn: &Turn,
        message: Message<'_>,
    ) -> Result<(DeliveryAttempt, Result<(), DeliveryError>)> {
        let at = self.context.now();
        let Sent { status, outcome } = self.outlets.send(&turn.destination, message, at).await;
        let (now, gap) = (self.context.now(), self.destination.pace().gap);
        if outcome.is_ok() && self.has_had_trouble.swap(false, Ordering::Relaxed) {
            self.update_health(|health| health.recover(now)).await?;
        }
        if !gap.is_zero() {
            self.update_health(|health| health.hold_next_message(now + gap)).await?;
        }
        let millis = u32::try_from((now - at).num_milliseconds()).unwrap_or(0);
        Ok((DeliveryAttempt { at, status, is_delivered: outcome.is_ok(), millis }, outcome.map(drop)))
    }

    pub(super) async fn note_failure(&self, turn: &Turn, message: Message<'_>, error: &DeliveryError) -> Result<Blame> {
        let (store, cause) = (&self.context.store, error.to_string());
        let (backoff, now) = (self.context.settings.delivery_backoff, self.context.now());
        let blame = retrying(|| async {
            let added = store.get::<Destinations>(&()).await?.unwrap_or_default();
            // What an old address or secret was answered says nothing about the new one.
            if self.current(&added).is_none_or(|current| current.target != turn.destination.target) {
                return Ok(Blame::Destination);
            }
            let mut health = self.or_new(store.get(&self.outbox()).await?);
            match (error, message) {
                (DeliveryError::Busy { wait, .. }, _) => health.wait(&cause, now + *wait),
                (DeliveryError::Gone, _) => health.note_gone(&cause),
                (DeliveryError::Refused(_), Message::Event(event)) => {
                    health.refuse(ItemNo::new(event.data.product.item_no)?, &cause, now);
                }
                // A receiver that takes events and refuses notices is not down.
                (DeliveryError::Refused(_), Message::Notice(_)) => health.wait(&cause, now),
                // A chat takes any text, so its refusal is its own fault.
                (DeliveryError::Refused(_), Message::Chat(_)) | (DeliveryError::Unreachable(_), _) => {
                    health.go_down(&cause, backoff, now);
                }
            }
            let mut transaction = Transaction::default();
            transaction.put(&health);
            transaction.check(&added);
            store.commit(transaction).await?;
            let is_events_fault =
                matches!(error, DeliveryError::Refused(_)) && !health.is_to_blame() && !health.is_gone;
            Ok(if is_events_fault { Blame::Event } else { Blame::Destination })
        })
        .await;
        self.has_had_trouble.store(true, Ordering::Relaxed);
        blame
    }

    pub(super) async fn update_health<R>(&self, change: impl Fn(&mut DestinationHealth) -> R + Sync) -> Result<R> {
        let outbox = self.outbox();
        Ok(self.context.store.update_or(&outbox, || DestinationHealth::of(outbox), change).await?)
    }

    async fn read_turn(&self) -> Result<Option<Turn>> {
        let mut reads = Reads::default().and::<DestinationHealth>(&self.outbox());
        if !self.destination.name.is_default() {
            reads = reads.and::<Destinations>(&()).and::<DestinationHealth>(&OutboxId::Default);
        }
        let found = self.context.store.fetch(reads).await?;
        let health = self.or_new(found.get(&self.outbox())?);
        self.has_had_trouble.fetch_or(health.last_error.is_some(), Ordering::Relaxed);
        let are_events_paused = found.get::<DestinationHealth>(&OutboxId::Default)?.is_some_and(|own| own.pauses_all);
        let added = found.get::<Destinations>(&())?.unwrap_or_default();
        Ok(self.current(&added).map(|destination| Turn { destination, health, are_events_paused }))
    }

    fn current(&self, added: &Destinations) -> Option<Destination> {
        added.with_default(self.outlets.default_kind()).find(|destination| destination.outbox == self.outbox())
    }

    fn or_new(&self, health: Option<Stored<DestinationHealth>>) -> Stored<DestinationHealth> {
        health.unwrap_or_else(|| Stored::new(DestinationHealth::of(self.outbox())))
    }
}
