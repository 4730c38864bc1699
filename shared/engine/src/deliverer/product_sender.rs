//! Delivers one product's events, in version order.

use crawler_contract::Event;
use crawler_domain::{EventId, ProductOutbox, RequestRole};
use crawler_store::Stored;
use tokio::sync::{Mutex, MutexGuard};

use super::courier::{Blame, Courier};
use crate::{
    DeliveryError, Message,
    error::{Result, unless_conflict},
    present::{self, Payload},
};

const LARGE_BYTES: usize = 256 * 1024;

pub(super) struct ProductSender<'a> {
    pub(super) courier: &'a Courier<'a>,
    /// Many events with descriptions of a megabyte would not fit in a 128 MB function. An event's size is known
    /// only once it is loaded, so they load one at a time, and large ones go out one at a time.
    loading: Mutex<()>,
    sending_large: Mutex<()>,
}

/// Whether the destination should be sent more now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Open,
    /// It answered with a refusal, and may be refusing everything.
    StoppedByRefusal,
    Stopped,
}

impl<'a> ProductSender<'a> {
    pub(super) fn new(courier: &'a Courier<'a>) -> Self {
        Self { courier, loading: Mutex::default(), sending_large: Mutex::default() }
    }

    /// Delivers the entry, after every earlier one of its product.
    pub(super) async fn deliver_through(&self, id: EventId, role: RequestRole) -> Result<Flow> {
        let mut line = self.load_line(id).await?;
        while let Some(mut first) = line.pop() {
            let may_go = first.may_go(line.iter().map(|later| &**later), role, self.courier.context.now());
            if !self.courier.has_time() {
                break;
            }
            if may_go {
                match self.attempt(&mut first).await? {
                    Some(Flow::Open) => {}
                    Some(stopped) => return Ok(stopped),
                    None => break,
                }
            }
            if !first.delivery.has_ended() {
                self.hold_back(line, &first).await?;
                break;
            }
        }
        Ok(Flow::Open)
    }

    /// Sends a completed entry's event again, and says whether it was accepted. The entry stays as it is.
    pub(super) async fn repeat(&self, entry: &ProductOutbox) -> Result<bool> {
        let (Ok(event), _turn) = self.load(entry).await? else { return Ok(false) };
        Ok(self.courier.has_time() && self.courier.send(Message::Event(&event)).await?.1.is_ok())
    }

    /// The entry and those before it that have not ended, newest first. Order is read from the table, not the index.
    async fn load_line(&self, id: EventId) -> Result<Vec<Stored<ProductOutbox>>> {
        let Courier { context, outbox, .. } = *self.courier;
        let mut line = Vec::new();
        let mut next = Some(id);
        while let Some(id) = next {
            let Some(entry) = context.store.get::<ProductOutbox>(&(outbox, id)).await? else { break };
            if entry.delivery.has_ended() || (line.is_empty() && !entry.delivery.is_due(context.now())) {
                break;
            }
            next = entry.previous;
            line.push(entry);
        }
        Ok(line)
    }

    async fn hold_back(&self, line: Vec<Stored<ProductOutbox>>, blocker: &ProductOutbox) -> Result<()> {
        let context = self.courier.context;
        for mut later in line {
            if later.wait_behind(blocker, context.now()).is_ok() {
                unless_conflict(context.store.save(&mut later).await)?;
            }
        }
        Ok(())
    }

    /// The event, and if it is large, the turn to send it.
    async fn load(&self, entry: &ProductOutbox) -> Result<(Payload<Event>, Option<MutexGuard<'_, ()>>)> {
        let store = &self.courier.context.store;
        let event = match present::event_of(store, entry).await? {
            Ok(event) => event,
            Err(loss) => return Ok((Err(loss), None)),
        };
        let loading = self.loading.lock().await;
        let shown = present::event(store, &event).await?;
        if shown.as_ref().map_or(0, text_bytes) <= LARGE_BYTES {
            return Ok((shown, None));
        }
        drop((shown, loading));
        let turn = self.sending_large.lock().await;
        Ok((present::event(store, &event).await?, Some(turn)))
    }

    /// Nothing, if another relay has the entry or time is up.
    async fn attempt(&self, entry: &mut Stored<ProductOutbox>) -> Result<Option<Flow>> {
        let courier = self.courier;
        let context = courier.context;
        let (event, _turn) = self.load(entry).await?;
        if !courier.has_time() {
            return Ok(None);
        }
        entry.send(courier.lease(), context.now())?;
        // A relay that stalled on its claim must not send after another has moved on to the next version.
        if unless_conflict(context.store.save(entry).await)?.is_none() || courier.sent_by() > entry.delivery.due_at {
            return Ok(None);
        }
        let mut flow = Flow::Open;
        match event {
            Ok(event) => flow = self.send(entry, &event).await?,
            Err(loss) => courier.give_up(entry, loss).await?,
        }
        Ok(unless_conflict(context.store.save(entry).await)?.map(|()| flow))
    }

    async fn send(&self, entry: &mut ProductOutbox, event: &Event) -> Result<Flow> {
        let (attempt, outcome) = self.courier.send(Message::Event(event)).await?;
        entry.note_attempt(attempt);
        let Err(error) = outcome else {
            entry.complete(self.courier.context.now())?;
            return Ok(Flow::Open);
        };
        let blame = self.courier.note_failure(Some(entry.item_no), &error).await?;
        self.courier.charge(entry, &blame, &error)?;
        Ok(match (blame, error) {
            (Blame::Event, _) => Flow::Open,
            (Blame::Destination(_), DeliveryError::Refused(_)) => Flow::StoppedByRefusal,
            (Blame::Destination(_), _) => Flow::Stopped,
        })
    }
}

/// The size of its descriptions, old and new, which are all that can make it large.
fn text_bytes(event: &Event) -> usize {
    let sides = event.data.changes.iter().flat_map(|change| [change.from.as_str(), change.to.as_str()]);
    sides.chain([event.data.product.description.as_deref()]).flatten().map(str::len).sum()
}
