//! Delivers one product's events, in version order.

use std::sync::atomic::{AtomicBool, Ordering};

use chrono::TimeDelta;
use crawler_contract::Event;
use crawler_domain::{DestinationHealth, EventId, ProductEvent, ProductOutbox, RequestRole};
use crawler_store::Stored;
use tokio::sync::{Mutex, MutexGuard};

use crate::{
    Context, Deadline, DeliveryError, Destination,
    error::{Result, unless_conflict},
    present,
};

const LARGE_BYTES: usize = 256 * 1024;
const TIME_TO_RECORD: TimeDelta = TimeDelta::seconds(3);

pub(super) struct ProductSender<'a> {
    pub(super) context: &'a Context,
    destination: &'a dyn Destination,
    deadline: &'a Deadline,
    /// While it is false, a success has no record of failures to clear.
    pub(super) has_had_trouble: AtomicBool,
    /// Sixteen events with descriptions of a megabyte would not fit in a 128 MB function. An event's size is known
    /// only once it is loaded, so they load one at a time, and large ones go out one at a time.
    loading: Mutex<()>,
    sending_large: Mutex<()>,
}

enum Attempt {
    Made,
    /// Another relay has the entry, or time is up.
    LeftAlone,
    DestinationDown,
}

impl<'a> ProductSender<'a> {
    pub(super) fn new(context: &'a Context, destination: &'a dyn Destination, deadline: &'a Deadline) -> Self {
        let (has_had_trouble, loading, sending_large) = Default::default();
        Self { context, destination, deadline, has_had_trouble, loading, sending_large }
    }

    pub(super) fn has_time(&self) -> bool {
        self.deadline.is_after(self.context.now() + self.time_for_one())
    }

    fn time_for_one(&self) -> TimeDelta {
        self.context.settings.delivery_timeout + TIME_TO_RECORD
    }

    /// Delivers the entry, after every earlier one of its product. Says whether the destination is still up.
    pub(super) async fn deliver_through(&self, id: EventId, role: RequestRole) -> Result<bool> {
        let mut line = self.load_line(id).await?;
        while let Some(mut first) = line.pop() {
            let may_go = first.may_go(line.iter().map(|later| &**later), role, self.context.now());
            if !self.has_time() {
                break;
            }
            if may_go {
                match self.attempt(&mut first).await? {
                    Attempt::Made => {}
                    Attempt::LeftAlone => break,
                    Attempt::DestinationDown => return Ok(false),
                }
            }
            if !first.delivery.has_ended() {
                self.hold_back(line, &first).await?;
                break;
            }
        }
        Ok(true)
    }

    /// The entry and those before it that have not ended, newest first. Order is read from the table, not the index.
    async fn load_line(&self, id: EventId) -> Result<Vec<Stored<ProductOutbox>>> {
        let (mut line, mut next) = (Vec::new(), Some(id));
        while let Some(id) = next {
            let Some(entry) = self.context.store.get::<ProductOutbox>(&id).await? else { break };
            if entry.delivery.has_ended() || (line.is_empty() && !entry.delivery.is_due(self.context.now())) {
                break;
            }
            next = entry.previous;
            line.push(entry);
        }
        Ok(line)
    }

    async fn hold_back(&self, line: Vec<Stored<ProductOutbox>>, blocker: &ProductOutbox) -> Result<()> {
        for mut later in line {
            if later.wait_behind(blocker, self.context.now()).is_ok() {
                unless_conflict(self.context.store.save(&mut later).await)?;
            }
        }
        Ok(())
    }

    /// The event, and if it is large, the turn to send it.
    async fn load(&self, event: &ProductEvent) -> Result<(Event, Option<MutexGuard<'_, ()>>)> {
        let loading = self.loading.lock().await;
        let shown = present::event(&self.context.store, event).await?;
        if text_bytes(&shown) <= LARGE_BYTES {
            return Ok((shown, None));
        }
        drop((shown, loading));
        let turn = self.sending_large.lock().await;
        Ok((present::event(&self.context.store, event).await?, Some(turn)))
    }

    async fn attempt(&self, entry: &mut Stored<ProductOutbox>) -> Result<Attempt> {
        let context = self.context;
        let store = &context.store;
        let event = match store.get::<ProductEvent>(&(entry.item_no, entry.version)).await? {
            Some(event) => Some(self.load(&event).await?),
            None => None,
        };
        if !self.has_time() {
            return Ok(Attempt::LeftAlone);
        }
        entry.send(context.settings.lease.max(self.time_for_one() + TIME_TO_RECORD), context.now())?;
        // A relay that stalled on its claim must not send after another has moved on to the next version.
        if unless_conflict(store.save(entry).await)?.is_none()
            || context.now() + self.time_for_one() > entry.delivery.due_at
        {
            return Ok(Attempt::LeftAlone);
        }
        let mut attempt = Attempt::Made;
        match event {
            None => entry.abandon("its event is older than the history that is kept", context.now())?,
            Some((event, _turn)) => match self.destination.deliver(&event, context.now()).await {
                Ok(_) => {
                    entry.complete(context.now())?;
                    if self.has_had_trouble.swap(false, Ordering::Relaxed) {
                        context.store.update(&(), DestinationHealth::recover).await?;
                    }
                }
                Err(error) => attempt = self.record_failure(entry, &error).await?,
            },
        }
        Ok(if unless_conflict(store.save(entry).await)?.is_some() { attempt } else { Attempt::LeftAlone })
    }

    async fn record_failure(&self, entry: &mut ProductOutbox, error: &DeliveryError) -> Result<Attempt> {
        let (item, cause) = (entry.item_no, error.to_string());
        let (backoff, now) = (self.context.settings.delivery_backoff, self.context.now());
        tracing::warn!(sellerId = %entry.seller_id, itemNo = %item, eventId = %entry.id, %cause, "a delivery failed");
        let is_down = self.context.store.update(&(), |health: &mut DestinationHealth| {
            match error {
                DeliveryError::Unreachable(_) => health.go_down(&cause, backoff, now),
                DeliveryError::Refused(_) => health.refuse(item, &cause, backoff, now),
            }
            health.outage.is_some()
        });
        let is_down = is_down.await?;
        self.has_had_trouble.store(true, Ordering::Relaxed);
        if is_down {
            entry.put_back(&cause, now)?;
            Ok(Attempt::DestinationDown)
        } else {
            entry.fail(&cause, backoff, now)?;
            Ok(Attempt::Made)
        }
    }
}

/// The size of its descriptions, old and new, which are all that can make it large.
fn text_bytes(event: &Event) -> usize {
    let sides = event.data.changes.iter().flat_map(|change| [change.from.as_str(), change.to.as_str()]);
    sides.chain([event.data.product.description.as_deref()]).flatten().map(str::len).sum()
}
