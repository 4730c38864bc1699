//! What a check at checkout may answer. It never guesses.

use strum::{EnumString, VariantArray};

use crate::{
    DetailReading, InvalidValue, PriceGuard, Product, ReadContext, ReadPurpose, RunId, Seller, Snapshot, Time, Won,
    error::{shorten, unknown_type},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum Availability {
    InStock,
    SoldOut,
    Gone,
    Unknown,
}

/// Why a product is gone, or why that is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantArray)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckResult {
    /// The stored stock was true at this time, and so was this price.
    Confirmed { price: Won, at: Time },
    /// Why there is no price and stock to give.
    Not(CheckReason, String),
}

/// A price to sell at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quote {
    pub price: Won,
    /// The marketplace shows a steep fall that nobody has confirmed, so `price` is the stored one.
    pub is_held: bool,
}

impl CheckResult {
    /// From the stored values alone, if nothing casts doubt on them and none is older than `since`.
    pub fn from_stored(product: &Product, listing_read_at: Option<Time>, since: Time) -> Option<Self> {
        let entry = &product.entry;
        let at = entry.values_checked_at(listing_read_at).filter(|&at| at >= since)?;
        let is_trusted = entry.is_read() && entry.absences == 0 && !entry.is_failing() && !entry.has_stale_value();
        let stored = product.parts.listing.as_ref()?.value.price;
        let price = product.parts.held_prices.map_or(stored, |held| held.listing.price);
        is_trusted.then_some(Self::Confirmed { price, at })
    }

    /// `product` has taken in both parts, and `detail` is the one that was asked for `at`.
    pub fn from_read(product: &Product, detail: &DetailReading, at: Time) -> Self {
        let entry = &product.entry;
        let is_sold_out =
            detail.sold_out.value() == Some(&true) && product.snapshot().is_some_and(|now| now.sold_out());
        let has_stock = entry.stock_checked_at().is_some_and(|checked| checked >= at);
        match detail.price.value() {
            None => CheckReason::Unreadable.because("the price in the marketplace's answer cannot be read"),
            Some(&price) if has_stock || is_sold_out => Self::Confirmed { price, at },
            Some(_) => {
                CheckReason::Unreadable.because("the stock in the marketplace's answer cannot be read or believed")
            }
        }
    }

    /// Whether it can stand for a check that accepts values as old as `since`.
    pub fn is_good_since(&self, product: &Product, since: Time) -> bool {
        let entry = &product.entry;
        let is_current = |at| at >= since && entry.listing_checked_at <= Some(at) && !entry.is_failing();
        matches!(*self, Self::Confirmed { at, .. } if is_current(at))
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
    pub fn quote(&self, product: &Product, stored: Won, guard: Option<PriceGuard>) -> Quote {
        let held = product.parts.held_prices.map(|held| held.listing.price);
        let Self::Confirmed { price, .. } = *self else { return Quote { price: stored, is_held: held.is_some() } };
        let is_held = held == Some(price) || guard.is_some_and(|guard| guard.is_steep(stored, price));
        Quote { price: if is_held { stored } else { price }, is_held }
    }
}

/// A check is no run: it may raise the doubt about an empty option list, but never settles it.
pub fn check_context(product: &Product, seller: &Seller, at: Time) -> ReadContext {
    ReadContext {
        run: product.entry.options_emptied_in.unwrap_or_else(|| RunId::derive("check")),
        found_by: seller.listing,
        purpose: ReadPurpose::Update,
        price_guard: seller.price_guard,
        at,
    }
}
