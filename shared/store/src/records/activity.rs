//! What is going on for each seller.

use crawler_domain::{
    Affected, Credit, InvalidValue, PathDetour, Review, RunFailure, RunSummary, SellerActivity, SellerActivityState,
    StockAge,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    upgrade::{self, Upgrade},
    values::{Micros, item_numbers, parse_items, parse_optional, text_of, time_of},
};
use crate::ReviewTotals;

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
    is_away: bool,
    #[serde(default)]
    only_empty_listings: bool,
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
    #[serde(default)]
    review: Option<ReviewRecord>,
    #[serde(default)]
    planned_requests: u32,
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
            is_away: self.is_away,
            only_empty_listings: self.only_empty_listings,
            failing: self.failing.to_record(),
            stale: self.stale.to_record(),
            detour: self.detour.to_record(),
            resynced_at: self.resynced_at.map(Micros),
            failure: self.failure.to_record(),
            review: self.review.to_record(),
            planned_requests: self.planned_requests,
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
            is_away: record.is_away,
            only_empty_listings: record.only_empty_listings,
            failing: Affected::from_record(record.failing)?,
            stale: Affected::from_record(record.stale)?,
            detour: Option::from_record(record.detour)?,
            resynced_at: time_of(record.resynced_at),
            failure: Option::from_record(record.failure)?,
            review: Option::from_record(record.review)?,
            planned_requests: record.planned_requests,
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
pub(crate) struct ReviewRecord {
    sweep_at: Option<Micros>,
    problem_at: Option<Micros>,
}

impl HasRecord for Review {
    type Record = ReviewRecord;

    fn to_record(&self) -> ReviewRecord {
        ReviewRecord { sweep_at: self.sweep_at.map(Micros), problem_at: self.problem_at.map(Micros) }
    }

    fn from_record(record: ReviewRecord) -> Result<Self, InvalidValue> {
        Ok(Self { sweep_at: time_of(record.sweep_at), problem_at: time_of(record.problem_at) })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReviewTotalsRecord {
    planned_requests: i64,
    all_reviewed_at: Option<Micros>,
}

impl HasRecord for ReviewTotals {
    type Record = ReviewTotalsRecord;

    const UPGRADE: Upgrade = upgrade::review_totals;

    fn to_record(&self) -> ReviewTotalsRecord {
        ReviewTotalsRecord {
            planned_requests: self.planned_requests,
            all_reviewed_at: self.all_reviewed_at.map(Micros),
        }
    }

    fn from_record(record: ReviewTotalsRecord) -> Result<Self, InvalidValue> {
        Ok(Self { planned_requests: record.planned_requests, all_reviewed_at: time_of(record.all_reviewed_at) })
    }
}
