//! A product's history.

use crawler_domain::{Change, Detail, InvalidValue, ItemNo, Listing, ProductEvent, Snapshot, Won};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;

use super::{
    codec::HasRecord,
    products::{DetailRecord, ListingRecord, ProductOptionRecord},
    upgrade::{self, Upgrade},
    values::{Micros, parse_optional, text_of},
};
use crate::CatalogueEvent;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProductEventRecord {
    id: String,
    kind: String,
    version: u64,
    previous: Option<String>,
    occurred_at: Micros,
    changes: Vec<ChangeRecord>,
    product: SnapshotRecord,
    reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    settled_price: Option<u64>,
}

impl HasRecord for ProductEvent {
    type Record = ProductEventRecord;

    const UPGRADE: Upgrade = upgrade::event;

    fn to_record(&self) -> ProductEventRecord {
        ProductEventRecord {
            id: self.id.to_string(),
            kind: self.kind.to_string(),
            version: self.version,
            previous: text_of(self.previous.as_ref()),
            occurred_at: Micros(self.occurred_at),
            changes: self.changes.to_record(),
            product: self.product.to_record(),
            reason: self.reason.to_string(),
            settled_price: self.settled_price.map(Won::get),
        }
    }

    fn from_record(record: ProductEventRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            id: record.id.parse()?,
            kind: record.kind.parse()?,
            version: record.version,
            previous: parse_optional(record.previous)?,
            occurred_at: record.occurred_at.0,
            changes: Vec::from_record(record.changes)?,
            product: Snapshot::from_record(record.product)?,
            reason: record.reason.parse()?,
            settled_price: record.settled_price.map(Won::new).transpose()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChangeRecord {
    field: String,
    from: Value,
    to: Value,
}

impl HasRecord for Change {
    type Record = ChangeRecord;

    fn to_record(&self) -> ChangeRecord {
        ChangeRecord { field: self.field.clone(), from: self.from.clone(), to: self.to.clone() }
    }

    fn from_record(record: ChangeRecord) -> Result<Self, InvalidValue> {
        Ok(Self { field: record.field, from: record.from, to: record.to })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SnapshotRecord {
    item_no: u64,
    seller_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unlisted: Option<String>,
    listing: ListingRecord,
    detail: DetailRecord,
    options: Vec<ProductOptionRecord>,
    #[serde(default, skip_serializing_if = "Not::not")]
    kept_sold_out: bool,
}

impl HasRecord for Snapshot {
    type Record = SnapshotRecord;

    fn to_record(&self) -> SnapshotRecord {
        SnapshotRecord {
            item_no: self.item_no.get(),
            seller_id: self.seller_id.to_string(),
            unlisted: text_of(self.unlisted),
            listing: self.listing.to_record(),
            detail: self.detail.to_record(),
            options: self.options.to_record(),
            kept_sold_out: self.kept_sold_out,
        }
    }

    fn from_record(record: SnapshotRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            item_no: ItemNo::new(record.item_no)?,
            seller_id: record.seller_id.parse()?,
            unlisted: parse_optional(record.unlisted)?,
            listing: Listing::from_record(record.listing)?,
            detail: Detail::from_record(record.detail)?,
            options: Vec::from_record(record.options)?,
            kept_sold_out: record.kept_sold_out,
        })
    }
}

impl HasRecord for CatalogueEvent {
    type Record = ProductEventRecord;

    const UPGRADE: Upgrade = upgrade::event;

    fn to_record(&self) -> ProductEventRecord {
        self.0.to_record()
    }

    fn from_record(record: ProductEventRecord) -> Result<Self, InvalidValue> {
        ProductEvent::from_record(record).map(Self)
    }
}
