//! Sellers, as the API takes and shows them.

use chrono::{DateTime, Utc};
use crawler_domain::{CrawlMode, ListingKind, SellerStatus};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{
    ToSchema,
    openapi::{ObjectBuilder, OneOfBuilder, Type},
};

use crate::{PriceGuard, Run, Schedule, schemas::seller_id};

/// The marketplace's handle. A number is taken as its digits.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "must be text or a whole number")]
pub enum Handle {
    Text(String),
    Number(u64),
}

fn handle_schema() -> OneOfBuilder {
    OneOfBuilder::new().item(seller_id()).item(ObjectBuilder::new().schema_type(Type::Integer).minimum(Some(0)))
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewSeller {
    #[schema(schema_with = handle_schema)]
    pub seller_id: Handle,
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    #[schema(minimum = 1, maximum = 30, default = 1)]
    pub interval_days: Option<i64>,
    #[schema(pattern = "^(minishop|search)$", default = "minishop")]
    pub listing: Option<String>,
    #[schema(pattern = "^(full|adaptive)$", default = "full")]
    pub mode: Option<String>,
    /// An adaptive seller's allowance. By default, what `full` would spend.
    #[schema(minimum = 1, maximum = 100_000_000)]
    pub daily_requests: Option<u32>,
    /// How often an adaptive seller's listing is read, if a fifth of its allowance affords that.
    #[schema(minimum = 5, maximum = 1440, default = 30)]
    pub sweep_minutes: Option<i64>,
    /// `null` holds no price. What is left out stays as it is.
    #[serde(default, with = "serde_with::rust::double_option")]
    #[schema(value_type = Option<PriceGuard>)]
    pub price_guard: Option<Option<PriceGuard>>,
    /// Also creates its schedule, which starts a first run.
    pub schedule: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SellerPatch {
    #[schema(min_length = 1, max_length = 200)]
    pub name: Option<String>,
    #[schema(minimum = 1, maximum = 30)]
    pub interval_days: Option<i64>,
    #[schema(pattern = "^(minishop|search)$")]
    pub listing: Option<String>,
    #[schema(pattern = "^(full|adaptive)$")]
    pub mode: Option<String>,
    /// `null` returns to the default.
    #[serde(default, with = "serde_with::rust::double_option")]
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 100_000_000)]
    pub daily_requests: Option<Option<u32>>,
    #[schema(minimum = 5, maximum = 1440)]
    pub sweep_minutes: Option<i64>,
    /// `null` holds no price. What is left out stays as it is.
    #[serde(default, with = "serde_with::rust::double_option")]
    #[schema(value_type = Option<PriceGuard>)]
    pub price_guard: Option<Option<PriceGuard>>,
    #[schema(pattern = "^(ACTIVE|INACTIVE)$")]
    pub status: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Seller {
    pub seller_id: String,
    pub name: String,
    pub interval_days: u8,
    #[schema(value_type = String)]
    pub listing: ListingKind,
    #[schema(value_type = String)]
    pub mode: CrawlMode,
    pub daily_requests: Option<u32>,
    pub sweep_minutes: u16,
    #[schema(value_type = String)]
    pub status: SellerStatus,
    pub price_guard: Option<PriceGuard>,
    /// The same, but kept while the guard is off. Switching it on again brings these figures back.
    pub last_price_guard: PriceGuard,
    /// The number that its list and its export hold.
    pub total_product_count: u32,
    /// Known from a listing, but not yet read whole.
    pub unread_product_count: u32,
    pub held_prices: u32,
    pub held_removals: u32,
    pub schedule: Option<Schedule>,
    /// The open run, or else the last one.
    pub latest_run: Option<Run>,
    pub freshness: Freshness,
    pub requests: RequestUse,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Retirement {
    /// Its `totalProductCount` when you looked. If it is another now, nothing is done and the answer is 409.
    pub expected: Option<u32>,
}

/// The age of a seller's data. Stock figures are as of its last run's end.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Freshness {
    pub prices_checked_at: Option<DateTime<Utc>>,
    pub mean_stock_checked_at: Option<DateTime<Utc>>,
    pub oldest_stock_checked_at: Option<DateTime<Utc>>,
}

/// Requests by UTC day, counted for the day on which their run started.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestUse {
    pub daily_allowance: u32,
    pub today: i64,
    pub yesterday: i64,
    /// For an adaptive seller.
    pub sweep_every_minutes: Option<i64>,
}

impl NewSeller {
    /// With every choice left at its default.
    pub fn named(seller_id: Handle, name: &str) -> Self {
        Self {
            seller_id,
            name: name.to_owned(),
            interval_days: None,
            listing: None,
            mode: None,
            daily_requests: None,
            sweep_minutes: None,
            price_guard: None,
            schedule: None,
        }
    }
}
