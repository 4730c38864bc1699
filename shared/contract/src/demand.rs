//! The weights that the shop gives its products.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Weight {
    #[schema(minimum = 1, maximum = 9_007_199_254_740_991_u64)]
    pub item_no: u64,
    /// Such as views or orders. A product that was given none has 1.
    #[schema(minimum = 0, maximum = 1_000_000)]
    pub weight: f64,
}

/// Products that it does not name keep their weights.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    #[schema(max_items = 1000)]
    pub items: Vec<Weight>,
}

impl Weights {
    pub const MAX_ITEMS: usize = 1_000;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct WeightsSet {
    /// How many products now have the weight that was given.
    pub updated: usize,
    /// Items that no listing has shown. Their weights are not kept.
    pub unknown: Vec<u64>,
}
