//! A seller and how it is to be read.

use std::str::FromStr;

use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    Allowance, IllegalTransition, Interval, InvalidValue, ListingKind, Micros, Obstacle, PriceGuard, ProductCounts,
    Rule, ScheduleStatus, SellerId, SweepInterval, Time, Workload,
    error::{require_status, unknown_mode, unknown_status},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum SellerStatus {
    Active,
    Inactive,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase", parse_err_ty = InvalidValue, parse_err_fn = unknown_mode::<Self>)]
pub enum CrawlMode {
    Full,
    Adaptive,
}

#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct SellerName(String);

impl FromStr for SellerName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let name = text.trim();
        if !(1..=200).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(InvalidValue::new("name", Rule::OneLine { max: 200 }));
        }
        Ok(Self(name.to_owned()))
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SellerState {
    pub id: SellerId,
    pub name: SellerName,
    pub interval: Interval,
    pub listing: ListingKind,
    pub mode: CrawlMode,
    pub daily_requests: Option<u32>,
    #[serde(rename = "sweepMinutes", default)]
    pub sweep: SweepInterval,
    pub price_guard: Option<PriceGuard>,
    /// While it has none, the guard that it had.
    #[serde(skip_serializing_if = "Option::is_none")]
    former_price_guard: Option<PriceGuard>,
    pub status: SellerStatus,
    /// The products that it has to follow, read whole or not, as of its last run.
    pub total_product_count: u32,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
    #[serde_as(as = "Micros")]
    pub updated_at: Time,
}

/// How a seller is read. These are set together, since the smallest allowance depends on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrawlTerms {
    pub interval: Interval,
    pub listing: ListingKind,
    pub mode: CrawlMode,
    pub daily_requests: Option<u32>,
    pub sweep: SweepInterval,
}

/// A partner whose products are followed.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Seller(SellerState);

impl Seller {
    pub fn register(id: SellerId, name: SellerName, now: Time) -> Self {
        Self(SellerState {
            id,
            name,
            interval: Interval::DAILY,
            listing: ListingKind::Minishop,
            mode: CrawlMode::Full,
            daily_requests: None,
            sweep: SweepInterval::DEFAULT,
            price_guard: Some(PriceGuard::default()),
            former_price_guard: None,
            status: SellerStatus::Active,
            total_product_count: 0,
            created_at: now,
            updated_at: now,
        })
    }

    pub fn rename(&mut self, name: SellerName, now: Time) {
        self.0.name = name;
        self.0.updated_at = now;
    }

    pub fn terms(&self) -> CrawlTerms {
        let SellerState { interval, listing, mode, daily_requests, sweep, .. } = self.0;
        CrawlTerms { interval, listing, mode, daily_requests, sweep }
    }

    pub fn configure(&mut self, terms: CrawlTerms, now: Time) -> Result<(), InvalidValue> {
        let CrawlTerms { interval, listing, mode, daily_requests, sweep } = terms;
        let configured =
            Self(SellerState { interval, listing, mode, daily_requests, sweep, updated_at: now, ..self.0.clone() });
        if let Some(requests) = daily_requests {
            if !(1..=100_000_000).contains(&requests) {
                return Err(InvalidValue::new("dailyRequests", Rule::WholeNumber { min: 1, max: 100_000_000 }));
            }
            let smallest = configured.workload(None).smallest_allowance();
            if mode == CrawlMode::Adaptive && requests < smallest {
                let products = self.total_product_count;
                let rule = Rule::EnoughRequests { products, smallest };
                return Err(InvalidValue::new("dailyRequests", rule));
            }
        }
        *self = configured;
        Ok(())
    }

    /// Its guard, or the one that it gets back if that is switched on again.
    pub fn last_price_guard(&self) -> PriceGuard {
        self.price_guard.or(self.former_price_guard).unwrap_or_default()
    }

    pub fn guard_prices(&mut self, guard: Option<PriceGuard>, now: Time) {
        self.0.former_price_guard = guard.is_none().then(|| self.last_price_guard());
        self.0.price_guard = guard;
        self.0.updated_at = now;
    }

    /// Its mini-shop was nowhere to be found, and the search worked.
    pub fn switch_to_search(&mut self, now: Time) {
        self.0.listing = ListingKind::Search;
        self.0.updated_at = now;
    }

    pub fn activate(&mut self, now: Time) -> Result<(), IllegalTransition> {
        require_status("activate the seller", self.status, &[SellerStatus::Inactive])?;
        self.0.status = SellerStatus::Active;
        self.0.updated_at = now;
        Ok(())
    }

    pub fn deactivate(&mut self, schedule: Option<ScheduleStatus>, now: Time) -> Result<(), IllegalTransition> {
        const ACTION: &str = "deactivate the seller";
        require_status(ACTION, self.status, &[SellerStatus::Active])?;
        if let Some(status) = schedule.filter(|&status| status != ScheduleStatus::Inactive) {
            let reason = Obstacle::ScheduleNotInactive { status: status.to_string() };
            return Err(IllegalTransition::new(ACTION, reason));
        }
        self.0.status = SellerStatus::Inactive;
        self.0.updated_at = now;
        Ok(())
    }

    pub fn require_deletable(
        &self,
        counts: ProductCounts,
        schedule: Option<ScheduleStatus>,
    ) -> Result<(), IllegalTransition> {
        let refusal = |reason| Err(IllegalTransition::new("delete the seller", reason));
        if counts.announced > 0 {
            return refusal(Obstacle::ProductsOnSale { count: counts.announced });
        }
        if schedule == Some(ScheduleStatus::Active) {
            return refusal(Obstacle::ScheduleNotInactive { status: ScheduleStatus::Active.to_string() });
        }
        Ok(())
    }

    pub fn update_product_count(&mut self, count: u32) {
        self.0.total_product_count = count;
    }

    /// `measured_pages` is what the last sweep took, which is better than an estimate from the product count.
    pub fn workload(&self, measured_pages: Option<u32>) -> Workload {
        let products = self.total_product_count;
        let pages = measured_pages.unwrap_or_else(|| self.listing.pages_for(products)).max(1);
        Workload { products, pages, interval: self.interval, sweep: self.sweep }
    }

    pub fn allowance(&self, measured_pages: Option<u32>) -> Allowance {
        let chosen = self.daily_requests.filter(|_| self.mode == CrawlMode::Adaptive);
        Allowance::new(self.workload(measured_pages), chosen)
    }

    pub(crate) fn require_active(&self, action: &'static str) -> Result<(), IllegalTransition> {
        match self.status {
            SellerStatus::Active => Ok(()),
            SellerStatus::Inactive => Err(IllegalTransition::new(action, Obstacle::SellerInactive)),
        }
    }
}
