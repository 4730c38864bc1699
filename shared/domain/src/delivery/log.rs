//! The log: every event under a number, without a gap, and never ahead of its product's previous version.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{EventId, ItemNo, Micros, ProductEvent, ProductEventType, SellerId, Time, Topic, Won, stored::is_default};

/// Enough of an event to order it, filter it and find it.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EventSummary {
    pub id: EventId,
    pub kind: ProductEventType,
    pub item_no: ItemNo,
    pub seller_id: SellerId,
    /// The seller that it took the product from, who announces no removal.
    #[serde(skip_serializing_if = "is_default")]
    pub former_seller: Option<SellerId>,
    pub version: u64,
    pub previous: Option<EventId>,
    #[serde_as(as = "Micros")]
    pub occurred_at: Time,
    pub topics: BTreeSet<Topic>,
    /// How far the price fell from the settled one, or from the previous one if that is higher. Rounded down.
    pub drop_percent: u8,
    /// It was stored without a place in the log, so it may be much older than its number suggests.
    pub is_backfilled: bool,
}

impl EventSummary {
    pub fn of(event: &ProductEvent) -> Self {
        let settled = event.settled_price.map_or(0, Won::get);
        let prices = event.price_move().map(|(from, to)| (from.max(settled), to));
        let drop_percent = prices.and_then(|(from, to)| (from.saturating_sub(to) * 100).checked_div(from));
        Self {
            id: event.id,
            kind: event.kind,
            item_no: event.product.item_no,
            seller_id: event.product.seller_id.clone(),
            former_seller: None,
            version: event.version,
            previous: event.previous,
            occurred_at: event.occurred_at,
            topics: Topic::of_event(event),
            drop_percent: drop_percent.unwrap_or(0) as u8,
            is_backfilled: false,
        }
    }

    pub fn backfilled(event: &ProductEvent) -> Self {
        Self { is_backfilled: true, ..Self::of(event) }
    }
}

/// Events that were numbered together.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogPage {
    /// The number before its first event's.
    pub after: u64,
    pub events: Vec<EventSummary>,
    #[serde_as(as = "Micros")]
    pub numbered_at: Time,
}

impl LogPage {
    pub fn last_number(&self) -> u64 {
        self.after + self.events.len() as u64
    }

    pub fn into_numbered(self) -> impl Iterator<Item = (u64, EventSummary)> {
        (self.after + 1..).zip(self.events)
    }
}

/// The last number given out. The first event's is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogHead {
    pub last_number: u64,
}

impl LogHead {
    /// Numbers up to `max` of the `waiting` events, oldest first. With each event, `waiting` must hold every earlier
    /// version of its product that has no number yet.
    pub fn append(&mut self, mut waiting: Vec<EventSummary>, max: usize, now: Time) -> LogPage {
        // A slow response can give a later version an earlier time, so each is placed no earlier than the one before.
        waiting.sort_by_key(|event| (event.item_no, event.version));
        let mut placed: Vec<(Time, EventSummary)> = Vec::with_capacity(waiting.len());
        for event in waiting {
            let earlier = placed.last().filter(|(_, earlier)| earlier.item_no == event.item_no);
            placed.push((earlier.map_or(event.occurred_at, |&(time, _)| time.max(event.occurred_at)), event));
        }
        placed.sort_by_key(|&(time, _)| time);
        let events = placed.into_iter().take(max).map(|(_, event)| event).collect();
        let page = LogPage { after: self.last_number, events, numbered_at: now };
        self.last_number = page.last_number();
        page
    }
}
