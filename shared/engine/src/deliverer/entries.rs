//! Delivers outbox entries, each product's in version order.
//!
//! An entry names the one before it, and that chain is read from the table. So the order does not rest on the index, which lags.

use std::collections::{BTreeMap, VecDeque};

use crawler_domain::{DeliveryStatus, EventId, ItemNo, ProductOutbox, Readiness, RequestRole};
use crawler_store::{Stored, Transaction};

use super::{
    packer::{Packer, Parcel},
    sender::{Blame, Sender, Turn},
};
use crate::{
    DeliveryError, Message,
    error::{Result, unless_conflict},
    lost_events::{LostEvent, make_up_for},
};

type Entry = Stored<ProductOutbox>;
/// One product's entries that have not ended, oldest first.
type Line = VecDeque<Entry>;

/// Whether the destination should be sent more now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Open,
    /// It answered with a refusal, and may be refusing everything.
    StoppedByRefusal,
    Stopped,
}

pub(super) struct Delivered {
    pub(super) flow: Flow,
    /// Entries whose turn did not come, because the destination closed or the message was full.
    pub(super) untried: Vec<EventId>,
}

pub(super) struct Entries<'a> {
    pub(super) sender: &'a Sender<'a>,
    packer: Packer,
}

impl<'a> Entries<'a> {
    pub(super) fn new(sender: &'a Sender<'a>) -> Self {
        Self { sender, packer: Packer::default() }
    }

    /// Delivers the entries, each after every earlier one of its product.
    pub(super) async fn deliver(&self, ids: &[EventId], role: RequestRole) -> Result<Delivered> {
        let mut lines = self.load_lines(ids).await?;
        let (mut tried, mut flow) = (Vec::new(), Flow::Open);
        let pace = self.sender.destination.pace();
        while flow == Flow::Open && self.sender.has_time() {
            self.set_aside_blocked(&mut lines, &tried, role).await?;
            // Where every message costs a gap, what is left goes with other entries.
            if !tried.is_empty() && !pace.gap.is_zero() {
                break;
            }
            let now = self.sender.context.now();
            let is_free =
                |entry: &&mut Entry| entry.delivery.status == DeliveryStatus::Waiting || entry.delivery.is_due(now);
            let mut next = Vec::new();
            for line in &mut lines {
                next.extend(line.iter_mut().take_while(is_free));
            }
            next.truncate(pace.events_per_message);
            let parcel = self.pack(&next.iter().map(|entry| &***entry).collect::<Vec<_>>()).await?;
            next.truncate(parcel.losses.len());
            if next.is_empty() {
                break;
            }
            let is_open = |turn: &Turn| {
                role == RequestRole::Probe || turn.health.readiness(self.sender.context.now()) == Readiness::Open
            };
            let Some(turn) = self.sender.next_turn().await?.filter(|turn| !turn.are_events_paused && is_open(turn))
            else {
                flow = Flow::Stopped;
                break;
            };
            tried.extend(next.iter().map(|entry| entry.id));
            let Some(after) = self.attempt(turn, &mut next, &parcel).await? else {
                return Ok(Delivered { flow, untried: Vec::new() });
            };
            flow = after;
        }
        Ok(Delivered {
            flow,
            untried: lines.iter().flatten().map(|entry| entry.id).filter(|id| !tried.contains(id)).collect(),
        })
    }

    /// Sends a completed entry's event again, and says whether it was accepted. The entry stays as it is.
    pub(super) async fn repeat(&self, entry: &ProductOutbox) -> Result<bool> {
        let parcel = self.pack(&[entry]).await?;
        let Some((message, turn)) = parcel.message().zip(self.sender.next_turn().await?) else { return Ok(false) };
        Ok(!turn.are_events_paused && self.sender.send(&turn, message).await?.1.is_ok())
    }

