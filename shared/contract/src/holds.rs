//! Held prices and removals, and their confirmation.

use chrono::{DateTime, Utc};
use crawler_domain::ItemNo;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{
    ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Type},
};

use crate::schemas::nullable_list;

/// A page of what is held. The list ends when `nextCursor` is null.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeldList<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
    /// Give the first page's when you confirm.
    pub as_of: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeldRemoval {
    pub item_no: u64,
    pub name: Option<String>,
    pub price: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeldPrice {
    pub item_no: u64,
    pub name: String,
    /// The price that receivers have, or last had. For a first price, the product's own list price.
    pub from: u64,
    /// The price that the marketplace shows.
    pub to: u64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfirmRemovals {
    /// The number held when you looked. If it is another now, nothing is done and the answer is 409.
    pub expected: Option<u32>,
    /// The `asOf` of the list's first page. Only what was held by then, with the same value, is confirmed.
    pub as_of: Option<DateTime<Utc>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfirmPrices {
    /// The number held when you looked. If it is another now, nothing is done and the answer is 409.
    pub expected: Option<u32>,
    /// The `asOf` of the list's first page. Only what was held by then, with the same value, is confirmed.
    pub as_of: Option<DateTime<Utc>>,
    /// Only these. By default, all that are held.
    #[schema(schema_with = item_numbers_schema)]
    pub item_nos: Option<Vec<u64>>,
}

/// A price more than `dropPercent` below the settled one is held, unless its listing shows at most `allowedPerListing`
/// such falls. While there is a guard, steep rises and first prices are held too.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PriceGuard {
    #[schema(minimum = 1, maximum = 99, default = 50)]
    pub drop_percent: Option<i64>,
    #[schema(minimum = 0, maximum = 1_000_000, default = 0)]
    pub allowed_per_listing: Option<i64>,
}

fn item_numbers_schema() -> ArrayBuilder {
    let number = ObjectBuilder::new().schema_type(Type::Integer).minimum(Some(1)).maximum(Some(ItemNo::MAX));
    nullable_list(number).max_items(Some(1_000)).description(Some("Only these. By default, all that are held."))
}
