use crawler_domain::ItemNo;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{
    ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Type},
};

use crate::schemas::nullable_list;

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
    /// The price that receivers have.
    pub from: u64,
    /// The price that the marketplace shows.
    pub to: u64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfirmRemovals {
    /// The number held when you looked. If it is another now, nothing is done and the answer is 409.
    pub expected: Option<u32>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfirmPrices {
    /// The number held when you looked. If it is another now, nothing is done and the answer is 409.
    pub expected: Option<u32>,
    /// Only these. By default, all that are held.
    #[schema(schema_with = item_numbers_schema)]
    pub item_nos: Option<Vec<u64>>,
}

/// When one listing shows more than `allowedPerListing` prices that fall by more than `dropPercent`, all are held.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PriceGuard {
    #[schema(minimum = 1, maximum = 99, default = 50)]
    pub drop_percent: Option<i64>,
    #[schema(minimum = 0, maximum = 1_000_000, default = 5)]
    pub allowed_per_listing: Option<i64>,
}

fn item_numbers_schema() -> ArrayBuilder {
    let number = ObjectBuilder::new().schema_type(Type::Integer).minimum(Some(1)).maximum(Some(ItemNo::MAX));
    nullable_list(number).max_items(Some(1_000)).description(Some("Only these. By default, all that are held."))
}
