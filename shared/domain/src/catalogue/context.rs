//! What a product needs to know of the run that brings it a response.

use chrono::TimeDelta;

use crate::{ListingKind, PriceGuard, ReadPurpose, RunId, Time};

#[derive(Clone, Copy, Debug)]
pub struct ListingContext {
    pub price_guard: Option<PriceGuard>,
    /// When the seller's last complete listing before this one began.
    pub previous_listing_at: Option<Time>,
    /// When the request left.
    pub at: Time,
    /// How long a cache had kept the response.
    pub age: TimeDelta,
}

impl ListingContext {
    /// A seller's first listing, with no guard on prices.
    pub fn unguarded(at: Time) -> Self {
        Self { price_guard: None, previous_listing_at: None, at, age: TimeDelta::zero() }
    }

    /// When what the page says was true.
    pub fn as_of(&self) -> Time {
        self.at - self.age
    }
}

/// For a read of the detail or the options.
#[derive(Clone, Copy, Debug)]
pub struct ReadContext {
    pub run: RunId,
    pub found_by: ListingKind,
    pub purpose: ReadPurpose,
    pub price_guard: Option<PriceGuard>,
    /// When the request left.
    pub at: Time,
    /// How long a cache had kept the response.
    pub age: TimeDelta,
}

impl ReadContext {
    /// When what the response says was true.
    pub fn as_of(&self) -> Time {
        self.at - self.age
    }

    /// Whether it is recent enough to remove a product, which may have come back since an older copy was made.
    pub(super) fn is_fresh(&self) -> bool {
        self.age <= TimeDelta::minutes(1)
    }
}
