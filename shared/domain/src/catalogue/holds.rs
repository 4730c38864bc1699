//! Steep price falls wait for an admin when there are many at once.

use crate::{InvalidValue, Prices, Won};

/// When a seller's price falls are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PriceGuard {
    drop_percent: u8,
    allowed_per_listing: u32,
}

impl Default for PriceGuard {
    fn default() -> Self {
        Self { drop_percent: 50, allowed_per_listing: 5 }
    }
}

impl PriceGuard {
    pub fn new(drop_percent: i64, allowed_per_listing: i64) -> Result<Self, InvalidValue> {
        let Ok(drop_percent @ 1..=99) = u8::try_from(drop_percent) else {
            return Err(InvalidValue::new("priceGuard.dropPercent", "must be a whole number from 1 to 99"));
        };
        let Ok(allowed_per_listing @ 0..=1_000_000) = u32::try_from(allowed_per_listing) else {
            return Err(InvalidValue::new("priceGuard.allowedPerListing", "must be a whole number from 0 to 1000000"));
        };
        Ok(Self { drop_percent, allowed_per_listing })
    }

    pub fn drop_percent(self) -> u8 {
        self.drop_percent
    }

    pub fn allowed_per_listing(self) -> u32 {
        self.allowed_per_listing
    }

    pub fn is_steep(self, from: Won, to: Won) -> bool {
        from.get().saturating_sub(to.get()) * 100 > from.get() * u64::from(self.drop_percent)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceHold {
    /// A page showed a steep fall, which is judged when the listing ends.
    Suspected,
    Held,
}

/// What the marketplace now asks, kept beside the stored prices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldPrices {
    pub listing: Prices,
    /// From a detail that was read during the hold.
    pub selling_price: Option<Won>,
}

/// What becomes of the steep falls that a listing showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceVerdict {
    Pass,
    Hold,
}

impl PriceVerdict {
    /// Judges the `steep_falls` of one listing. Any steep fall joins a hold that is open.
    pub fn judge(guard: Option<PriceGuard>, steep_falls: usize, already_held: u32) -> Self {
        let holds = |guard: PriceGuard| already_held > 0 || steep_falls > guard.allowed_per_listing as usize;
        if guard.is_some_and(holds) { Self::Hold } else { Self::Pass }
    }
}
