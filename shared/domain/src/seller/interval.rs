//! How often a seller is crawled.

use std::str::FromStr;

use chrono::TimeDelta;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{InvalidValue, Rule};

/// Whole days between scheduled runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct Interval(u8);

impl Interval {
    pub const DAILY: Self = Self(1);

    pub fn of_days(days: i64) -> Result<Self, InvalidValue> {
        match u8::try_from(days) {
            Ok(days @ 1..=30) => Ok(Self(days)),
            _ => Err(InvalidValue::new("intervalDays", Rule::WholeNumber { min: 1, max: 30 })),
        }
    }

    pub fn days(self) -> u8 {
        self.0
    }

    pub fn span(self) -> TimeDelta {
        TimeDelta::days(self.0.into())
    }

    /// EventBridge refuses both `rate(1 days)` and `rate(2 day)`.
    pub fn rate_expression(self) -> String {
        match self.0 {
            1 => "rate(1 day)".to_owned(),
            days => format!("rate({days} days)"),
        }
    }
}

impl FromStr for Interval {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::of_days(text.parse().unwrap_or(0))
    }
}
