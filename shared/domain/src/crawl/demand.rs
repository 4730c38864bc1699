//! The shop's interest in a product, which sets how often its stock is read.

use serde::{Deserialize, Serialize};

use crate::{InvalidValue, Rule};

/// How much the shop's customers care for a product, such as its views or orders. Only the ratios matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Demand(f64);

impl Default for Demand {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl TryFrom<f64> for Demand {
    type Error = InvalidValue;

    fn try_from(weight: f64) -> Result<Self, InvalidValue> {
        Self::new(weight)
    }
}

impl Demand {
    pub const DEFAULT: Self = Self(1.0);

    pub fn new(weight: f64) -> Result<Self, InvalidValue> {
        if (0.0..=1_000_000.0).contains(&weight) {
            Ok(Self(weight.abs()))
        } else {
            Err(InvalidValue::new("weight", Rule::Number { min: 0.0, max: 1e6 }))
        }
    }

    pub fn weight(self) -> f64 {
        self.0
    }
}
