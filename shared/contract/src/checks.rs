//! A check at checkout: its terms and its answer.

use chrono::{DateTime, Utc};
use crawler_domain::{Availability, CheckReason, Offer};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::ProductOption;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CheckRequest {
    /// Values that were confirmed this recently are given without a request.
    #[schema(minimum = 0, maximum = 86_400, default = 0)]
    pub max_age_seconds: Option<f64>,
    #[schema(minimum = 0.2, maximum = 25, default = 5)]
    pub timeout_seconds: Option<f64>,
}

/// With `GONE` or `UNKNOWN`, the prices and the stock are the stored ones.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub item_no: u64,
    /// `IN_STOCK`, `SOLD_OUT`, `GONE` or `UNKNOWN`.
    #[schema(value_type = String)]
    pub availability: Availability,
    /// After coupons. It is the stored price while `priceHeld`.
    pub price: u64,
    pub selling_price: Option<u64>,
    /// The marketplace shows a steep price that has not been confirmed.
    pub price_held: bool,
    /// What the marketplace shows, held or not.
    pub market_price: Option<u64>,
    pub total_stock: Option<u64>,
    pub options: Vec<ProductOption>,
    /// At `price`. Null without offer rules.
    pub offer: Option<Offer>,
    /// When these values were true.
    pub checked_at: Option<DateTime<Utc>>,
    pub age_seconds: Option<i64>,
    /// For `GONE`: `NOT_FOUND`, `OTHER_SELLER` or `REMOVED`. For `UNKNOWN`: `PAUSED`, `MARKETPLACE_PAUSE`, `NO_BUDGET`,
    /// `TIMEOUT`, `MARKETPLACE_ERROR`, `UNREADABLE`, `DISALLOWED`, `SELLER_INACTIVE`, `SELLER_AWAY`, `PRICE_HELD` or
    /// `INTERNAL_ERROR`.
    #[schema(value_type = Option<String>)]
    pub reason: Option<CheckReason>,
    /// The reason in words.
    pub message: Option<String>,
}
