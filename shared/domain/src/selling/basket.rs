//! What a customer wants to buy, and why a line of it may be refused.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use super::units::Size;
use crate::error::require_between;
use crate::{InvalidValue, ItemNo, Micros, Rule, Time, Won};

const MAX_QUANTITY: u64 = 999;
const DEFAULT_HOLD_MINUTES: u32 = 15;
const MAX_HOLD_MINUTES: u64 = 24 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OrderLine {
    pub item_no: ItemNo,
    /// It may be left out for a product with a single size.
    pub option_no: Option<u64>,
    pub quantity: u32,
    /// What the customer pays for one unit.
    pub unit_price: Option<Won>,
}

impl OrderLine {
    pub fn new(
        item_no: u64,
        option_no: Option<u64>,
        quantity: u32,
        unit_price: Option<u64>,
    ) -> Result<Self, InvalidValue> {
        require_between("quantity", Some(quantity.into()), 1, MAX_QUANTITY)?;
        require_between("unitPrice", unit_price, 1, ItemNo::MAX)?;
        Ok(Self {
            item_no: ItemNo::new(item_no)?,
            option_no,
            quantity,
            unit_price: unit_price.map(Won::new).transpose()?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Basket {
    lines: Vec<OrderLine>,
    hold: TimeDelta,
}

impl Basket {
    /// So many products fit in the one transaction that reserves them.
    pub const MAX_LINES: usize = 10;

    pub fn new(lines: Vec<OrderLine>, hold_minutes: Option<u32>) -> Result<Self, InvalidValue> {
        if lines.is_empty() {
            return Err(InvalidValue::new("lines", Rule::NotEmpty));
        }
        if lines.len() > Self::MAX_LINES {
            return Err(InvalidValue::new("lines", Rule::AtMostItems { max: Self::MAX_LINES }));
        }
        require_between("holdMinutes", hold_minutes.map(u64::from), 1, MAX_HOLD_MINUTES)?;
        Ok(Self { lines, hold: TimeDelta::minutes(hold_minutes.unwrap_or(DEFAULT_HOLD_MINUTES).into()) })
    }

    pub fn lines(&self) -> &[OrderLine] {
        &self.lines
    }

    /// Each once, in order of number.
    pub fn items(&self) -> Vec<ItemNo> {
        distinct(self.lines.iter().map(|line| line.item_no))
    }

    pub fn held_until(&self, now: Time) -> Time {
        now + self.hold
    }
}

pub(super) fn distinct(items: impl Iterator<Item = ItemNo>) -> Vec<ItemNo> {
    items.collect::<BTreeSet<_>>().into_iter().collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum LineRefusal {
    /// The product, or its size, is no longer there.
    Gone,
    Short {
        available: u64,
    },
    Withheld,
    /// What the customer pays does not cover the live cost and the fee.
    Price,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReservedLine {
    pub ordered: OrderLine,
    pub size: Size,
    /// The line's own, or else the offer's as it was reserved.
    pub unit_price: Option<u64>,
    #[serde_as(as = "Option<Micros>")]
    pub purchased_at: Option<Time>,
}
