//! A basket, its reservation, and what staff must buy for it.

use chrono::{DateTime, Utc};
pub use crawler_domain::Risk;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Basket {
    #[schema(min_items = 1, max_items = 10)]
    pub lines: Vec<BasketLine>,
    #[schema(minimum = 1, maximum = 1440, default = 15)]
    pub hold_minutes: Option<u32>,
    /// By default 10, or 2 for each product if that is more.
    #[schema(minimum = 0.2, maximum = 25)]
    pub timeout_seconds: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BasketLine {
    #[schema(minimum = 1, maximum = 9_007_199_254_740_991_u64)]
    pub item_no: u64,
    /// It may be left out for a product with a single size.
    pub option_no: Option<u64>,
    #[schema(minimum = 1, maximum = 999)]
    pub quantity: u32,
    /// What the customer pays for one unit. By default, the offer's price.
    #[schema(minimum = 1, maximum = 9_007_199_254_740_991_u64)]
    pub unit_price: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reservation {
    pub id: String,
    pub status: BasketStatus,
    pub created_at: DateTime<Utc>,
    /// When the hold lapses, or lapsed. Null for any other status.
    pub expires_at: Option<DateTime<Utc>>,
    pub lines: Vec<ReservationLine>,
}

/// `REFUSED` and `UNKNOWN` are only ever answers: nothing is stored for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum BasketStatus {
    Held,
    Paid,
    Purchased,
    Expired,
    Cancelled,
    Refused,
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReservationLine {
    pub item_no: u64,
    pub option_no: Option<u64>,
    pub quantity: u32,
    pub unit_price: Option<u64>,
    /// `GONE`, `SHORT`, `WITHHELD` or `PRICE`; or why its check answered `UNKNOWN`.
    pub reason: Option<String>,
    /// With `SHORT`, how many could be had.
    pub available: Option<u64>,
    pub purchased: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ReservationQuery {
    #[param(pattern = "^(HELD|PAID|PURCHASED|EXPIRED|CANCELLED)$")]
    pub status: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PurchaseRequest {
    /// By default, every line.
    #[schema(min_items = 1)]
    pub item_nos: Option<Vec<u64>>,
}

/// A line that a customer has paid for, and that staff have yet to buy. Amounts are for one unit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Purchase {
    pub reservation_id: String,
    pub paid_at: DateTime<Utc>,
    pub seller_id: String,
    pub item_no: u64,
    pub name: String,
    pub option_no: Option<u64>,
    /// Its colour and size.
    pub option: Option<String>,
    pub quantity: u32,
    pub url: Option<String>,
    /// As it is now.
    pub cost: u64,
    /// Null, as is `profit`, if the line had none and there were no offer rules.
    pub unit_price: Option<u64>,
    pub profit: Option<i64>,
    pub at_risk: bool,
    pub risk: Option<Risk>,
}
