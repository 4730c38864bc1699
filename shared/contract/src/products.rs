use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
    pub listed: bool,
    pub categories: Vec<Category>,
    pub images: Vec<String>,
    /// The seller's own HTML, unfiltered.
    pub description: Option<String>,
    pub origin: Option<String>,
    pub condition: Option<String>,
    pub shipping: Shipping,
    pub options: Vec<ProductOption>,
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
}
