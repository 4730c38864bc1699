//! A product is three items, so that the one written on every read stays small.

use crawler_domain::{CatalogueEntry, ItemNo, Lineage, Parts, Sale, SellerId, is_default};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EntryItem {
    pub(crate) seller_id: SellerId,
    pub(crate) entry: CatalogueEntry,
    /// Equal to the parts' edition. A batch read is not atomic, and this shows when one has straddled a write.
    pub(crate) edition: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PartsItem {
    pub(crate) seller_id: SellerId,
    pub(crate) item_no: ItemNo,
    pub(crate) parts: Parts,
    /// Its description is counted among that text's uses. Format 1 counted none.
    #[serde(default)]
    pub(crate) is_text_counted: bool,
    pub(crate) edition: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LineageItem {
    pub(crate) item_no: ItemNo,
    pub(crate) lineage: Option<Lineage>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) sale: Sale,
    /// The edition of the selling terms that its last writer had read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) terms_edition: u64,
}

impl LineageItem {
    pub(crate) fn unannounced(item_no: ItemNo) -> Self {
        Self { item_no, lineage: None, sale: Sale::default(), terms_edition: 0 }
    }
}
