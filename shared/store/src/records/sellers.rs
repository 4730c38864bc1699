//! Sellers, their schedules and their activity.

use crawler_domain::{
    Affected, Credit, InvalidValue, PathDetour, PriceGuard, RunFailure, RunSummary, Schedule, ScheduleState, Seller,
    SellerActivity, SellerActivityState, SellerState, StockAge, SweepInterval,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    upgrade::{self, Upgrade},
    values::{Micros, item_numbers, parse_items, parse_optional, text_of, time_of},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SellerRecord {
    id: String,
    name: String,
    interval: String,
    listing: String,
    mode: String,
    daily_requests: Option<u32>,
    status: String,
    total_product_count: u32,
    created_at: Micros,
    updated_at: Micros,
    price_guard: Option<PriceGuardRecord>,
    #[serde(default)]
    sweep_minutes: Option<u16>,
}

impl HasRecord for Seller {
    type Record = SellerRecord;

    const UPGRADE: Upgrade = upgrade::seller;

    fn to_record(&self) -> SellerRecord {
        SellerRecord {
            id: self.id.to_string(),
            name: self.name.to_string(),
            interval: self.interval.to_string(),
            listing: self.listing.to_string(),
            mode: self.mode.to_string(),
            daily_requests: self.daily_requests,
            status: self.status.to_string(),
            total_product_count: self.total_product_count,
            created_at: Micros(self.created_at),
            updated_at: Micros(self.updated_at),
            price_guard: self.price_guard.to_record(),
            sweep_minutes: Some(self.sweep.minutes()),
        }
    }

    fn from_record(record: SellerRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(SellerState {
            id: record.id.parse()?,
            name: record.name.parse()?,
            interval: record.interval.parse()?,
            listing: record.listing.parse()?,
            mode: record.mode.parse()?,
            daily_requests: record.daily_requests,
            status: record.status.parse()?,
            total_product_count: record.total_product_count,
            created_at: record.created_at.0,
            updated_at: record.updated_at.0,
            price_guard: Option::from_record(record.price_guard)?,
            sweep: record
                .sweep_minutes
                .map_or(Ok(SweepInterval::DEFAULT), |minutes| SweepInterval::of_minutes(minutes.into()))?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScheduleRecord {
    id: String,
    seller_id: String,
    interval: String,
    rule_name: String,
    status: String,
    error: Option<String>,
    events: u32,
    activated_at: Micros,
    created_at: Micros,
    updated_at: Micros,
}

impl HasRecord for Schedule {
    type Record = ScheduleRecord;

    fn to_record(&self) -> ScheduleRecord {
        ScheduleRecord {
            id: self.id.to_string(),
            seller_id: self.seller_id.to_string(),
            interval: self.interval.to_string(),
            rule_name: self.rule_name.to_string(),
            status: self.status.to_string(),
            error: self.error.clone(),
            events: self.events,
            activated_at: Micros(self.activated_at),
            created_at: Micros(self.created_at),
            updated_at: Micros(self.updated_at),
        }
    }

    fn from_record(record: ScheduleRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(ScheduleState {
            id: record.id.parse()?,
            seller_id: record.seller_id.parse()?,
            interval: record.interval.parse()?,
            rule_name: record.rule_name.parse()?,
            status: record.status.parse()?,
            error: record.error,
            events: record.events,
            activated_at: record.activated_at.0,
            created_at: record.created_at.0,
            updated_at: record.updated_at.0,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SellerActivityRecord {
    seller_id: String,
    open_run: Option<String>,
    last_started_at: Option<Micros>,
    last_run: Option<RunSummaryRecord>,
    firings: Vec<Micros>,
    listing_read_at: Option<Micros>,
    listing_pages: Option<u32>,
    held_removals: u32,
    stock_age: Option<StockAgeRecord>,
    credit: CreditRecord,
    #[serde(default)]
    held_prices: u32,
    #[serde(default)]
    short_listings: u32,
    #[serde(default)]
    never_listed: bool,
    #[serde(default)]
    failing: AffectedRecord,
    #[serde(default)]
    stale: AffectedRecord,
    #[serde(default)]
    detour: Option<PathDetourRecord>,
    #[serde(default)]
    resynced_at: Option<Micros>,
    #[serde(default)]
    failure: Option<RunFailureRecord>,
}

impl HasRecord for SellerActivity {
    type Record = SellerActivityRecord;

    const UPGRADE: Upgrade = upgrade::activity;

    fn to_record(&self) -> SellerActivityRecord {
        SellerActivityRecord {
            seller_id: self.seller_id.to_string(),
            open_run: text_of(self.open_run.as_ref()),
            last_started_at: self.last_started_at.map(Micros),
            last_run: self.last_run.to_record(),
            firings: self.firings.iter().copied().map(Micros).collect(),
            listing_read_at: self.listing_read_at.map(Micros),
            listing_pages: self.listing_pages,
            held_removals: self.held_removals,
            stock_age: self.stock_age.to_record(),
            credit: self.credit.to_record(),
            held_prices: self.held_prices,
            short_listings: self.short_listings,
            never_listed: self.never_listed,
            failing: self.failing.to_record(),
            stale: self.stale.to_record(),
            detour: self.detour.to_record(),
            resynced_at: self.resynced_at.map(Micros),
            failure: self.failure.to_record(),
        }
    }

    fn from_record(record: SellerActivityRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(SellerActivityState {
            seller_id: record.seller_id.parse()?,
            open_run: parse_optional(record.open_run)?,
            last_started_at: time_of(record.last_started_at),
            last_run: Option::from_record(record.last_run)?,
            firings: record.firings.into_iter().map(|time| time.0).collect(),
            listing_read_at: time_of(record.listing_read_at),
            listing_pages: record.listing_pages,
            held_removals: record.held_removals,
            stock_age: Option::from_record(record.stock_age)?,
            credit: Credit::from_record(record.credit)?,
            held_prices: record.held_prices,
            short_listings: record.short_listings,
            never_listed: record.never_listed,
            failing: Affected::from_record(record.failing)?,
            stale: Affected::from_record(record.stale)?,
            detour: Option::from_record(record.detour)?,
            resynced_at: time_of(record.resynced_at),
            failure: Option::from_record(record.failure)?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunSummaryRecord {
    id: String,
    status: String,
    error: Option<String>,
    cancelled: bool,
    ended_at: Micros,
    degraded: bool,
}

impl HasRecord for RunSummary {
    type Record = RunSummaryRecord;

    fn to_record(&self) -> RunSummaryRecord {
        RunSummaryRecord {
            id: self.id.to_string(),
            status: self.status.to_string(),
            error: self.error.clone(),
            cancelled: self.cancelled,
            ended_at: Micros(self.ended_at),
            degraded: self.degraded,
        }
    }

    fn from_record(record: RunSummaryRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            id: record.id.parse()?,
            status: record.status.parse()?,
            error: record.error,
            cancelled: record.cancelled,
            ended_at: record.ended_at.0,
            degraded: record.degraded,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunFailureRecord {
    cause: String,
    is_of_products: bool,
}

impl HasRecord for RunFailure {
    type Record = RunFailureRecord;

    fn to_record(&self) -> RunFailureRecord {
        RunFailureRecord { cause: self.cause.clone(), is_of_products: self.is_of_products }
    }

    fn from_record(record: RunFailureRecord) -> Result<Self, InvalidValue> {
        Ok(Self { cause: record.cause, is_of_products: record.is_of_products })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StockAgeRecord {
    mean_checked_at: Micros,
    oldest_checked_at: Micros,
}

impl HasRecord for StockAge {
    type Record = StockAgeRecord;

    fn to_record(&self) -> StockAgeRecord {
        StockAgeRecord {
            mean_checked_at: Micros(self.mean_checked_at),
            oldest_checked_at: Micros(self.oldest_checked_at),
        }
    }

    fn from_record(record: StockAgeRecord) -> Result<Self, InvalidValue> {
        Ok(Self { mean_checked_at: record.mean_checked_at.0, oldest_checked_at: record.oldest_checked_at.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CreditRecord {
    requests: f64,
    as_of: Micros,
}

impl HasRecord for Credit {
    type Record = CreditRecord;

    fn to_record(&self) -> CreditRecord {
        CreditRecord { requests: self.requests, as_of: Micros(self.as_of) }
    }

    fn from_record(record: CreditRecord) -> Result<Self, InvalidValue> {
        Ok(Self { requests: record.requests, as_of: record.as_of.0 })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AffectedRecord {
    count: u32,
    examples: Vec<u64>,
}

impl HasRecord for Affected {
    type Record = AffectedRecord;

    fn to_record(&self) -> AffectedRecord {
        AffectedRecord { count: self.count, examples: item_numbers(&self.examples) }
    }

    fn from_record(record: AffectedRecord) -> Result<Self, InvalidValue> {
        Ok(Self { count: record.count, examples: parse_items(record.examples)? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PathDetourRecord {
    configured: String,
    working: String,
}

impl HasRecord for PathDetour {
    type Record = PathDetourRecord;

    fn to_record(&self) -> PathDetourRecord {
        PathDetourRecord { configured: self.configured.clone(), working: self.working.clone() }
    }

    fn from_record(record: PathDetourRecord) -> Result<Self, InvalidValue> {
        Ok(Self { configured: record.configured, working: record.working })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PriceGuardRecord {
    drop_percent: u8,
    allowed_per_listing: u32,
}

impl HasRecord for PriceGuard {
    type Record = PriceGuardRecord;

    fn to_record(&self) -> PriceGuardRecord {
        PriceGuardRecord { drop_percent: self.drop_percent(), allowed_per_listing: self.allowed_per_listing() }
    }

    fn from_record(record: PriceGuardRecord) -> Result<Self, InvalidValue> {
        Self::new(record.drop_percent.into(), record.allowed_per_listing.into())
    }
}
