//! A product's search row. Every search reads them all, so the names are short.

use crawler_domain::{InvalidValue, ItemNo, SearchRow, Won};
use serde::{Deserialize, Serialize};

use super::codec::HasRecord;

#[derive(Serialize, Deserialize)]
pub(crate) struct SearchRowRecord {
    item: u64,
    seller: String,
    name: String,
    brands: Vec<String>,
    code: Option<u64>,
    price: u64,
    out: bool,
    removed: bool,
}

impl HasRecord for SearchRow {
    type Record = SearchRowRecord;

    fn to_record(&self) -> SearchRowRecord {
        SearchRowRecord {
            item: self.item_no.get(),
            seller: self.seller_id.to_string(),
            name: self.name.clone(),
            brands: self.brands.clone(),
            code: self.brand_code,
            price: self.price.get(),
            out: self.sold_out,
            removed: self.removed,
        }
    }

    fn from_record(record: SearchRowRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            item_no: ItemNo::new(record.item)?,
            seller_id: record.seller.parse()?,
            name: record.name,
            brands: record.brands,
            brand_code: record.code,
            price: Won::new(record.price)?,
            sold_out: record.out,
            removed: record.removed,
        })
    }
}
