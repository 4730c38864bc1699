//! How often an adaptive seller's listing is read.

use serde::{Deserialize, Serialize};

use crate::{InvalidValue, Rule};

/// How often an adaptive seller's listing is read, if its allowance affords that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct SweepInterval(u16);

impl Default for SweepInterval {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl TryFrom<i64> for SweepInterval {
    type Error = InvalidValue;

    fn try_from(minutes: i64) -> Result<Self, InvalidValue> {
        Self::of_minutes(minutes)
    }
}

impl SweepInterval {
    pub const DEFAULT: Self = Self(30);

    pub fn of_minutes(minutes: i64) -> Result<Self, InvalidValue> {
        match u16::try_from(minutes) {
            Ok(minutes @ 5..=1440) => Ok(Self(minutes)),
            _ => Err(InvalidValue::new("sweepMinutes", Rule::WholeNumber { min: 5, max: 1_440 })),
        }
    }

    pub fn minutes(self) -> u16 {
        self.0
    }

    pub(crate) fn sweeps_a_day(self) -> f64 {
        1440.0 / f64::from(self.0)
    }
}
