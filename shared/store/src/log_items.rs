//! How far the log and each destination have come.

use crawler_domain::{EventId, EventSummary, ItemNo, Micros, OutboxId, ProductEvent, SellerId, Time};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

/// Written with each event. The index lists it until the relay has numbered it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventPosition {
    pub event: EventSummary,
    pub number: Option<u64>,
}

/// The walk through the events of format 1, which were stored without a position in the log.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backfill {
    pub is_done: bool,
    #[serde_as(as = "Micros")]
    #[serde(rename = "startedAt")]
    pub starts_at: Time,
    pub cursor: Option<String>,
}

/// The last event of the log that has been put through a destination's filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogPosition {
    pub outbox: OutboxId,
    pub number: u64,
    /// While it has one, the log waits.
    pub catalogue: Option<CataloguePosition>,
}

impl LogPosition {
    pub fn at(outbox: OutboxId, number: u64) -> Self {
        Self { outbox, number, catalogue: None }
    }
}

/// How far a destination that starts with the catalogue has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CataloguePosition {
    /// The sellers up to this one are done.
    pub after_seller: Option<SellerId>,
    /// The seller in hand, and the cursor among its products.
    pub within: Option<(SellerId, String)>,
}

/// A product's last entry in an outbox, which the next one waits for.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastEntry {
    pub outbox: OutboxId,
    pub item_no: ItemNo,
    pub id: EventId,
    pub version: u64,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
}

/// An event that was made for one destination, and is in no product's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogueEvent(pub ProductEvent);

/// The open problems that a destination has been told of.
#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToldProblems {
    pub outbox: OutboxId,
    /// Each as the JSON that was sent.
    pub problems: Vec<String>,
    /// Until then a relay is telling it more, or the last try failed.
    #[serde_as(as = "Micros")]
    pub busy_until: Time,
}
