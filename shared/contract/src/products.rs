//! A product, as receivers get it and as the API shows it.

use chrono::{DateTime, Utc};
use crawler_domain::{Offer, Overrides, UnlistedReason};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    pub product_id: String,
    pub item_no: u64,
    pub seller_id: String,
    pub url: Option<String>,
    pub name: String,
    pub brand: Option<String>,
    /// The marketplace's code for the brand, which is steadier than its name.
    pub brand_code: Option<u64>,
    pub brand_name_kr: Option<String>,
    pub currency: String,
    /// After the marketplace's coupons.
    pub price: u64,
    /// Before coupons.
    pub selling_price: Option<u64>,
    pub original_price: Option<u64>,
    pub discount_rate: Option<u8>,
    pub sold_out: bool,
    /// The options' sum, or the detail's figure if there are none.
    pub total_stock: Option<u64>,
    /// If it is false, do not sell the product.
    pub listed: bool,
    /// Why it is not listed: `missing`, `gone` or `priceHeld`.
    #[schema(value_type = Option<String>)]
    pub unlisted_reason: Option<UnlistedReason>,
    pub categories: Vec<Category>,
    /// The header category's code and then the most exact one, such as `W16r05`. A code alone is not unique.
    pub category_key: Option<String>,
    /// Other sellers' listings of the same product share it.
    pub catalog_id: Option<u64>,
    pub images: Vec<String>,
    /// The seller's HTML, without scripts, handlers, frames, forms and active addresses.
    pub description: Option<String>,
    pub origin: Option<String>,
    pub condition: Option<String>,
    pub shipping: Shipping,
    pub options: Vec<ProductOption>,
    /// Null without offer rules.
    pub offer: Option<Offer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Category {
    pub code: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shipping {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub fee: Option<u64>,
    pub fee_type: Option<String>,
    pub customs_duty: Option<bool>,
    /// The seller's average delivery time, in the marketplace's words. A change to it alone makes no event.
    pub delivery_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProductOption {
    pub option_no: u64,
    pub color: Option<String>,
    pub size: Option<String>,
    pub size_guide: Option<String>,
    pub stock: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoredProduct {
    #[serde(flatten)]
    pub product: Product,
    pub version: u64,
    pub removed: bool,
    pub price_checked_at: Option<DateTime<Utc>>,
    pub stock_checked_at: Option<DateTime<Utc>>,
    /// The weight that the shop has given it.
    pub demand: f64,
    /// The steep price that the marketplace shows, while it is held.
    pub held_price: Option<u64>,
    pub removal_held: bool,
    /// The last complete listing lacked it.
    pub missing: bool,
    /// The latest read of its detail or its options brought nothing.
    pub failing: bool,
    /// A stored value was kept, because the latest answer could not be read or believed.
    pub stale: bool,
    pub overrides: Overrides,
    /// The units that reservations keep from other customers.
    pub reserved: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProductQuery {
    /// Words that all occur in the name or a brand name; or an item number, or a product's address.
    #[param(max_length = 500)]
    pub q: Option<String>,
    pub seller_id: Option<String>,
    /// Either of its names, or its code.
    pub brand: Option<String>,
    pub sold_out: Option<bool>,
    #[param(maximum = 9_007_199_254_740_991_u64)]
    pub min_price: Option<u64>,
    #[param(maximum = 9_007_199_254_740_991_u64)]
    pub max_price: Option<u64>,
    /// Searches removed products instead.
    pub removed: Option<bool>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}
