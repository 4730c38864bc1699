//! What a check at checkout may answer. It never guesses.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    DetailReading, InvalidValue, Micros, PriceGuard, Product, ReadContext, ReadPurpose, RunId, Seller, Snapshot, Time,
    Won,
    error::{shorten, unknown_type},
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum Availability {
    InStock,
    SoldOut,
    Gone,
    Unknown,
}

/// Why a product is gone, or why that is unknown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum CheckReason {
    NotFound,
    OtherSeller,
    Removed,
    Paused,
    MarketplacePause,
    NoBudget,
    Timeout,
    MarketplaceError,
    Unreadable,
    Disallowed,
    SellerInactive,
    SellerAway,
    PriceHeld,
    InternalError,
}

impl CheckReason {
    pub fn availability(self) -> Availability {
        match self {
            Self::NotFound | Self::OtherSeller | Self::Removed => Availability::Gone,
            _ => Availability::Unknown,
        }
    }

    /// The result, with its cause in words.
    pub fn because(self, message: impl AsRef<str>) -> CheckResult {
        CheckResult::Not(self, shorten(message.as_ref()))
    }
}

/// What a check found out, beyond what it has stored in the product.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CheckResult {
    /// The stored stock was true at this time, and so was this price.
    Confirmed {
        price: Won,
        #[serde_as(as = "Micros")]
        at: Time,
    },
    /// Why there is no price and stock to give.
    Not(CheckReason, String),
}

/// A price to sell at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quote {
    pub price: Won,
    /// The marketplace shows a steep price that nobody has confirmed, so `price` is the stored one.
    pub is_held: bool,
}

impl CheckResult {
    /// From the stored values alone, if nothing casts doubt on them and none is older than `since`.
    pub fn from_stored(product: &Product, listing_read_at: Option<Time>, since: Time) -> Option<Self> {
        let entry = &product.entry;
        let at = entry.values_checked_at(listing_read_at).filter(|&at| at >= since)?;
        let is_in_doubt = entry.presence.is_absent() || entry.is_failing() || entry.has_stale_value();
        // A detail has shown a newer price than the listing's, and only a fresh read can give that.
        let is_outdated =
            entry.last_detail.has_other_price && entry.detail.checked_at >= entry.price_checked_at(listing_read_at);
        let price = product.parts.market_price()?;
        (entry.may_be_on_sale() && !is_in_doubt && !is_outdated).then_some(Self::Confirmed { price, at })
    }

    /// `product` has taken in both parts. `detail` was true `as_of` then, and nothing older than `since` will do.
    pub fn from_read(product: &Product, detail: &DetailReading, as_of: Time, since: Time) -> Self {
        let is_sold_out =
            detail.sold_out.value() == Some(&true) && product.snapshot().is_some_and(|now| now.sold_out());
        let stock_as_of = if is_sold_out { Some(as_of) } else { product.entry.stock_checked_at() };
        if detail.is_seller_away {
            return CheckReason::SellerAway.because("the marketplace does not show its seller as active");
        }
        match (detail.price.value(), stock_as_of.filter(|&at| at >= since)) {
            (None, _) => CheckReason::Unreadable.because("the price in the marketplace's answer cannot be read"),
            (Some(&price), Some(at)) => Self::Confirmed { price, at: at.min(as_of) },
            (Some(_), None) => {
                CheckReason::Unreadable.because("the stock in the marketplace's answer cannot be read or believed")
            }
        }
    }

    /// Whether a result that was found by `ended_at` can stand for a check that accepts values as old as `since`.
    pub fn is_good_since(&self, product: &Product, ended_at: Time, since: Time) -> bool {
        let entry = &product.entry;
        let is_latest = entry.detail.checked_at <= Some(ended_at) && entry.may_be_on_sale() && !entry.is_failing();
        matches!(*self, Self::Confirmed { at, .. } if at >= since && entry.listing_checked_at <= Some(at) && is_latest)
    }

    /// At the stored price the shop would sell at a loss, and the marketplace's is more likely a placeholder than meant.
    pub fn of_held_rise() -> Self {
        CheckReason::PriceHeld.because("its price has risen steeply, and nobody has confirmed that")
    }

    /// What may be answered, now that the product is as it is after the read.
    #[must_use]
    pub fn in_view_of(self, product: &Product, settled: Option<Won>, guard: Option<PriceGuard>) -> Self {
        let is_steep_rise = |price| guard.and(settled).is_some_and(|from| PriceGuard::is_steep_rise(from, price));
        match self {
            Self::Not(reason, _) if reason.availability() == Availability::Gone => self,
            _ if !product.entry.is_followed() => CheckReason::Removed.because("it has been removed"),
            Self::Confirmed { price, .. } if product.entry.is_rise_held() || is_steep_rise(price) => {
                Self::of_held_rise()
            }
            _ => self,
        }
    }

    pub fn is_answer(&self) -> bool {
        !matches!(self, Self::Not(reason, _) if reason.availability() == Availability::Unknown)
    }

    /// Whether a check that can wait longer might find more.
    pub fn ran_out_of_time(&self) -> bool {
        matches!(self, Self::Not(CheckReason::Timeout | CheckReason::NoBudget, _))
    }

    pub fn availability(&self, snapshot: &Snapshot) -> Availability {
        match self {
            Self::Confirmed { .. } if snapshot.sold_out() => Availability::SoldOut,
            Self::Confirmed { .. } => Availability::InStock,
            Self::Not(reason, _) => reason.availability(),
        }
    }

    /// A steep fall waits at checkout as it does everywhere else.
    pub fn quote(&self, product: &Product, settled: Option<Won>, guard: Option<PriceGuard>) -> Option<Quote> {
        let stored = product.parts.stored_prices()?.price;
        let held = product.parts.price.held().map(|held| held.listing.price);
        let is_held = match *self {
            Self::Confirmed { price, .. } => {
                let is_steep = guard.zip(settled).is_some_and(|(guard, settled)| guard.is_steep(settled, price));
                if held != Some(price) && !is_steep {
                    return Some(Quote { price, is_held: false });
                }
                true
            }
            Self::Not(reason, _) => held.is_some() || reason == CheckReason::PriceHeld,
        };
        Some(Quote { price: stored, is_held })
    }
}

/// A check is no run: it may raise the doubt about an empty option list, but never settles it.
pub fn check_context(product: &Product, seller: &Seller, at: Time, age: TimeDelta) -> ReadContext {
    ReadContext {
        run: product.entry.options_emptied_in.unwrap_or_else(|| RunId::derive("check")),
        found_by: seller.listing,
        purpose: ReadPurpose::Check,
        price_guard: seller.price_guard,
        at,
        age,
    }
}
