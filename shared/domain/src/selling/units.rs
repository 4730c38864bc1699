//! The units of a product that a reservation keeps from other customers.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{Micros, ProductOption, ReservationId, Snapshot, Time};

/// A paid order's stock is read every 15 minutes. This leaves three of them for the read to be released and answered.
const PAID_STOCK_AGE: TimeDelta = TimeDelta::minutes(12);

/// The size that a customer chose. Sellers renumber their options when they edit them, so its label is kept too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Size {
    /// Nothing, for a product without options.
    pub option_no: Option<u64>,
    pub label: Option<String>,
}

impl Size {
    /// Each of the product's sizes with the seller's stock. One without options has a single size, and if nothing
    /// counts its units, there is taken to be one.
    pub(super) fn all_of(product: &Snapshot) -> Vec<(Self, u32)> {
        let is_sold_out = product.sold_out();
        let unless_sold_out = |stock| if is_sold_out { 0 } else { stock };
        if product.options.is_empty() {
            return vec![(Self::default(), unless_sold_out(product.detail.stock.unwrap_or(1)))];
        }
        product.options.iter().map(|option| (Self::of(option), unless_sold_out(option.stock))).collect()
    }

    fn of(option: &ProductOption) -> Self {
        let names: Vec<_> = option.color.as_deref().into_iter().chain(option.size.as_deref()).collect();
        Self { option_no: Some(option.option_no), label: (!names.is_empty()).then(|| names.join(" / ")) }
    }

    /// Its index among a product's `sizes` as they are now.
    pub(super) fn find_in(&self, sizes: &[(Self, u32)]) -> Option<usize> {
        let by_number = sizes.iter().position(|(size, _)| size.option_no == self.option_no);
        by_number.or_else(|| sizes.iter().position(|(size, _)| size.label == self.label))
    }
}

#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    HeldUntil(#[serde_as(as = "Micros")] Time),
    PaidAt(#[serde_as(as = "Micros")] Time),
    /// The seller's stock has fallen, but no read has shown that yet.
    PurchasedAt(#[serde_as(as = "Micros")] Time),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReservedUnits {
    pub reservation: ReservationId,
    pub size: Size,
    pub quantity: u32,
    pub stage: Stage,
}

impl ReservedUnits {
    /// After what time the product's stock should have been read, for their sake.
    pub(super) fn read_wanted_after(&self, now: Time) -> Option<Time> {
        match self.stage {
            Stage::HeldUntil(_) => None,
            Stage::PaidAt(_) => Some(now - PAID_STOCK_AGE),
            Stage::PurchasedAt(at) => Some(at),
        }
    }

    /// `stock_read_at` is when the last read of the product's stock began.
    pub(super) fn still_count(&self, stock_read_at: Option<Time>, now: Time) -> bool {
        match self.stage {
            Stage::HeldUntil(until) => now < until,
            Stage::PaidAt(_) => true,
            Stage::PurchasedAt(at) => stock_read_at <= Some(at),
        }
    }
}
