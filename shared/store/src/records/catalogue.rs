//! A product's catalogue entry and its lineage.

use std::ops::Not;

use crawler_domain::{
    CatalogueEntry, CatalogueEntryState, Demand, DetailNotes, InvalidValue, ItemNo, Lineage, Presence, Prompt,
    ReadFault, Won,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    presence::PresenceRecord,
    prices::PriceHoldRecord,
    upgrade::{self, Upgrade},
    values::{Micros, parse_optional, text_of, time_of},
};
use crate::product_items::{EntryItem, LineageItem};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EntryItemRecord {
    seller_id: String,
    entry: CatalogueEntryRecord,
    edition: u32,
}

impl HasRecord for EntryItem {
    type Record = EntryItemRecord;

    const UPGRADE: Upgrade = upgrade::entry;

    fn to_record(&self) -> EntryItemRecord {
        EntryItemRecord { seller_id: self.seller_id.to_string(), entry: self.entry.to_record(), edition: self.edition }
    }

    fn from_record(record: EntryItemRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            seller_id: record.seller_id.parse()?,
            entry: CatalogueEntry::from_record(record.entry)?,
            edition: record.edition,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CatalogueEntryRecord {
    item_no: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    presence: Option<PresenceRecord>,
    listing_digest: Option<String>,
    listing_checked_at: Option<Micros>,
    detail_checked_at: Option<Micros>,
    options_checked_at: Option<Micros>,
    detail_wanted: bool,
    options_wanted: bool,
    has_options: bool,
    stock_moves: f32,
    stock_watched_days: f32,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    price_frozen_at: Option<Micros>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    price_hold: Option<PriceHoldRecord>,

    #[serde(default, skip_serializing_if = "Not::not")]
    listing_is_stale: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail_fault: Option<ReadFaultRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    options_fault: Option<ReadFaultRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    options_emptied_in: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kept_sold_out_at: Option<Micros>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wanted_for: Option<PromptRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    demand: Option<f64>,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_seller_away: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_other_price: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum PromptRecord {
    Price,
    Presence,
}

impl HasRecord for CatalogueEntry {
    type Record = CatalogueEntryRecord;

    fn to_record(&self) -> CatalogueEntryRecord {
        CatalogueEntryRecord {
            item_no: self.item_no.get(),
            presence: (self.presence != Presence::SHOWN).then(|| self.presence.to_record()),
            listing_digest: text_of(self.listing_digest.as_ref()),
            listing_checked_at: self.listing_checked_at.map(Micros),
            detail_checked_at: self.detail_checked_at.map(Micros),
            options_checked_at: self.options_checked_at.map(Micros),
            detail_wanted: self.detail_wanted,
            options_wanted: self.options_wanted,
            has_options: self.has_options,
            stock_moves: self.stock_moves,
            stock_watched_days: self.stock_watched_days,
            is_seller_away: self.last_detail.is_seller_away,
            has_other_price: self.last_detail.has_other_price,
            price_frozen_at: self.price_frozen_at.map(Micros),
            price_hold: self.price_hold.to_record(),

            listing_is_stale: self.listing_is_stale,
            detail_fault: self.detail_fault.to_record(),
            options_fault: self.options_fault.to_record(),
            options_emptied_in: text_of(self.options_emptied_in.as_ref()),
            kept_sold_out_at: self.kept_sold_out_at.map(Micros),
            wanted_for: match self.wanted_for {
                Prompt::Price => Some(PromptRecord::Price),
                Prompt::Change => None,
                Prompt::Presence => Some(PromptRecord::Presence),
            },
            demand: (self.demand != Demand::DEFAULT).then(|| self.demand.weight()),
        }
    }

    fn from_record(record: CatalogueEntryRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(CatalogueEntryState {
            item_no: ItemNo::new(record.item_no)?,
            presence: record.presence.map_or(Ok(Presence::SHOWN), Presence::from_record)?,
            listing_digest: parse_optional(record.listing_digest)?,
            listing_checked_at: time_of(record.listing_checked_at),
            detail_checked_at: time_of(record.detail_checked_at),
            options_checked_at: time_of(record.options_checked_at),
            detail_wanted: record.detail_wanted,
            options_wanted: record.options_wanted,
            has_options: record.has_options,
            stock_moves: record.stock_moves,
            stock_watched_days: record.stock_watched_days,
            last_detail: DetailNotes { is_seller_away: record.is_seller_away, has_other_price: record.has_other_price },
            price_frozen_at: time_of(record.price_frozen_at),
            price_hold: Option::from_record(record.price_hold)?,

            listing_is_stale: record.listing_is_stale,
            detail_fault: Option::from_record(record.detail_fault)?,
            options_fault: Option::from_record(record.options_fault)?,
            options_emptied_in: parse_optional(record.options_emptied_in)?,
            kept_sold_out_at: time_of(record.kept_sold_out_at),
            wanted_for: match record.wanted_for {
                Some(PromptRecord::Price) => Prompt::Price,
                None => Prompt::Change,
                Some(PromptRecord::Presence) => Prompt::Presence,
            },
            demand: record.demand.map_or(Ok(Demand::DEFAULT), Demand::new)?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LineageItemRecord {
    item_no: u64,
    lineage: Option<LineageRecord>,
}

impl HasRecord for LineageItem {
    type Record = LineageItemRecord;

    fn to_record(&self) -> LineageItemRecord {
        LineageItemRecord { item_no: self.item_no.get(), lineage: self.lineage.to_record() }
    }

    fn from_record(record: LineageItemRecord) -> Result<Self, InvalidValue> {
        Ok(Self { item_no: ItemNo::new(record.item_no)?, lineage: Option::from_record(record.lineage)? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LineageRecord {
    version: u64,
    last_event: String,
    seller_id: String,
    removed: bool,
    owned_since: Micros,
    #[serde(default)]
    settled_price: Option<u64>,
}

impl HasRecord for Lineage {
    type Record = LineageRecord;

    fn to_record(&self) -> LineageRecord {
        LineageRecord {
            version: self.version,
            last_event: self.last_event.to_string(),
            seller_id: self.seller_id.to_string(),
            removed: self.removed,
            owned_since: Micros(self.owned_since),
            settled_price: self.settled_price.map(Won::get),
        }
    }

    fn from_record(record: LineageRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            version: record.version,
            last_event: record.last_event.parse()?,
            seller_id: record.seller_id.parse()?,
            removed: record.removed,
            owned_since: record.owned_since.0,
            settled_price: record.settled_price.map(Won::new).transpose()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReadFaultRecord {
    failures: u8,
    at: Micros,
}

impl HasRecord for ReadFault {
    type Record = ReadFaultRecord;

    fn to_record(&self) -> ReadFaultRecord {
        ReadFaultRecord { failures: self.failures, at: Micros(self.at) }
    }

    fn from_record(record: ReadFaultRecord) -> Result<Self, InvalidValue> {
        Ok(Self { failures: record.failures, at: record.at.0 })
    }
}
