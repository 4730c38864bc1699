//! What a seller's catalogue says about the state of its data.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{CatalogueEntry, ItemNo, Micros, Time};

const MAX_EXAMPLES: usize = 5;

/// A seller's products as its list holds them. As a step, it is what one transaction adds, which may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Add, derive_more::Sub)]
pub struct ProductCounts {
    pub announced: i64,
    /// Known from a listing, but not yet read whole.
    pub unread: i64,
}

impl ProductCounts {
    /// What one product adds.
    pub fn of(entry: &CatalogueEntry, is_announced: bool) -> Self {
        Self { announced: is_announced.into(), unread: (entry.is_followed() && !is_announced).into() }
    }
}

/// When the stock of a seller's products was last read.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StockAge {
    #[serde_as(as = "Micros")]
    pub mean_checked_at: Time,
    #[serde_as(as = "Micros")]
    pub oldest_checked_at: Time,
}

/// How many products have something wrong with them, and the first few.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    pub count: u32,
    pub examples: Vec<ItemNo>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HoldCounts {
    pub removals: u32,
    pub prices: u32,
}

impl Affected {
    pub(crate) fn among(catalogue: &[CatalogueEntry], is_affected: fn(&CatalogueEntry) -> bool) -> Self {
        let items = || catalogue.iter().filter(|entry| is_affected(entry)).map(|entry| entry.item_no);
        Self { count: items().count() as u32, examples: items().take(MAX_EXAMPLES).collect() }
    }
}

impl HoldCounts {
    pub fn of<'a>(catalogue: impl IntoIterator<Item = &'a CatalogueEntry>) -> Self {
        catalogue.into_iter().fold(Self::default(), |sum, entry| Self {
            removals: sum.removals + u32::from(entry.is_removal_held()),
            prices: sum.prices + u32::from(entry.open_price_hold().is_some()),
        })
    }
}

impl StockAge {
    pub(crate) fn of(catalogue: &[CatalogueEntry]) -> Option<Self> {
        let checks =
            || catalogue.iter().filter(|entry| entry.is_followed()).filter_map(CatalogueEntry::stock_checked_at);
        let oldest = checks().min()?;
        let since_oldest: i64 = checks().map(|checked| (checked - oldest).num_seconds()).sum();
        let mean_checked_at = oldest + TimeDelta::seconds(since_oldest / checks().count() as i64);
        Some(Self { mean_checked_at, oldest_checked_at: oldest })
    }
}
