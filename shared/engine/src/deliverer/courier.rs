//! Sends one message to one destination, and keeps that destination's health.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use chrono::TimeDelta;
use crawler_domain::{DeliveryAttempt, DestinationHealth, ItemNo, OutboxId, ProductOutbox, Time};
use crawler_store::Stored;

use crate::{
    Context, Deadline, DeliveryError, Message, Outlet, Sent,
    error::Result,
    lost_events::{Loss, LostEvent, make_up_for},
};

const TIME_TO_RECORD: TimeDelta = TimeDelta::seconds(3);

/// What a failure costs the events that were sent.
pub(super) enum Blame {
    Event,
    /// They spend no attempt, and are due again at that time.
    Destination(Time),
}

pub(super) struct Courier<'a> {
    pub(super) context: &'a Context,
    pub(super) outbox: OutboxId,
    /// Or why there is none.
    outlet: Result<Arc<dyn Outlet>, String>,
    deadline: &'a Deadline,
    /// While it is false, a success has no record of failures to clear.
    has_had_trouble: AtomicBool,
}

impl<'a> Courier<'a> {
    pub(super) fn new(
        context: &'a Context,
        outbox: OutboxId,
        outlet: Result<Arc<dyn Outlet>, String>,
        deadline: &'a Deadline,
    ) -> Self {
        Self { context, outbox, outlet, deadline, has_had_trouble: AtomicBool::new(false) }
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

    pub(super) async fn health(&self) -> Result<Stored<DestinationHealth>> {
        let health = self.context.store.get::<DestinationHealth>(&self.outbox).await?;
        let health = health.unwrap_or_else(|| Stored::new(DestinationHealth::of(self.outbox)));
        self.has_had_trouble.fetch_or(health.last_error.is_some(), Ordering::Relaxed);
        Ok(health)
    }

    /// Whether an admin has paused deliveries. That stops product events, but not word of problems.
    pub(super) async fn are_events_paused(&self) -> Result<bool> {
        Ok(self.context.store.get::<DestinationHealth>(&OutboxId::Default).await?.is_some_and(|own| own.pauses_all))
    }

    /// Fails an entry whose event cannot be sent, and has its product announced afresh.
    pub(super) async fn give_up(&self, entry: &mut ProductOutbox, loss: Loss) -> Result<()> {
        let lost = LostEvent { id: entry.id, item: entry.item_no, version: entry.version, loss };
        make_up_for(self.context, &lost).await?;
        Ok(entry.abandon(&lost.loss.to_string(), self.context.now())?)
    }

    pub(super) async fn update_health<R>(&self, change: impl Fn(&mut DestinationHealth) -> R + Sync) -> Result<R> {
        Ok(self.context.store.update_or(&self.outbox, || DestinationHealth::of(self.outbox), change).await?)
    }

    /// A success clears the destination's record of failures. A failure is for the caller to judge.
    pub(super) async fn send(&self, message: Message<'_>) -> Result<(DeliveryAttempt, Result<(), DeliveryError>)> {
        let at = self.context.now();
        let Sent { status, outcome } = match &self.outlet {
            Ok(outlet) => outlet.send(message, at).await,
            Err(cause) => Err(DeliveryError::Unreachable(cause.clone())).into(),
        };
        let millis = u32::try_from((self.context.now() - at).num_milliseconds()).unwrap_or(0);
        if outcome.is_ok() && self.has_had_trouble.swap(false, Ordering::Relaxed) {
            self.update_health(DestinationHealth::recover).await?;
        }
        Ok((DeliveryAttempt { at, status, is_delivered: outcome.is_ok(), millis }, outcome.map(drop)))
    }

    /// `product` is the one that the message was about. Without one, a refusal is the destination's own fault.
    pub(super) async fn note_failure(&self, product: Option<ItemNo>, error: &DeliveryError) -> Result<Blame> {
        let (cause, backoff, now) = (error.to_string(), self.context.settings.delivery_backoff, self.context.now());
        let record = |health: &mut DestinationHealth| {
            match (error, product) {
                (DeliveryError::Busy { wait, .. }, _) => {
                    health.wait(&cause, now + *wait);
                    return Blame::Destination(now + *wait);
                }
                (DeliveryError::Gone, _) => health.note_gone(&cause),
                (DeliveryError::Refused(_), Some(product)) => health.refuse(product, &cause, now),
                (DeliveryError::Refused(_) | DeliveryError::Unreachable(_), _) => health.go_down(&cause, backoff, now),
            }
            if health.is_to_blame() || health.is_gone { Blame::Destination(now) } else { Blame::Event }
        };
        let blame = self.update_health(record).await?;
        self.has_had_trouble.store(true, Ordering::Relaxed);
        Ok(blame)
    }

    pub(super) fn charge(&self, entry: &mut ProductOutbox, blame: &Blame, error: &DeliveryError) -> Result<()> {
        let cause = error.to_string();
        tracing::warn!(sellerId = %entry.seller_id, itemNo = %entry.item_no, eventId = %entry.id, %cause, "a delivery failed");
        Ok(match *blame {
            Blame::Event => entry.fail(&cause, self.context.settings.delivery_backoff, self.context.now()),
            Blame::Destination(until) => entry.put_back(&cause, until),
        }?)
    }
}
