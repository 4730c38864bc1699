//! The arithmetic of cost, price and profit. It is all in whole numbers, so no rounding can put a price below its cost.

use crate::{InvalidValue, Rule, Snapshot, Won};

/// 100%, in hundredths of a percent.
const WHOLE: u128 = 10_000;

/// What the shop pays for one unit. The listing's price may count a member's coupon that the shop does not have.
pub(super) fn cost_of(product: &Snapshot) -> u64 {
    let price =
        product.detail.selling_price.map_or(product.listing.price, |selling| selling.max(product.listing.price));
    price.get().saturating_add(product.detail.shipping.fee.unwrap_or(0))
}

/// In hundredths of a percent.
#[derive(Clone, Copy)]
pub(super) struct Percent(u128);

impl Percent {
    pub(super) fn new(percent: Option<f64>) -> Self {
        Self((percent.unwrap_or(0.0) * 100.0).round() as u128)
    }

    /// More decimals are refused rather than rounded, so that a price is exactly what the rules say.
    pub(super) fn validate(field: &'static str, percent: Option<f64>, max: f64) -> Result<(), InvalidValue> {
        let percent = percent.unwrap_or(0.0);
        if !(0.0..=max).contains(&percent) {
            Err(InvalidValue::new(field, Rule::Number { min: 0.0, max }))
        } else if (percent * 100.0 - (percent * 100.0).round()).abs() > 1e-6 {
            Err(InvalidValue::new(field, Rule::Decimals { max: 2 }))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pricing {
    pub(super) fee: Percent,
    pub(super) round_to: u64,
    pub(super) end_in: u64,
}

impl Pricing {
    /// Nothing, if it is too large for JSON to keep exact.
    pub(super) fn price(self, cost: u64, margin: Percent, min_profit: u64) -> Option<u64> {
        let cost = u128::from(cost);
        let after_fee = cost * WHOLE + (cost * margin.0).max(u128::from(min_profit) * WHOLE);
        let exact = after_fee.div_ceil(WHOLE - self.fee.0);
        let (round_to, end_in) = (u128::from(self.round_to), u128::from(self.end_in));
        let price = exact.saturating_sub(end_in).next_multiple_of(round_to) + end_in;
        Won::new(price.try_into().ok()?).ok().map(Won::get)
    }

    /// Rounded down, so it is negative whenever the price does not cover cost and fee.
    pub(super) fn profit(self, price: u64, cost: u64) -> i64 {
        let after_fee = u128::from(price) * (WHOLE - self.fee.0) / WHOLE;
        i64::try_from(after_fee as i128 - i128::from(cost)).unwrap_or(i64::MIN)
    }
}