    async fn pack(&self, entries: &[&ProductOutbox]) -> Result<Parcel<'_>> {
        self.packer.pack(&self.sender.context.store, self.sender.destination, entries).await
    }

    /// A line for each product, which ends with the last of its `ids` that is due.
    async fn load_lines(&self, ids: &[EventId]) -> Result<Vec<Line>> {
        let context = self.sender.context;
        let mut lines = BTreeMap::<ItemNo, Line>::new();
        for &last in ids.iter().rev() {
            let mut line = Line::new();
            let mut next = Some(last).filter(|&last| lines.values().flatten().all(|entry| entry.id != last));
            while let Some(id) = next {
                let Some(entry) = context.store.get::<ProductOutbox>(&(self.sender.outbox(), id)).await? else { break };
                if entry.delivery.has_ended() || (line.is_empty() && !entry.delivery.is_due(context.now())) {
                    break;
                }
                next = entry.previous;
                line.push_front(entry);
            }
            if let Some(item) = line.front().map(|first| first.item_no)
                && lines.get(&item).is_none_or(|known| known.len() < line.len())
            {
                lines.insert(item, line);
            }
        }
        Ok(lines.into_values().collect())
    }

    /// Drops what has ended, and each line whose first entry may not go now. Those behind that one wait for it.
    async fn set_aside_blocked(&self, lines: &mut Vec<Line>, tried: &[EventId], role: RequestRole) -> Result<()> {
        let context = self.sender.context;
        for mut line in std::mem::take(lines) {
            line.retain(|entry| !entry.delivery.has_ended());
            let Some(first) = line.pop_front() else { continue };
            if !tried.contains(&first.id) && first.may_go(line.iter().map(|later| &**later), role, context.now()) {
                line.push_front(first);
                lines.push(line);
                continue;
            }
            for mut later in line {
                if later.wait_behind(&first, context.now()).is_ok() {
                    unless_conflict(context.store.save(&mut later).await)?;
                }
            }
        }
        Ok(())
    }

    /// Nothing, if another relay has one of the entries.
    async fn attempt(&self, mut turn: Turn, entries: &mut [&mut Entry], parcel: &Parcel<'_>) -> Result<Option<Flow>> {
        let (sender, context) = (self.sender, self.sender.context);
        let (claimed_at, mut claim) = (context.now(), sender.claim(&mut turn));
        for (entry, loss) in entries.iter_mut().zip(&parcel.losses) {
            entry.send(sender.lease(), claimed_at)?;
            if let Some(loss) = loss.clone() {
                entry.abandon(&loss.to_string(), claimed_at)?;
                make_up_for(context, &LostEvent { id: entry.id, item: entry.item_no, version: entry.version, loss })
                    .await?;
            }
            claim.put(entry);
        }
        let Some(revision) = unless_conflict(context.store.commit(claim).await)? else { return Ok(None) };
        let Some(message) = parcel.message() else { return Ok(Some(Flow::Open)) };
        // A relay that stalled on its claim must not send after another has moved on to the next version.
        if sender.sent_by() > claimed_at + sender.lease() {
            return Ok(None);
        }

        let (attempt, outcome) = sender.send(&turn, message).await?;
        let failure = match &outcome {
            Ok(()) => None,
            Err(error) => Some((sender.note_failure(&turn, message, error).await?, error)),
        };
        let mut record = Transaction::default();
        for entry in entries.iter_mut().filter(|entry| !entry.delivery.has_ended()) {
            entry.committed(revision);
            entry.note_attempt(attempt);
            self.settle(entry, failure)?;
            record.put(entry);
        }
        let flow = match (failure, message) {
            (None | Some((Blame::Event, _)), _) => Flow::Open,
            (Some((_, DeliveryError::Refused(_))), Message::Event(_)) => Flow::StoppedByRefusal,
            (Some(_), _) => Flow::Stopped,
        };
        Ok(unless_conflict(context.store.commit(record).await)?.map(|_| flow))
    }

    /// An entry that pays nothing is due at once: it is the destination's health that holds it back, and that an admin can mend.
    fn settle(&self, entry: &mut ProductOutbox, failure: Option<(Blame, &DeliveryError)>) -> Result<()> {
        let (backoff, now) = (self.sender.context.settings.delivery_backoff, self.sender.context.now());
        let Some((blame, error)) = failure else { return Ok(entry.complete(now)?) };
        let cause = error.to_string();
        tracing::warn!(sellerId = %entry.seller_id, itemNo = %entry.item_no, eventId = %entry.id, %cause, "a delivery failed");
        Ok(match blame {
            Blame::Event => entry.fail(&cause, backoff, now),
            Blame::Destination => entry.put_back(&cause, now),
        }?)
    }
}
