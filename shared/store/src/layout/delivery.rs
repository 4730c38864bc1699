//! Where events, the log, destinations and their outboxes live.

use crawler_domain::{
    DeliveryStatus, DestinationHealth, Destinations, EventId, EventSummary, ItemNo, LogHead, LogPage, OutboxId,
    ProductEvent, ProductOutbox, SellerId, Time,
};

use super::keys::{TASK_RETENTION, of_product, padded, sortable};
use crate::{
    Backfill, CatalogueEvent, Entity, EventPosition, LastEntry, LogPosition, ToldProblems,
    item::Key,
    upgrade::{self, Upgrade},
};

pub(crate) const ALL_EVENTS: &str = "FEED";
pub(crate) const UNNUMBERED: &str = "UNNUMBERED";
pub(crate) const LOG: &str = "LOG";

pub(crate) fn events_of(seller: &SellerId) -> String {
    format!("EVENTS#{seller}")
}

pub(crate) fn event_sort_key(version: u64) -> String {
    format!("EVENT#{}", padded(version))
}

pub(crate) fn entries(outbox: OutboxId, status: DeliveryStatus) -> String {
    let stage = match status {
        DeliveryStatus::Waiting | DeliveryStatus::Sending => "OUTBOX#OPEN",
        DeliveryStatus::Failed => "OUTBOX#FAILED",
        DeliveryStatus::Completed => "OUTBOX#DONE",
    };
    in_outbox(stage, outbox)
}

/// The default outbox's keys have no suffix.
fn in_outbox(name: &str, outbox: OutboxId) -> String {
    match outbox {
        OutboxId::Default => name.to_owned(),
        OutboxId::Added(id) => format!("{name}#{id}"),
    }
}

fn by_time(time: Time, item: ItemNo, version: u64) -> String {
    format!("{}#{item}#{}", sortable(time), padded(version))
}

impl Entity for ProductEvent {
    type Id = (ItemNo, u64);

    const UPGRADE: Upgrade = upgrade::event;

    fn key_of((item, version): &Self::Id) -> Key {
        Key::new(of_product(*item), event_sort_key(*version))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.product.item_no, self.version))
    }

    fn index_key(&self) -> Option<Key> {
        Some(Key::new(ALL_EVENTS, by_time(self.occurred_at, self.product.item_no, self.version)))
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.occurred_at)
    }
}

impl Entity for EventSummary {
    type Id = EventId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(format!("EVENT#{id}"), "SUMMARY")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    fn index_key(&self) -> Option<Key> {
        Some(Key::new(events_of(&self.seller_id), by_time(self.occurred_at, self.item_no, self.version)))
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.occurred_at)
    }
}

impl Entity for EventPosition {
    type Id = EventId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(format!("EVENT#{id}"), "PLACE")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.event.id)
    }

    fn index_key(&self) -> Option<Key> {
        let EventSummary { occurred_at, item_no, version, .. } = self.event;
        self.number.is_none().then(|| Key::new(UNNUMBERED, by_time(occurred_at, item_no, version)))
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.event.occurred_at)
    }
}

impl Entity for LogHead {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "LOG")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for LogPage {
    type Id = u64;

    fn key_of(last_number: &Self::Id) -> Key {
        Key::new(LOG, padded(*last_number))
    }

    fn key(&self) -> Key {
        Self::key_of(&self.last_number())
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.numbered_at)
    }
}

impl Entity for Backfill {
    type Id = ();

    const UPGRADE: Upgrade = upgrade::backfill;

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "BACKFILL")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for Destinations {
    type Id = ();

    const UPGRADE: Upgrade = upgrade::destinations;

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SYSTEM", "DESTINATIONS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for DestinationHealth {
    type Id = OutboxId;

    fn key_of(outbox: &Self::Id) -> Key {
        Key::new(in_outbox("SYSTEM", *outbox), "DESTINATION")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.outbox)
    }
}

impl Entity for LogPosition {
    type Id = OutboxId;

    fn key_of(outbox: &Self::Id) -> Key {
        Key::new(in_outbox("SYSTEM", *outbox), "PLACE")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.outbox)
    }
}

impl Entity for ToldProblems {
    type Id = OutboxId;

    fn key_of(outbox: &Self::Id) -> Key {
        Key::new(in_outbox("SYSTEM", *outbox), "PROBLEMS")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.outbox)
    }
}

impl Entity for ProductOutbox {
    type Id = (OutboxId, EventId);

    fn key_of((outbox, id): &Self::Id) -> Key {
        Key::new(format!("OUTBOX#{id}"), in_outbox("ENTRY", *outbox))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.outbox, self.id))
    }

    fn index_key(&self) -> Option<Key> {
        let time = if self.delivery.has_ended() { self.created_at } else { self.delivery.due_at };
        Some(Key::new(entries(self.outbox, self.delivery.status), by_time(time, self.item_no, self.version)))
    }

    /// One that fails is seen to have failed, however old its event is.
    fn expires_at(&self) -> Option<Time> {
        (self.delivery.status == DeliveryStatus::Failed).then(|| self.delivery.due_at + TASK_RETENTION)
    }

    /// One that waits outlasts its event. Its product is then announced afresh, so that the change is not lost.
    fn history_from(&self) -> Option<Time> {
        self.delivery.has_ended().then_some(self.created_at)
    }
}

impl Entity for LastEntry {
    type Id = (OutboxId, ItemNo);

    fn key_of((outbox, item): &Self::Id) -> Key {
        Key::new(of_product(*item), in_outbox("LAST", *outbox))
    }

    fn key(&self) -> Key {
        Self::key_of(&(self.outbox, self.item_no))
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.created_at)
    }
}

impl Entity for CatalogueEvent {
    type Id = EventId;

    const UPGRADE: Upgrade = upgrade::event;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(format!("OUTBOX#{id}"), "EVENT")
    }

    fn key(&self) -> Key {
        Self::key_of(&self.0.id)
    }

    fn history_from(&self) -> Option<Time> {
        Some(self.0.occurred_at)
    }
}
