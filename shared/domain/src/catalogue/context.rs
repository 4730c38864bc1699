//! What a product needs to know of the run that brings it a response.

use crate::{ListingKind, PriceGuard, ReadPurpose, RunId, Time};

#[derive(Clone, Copy, Debug)]
pub struct ListingContext {
    pub price_guard: Option<PriceGuard>,
    /// When the seller's last complete listing before this one began.
    pub previous_listing_at: Option<Time>,
    pub at: Time,
}

impl ListingContext {
    /// A seller's first listing, with no guard on prices.
    pub fn unguarded(at: Time) -> Self {
        Self { price_guard: None, previous_listing_at: None, at }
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
}
