//! The fields that come from a product's listing entry and its options. Each field has one source, so that two endpoints
//! never fight over it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{DataHash, InvalidValue, ItemNo, Rule, stored::is_default};

/// A price in Korean won. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Won(u64);

impl TryFrom<u64> for Won {
    type Error = InvalidValue;

    fn try_from(amount: u64) -> Result<Self, InvalidValue> {
        Self::new(amount)
    }
}

impl Won {
    pub fn new(amount: u64) -> Result<Self, InvalidValue> {
        if (1..=ItemNo::MAX).contains(&amount) {
            Ok(Self(amount))
        } else {
            Err(InvalidValue::new("price", Rule::format("a whole number of won above 0")))
        }
    }

    pub fn get(self) -> u64 {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    pub brand: Option<String>,
    pub url: Option<String>,
    pub price: Won,
    pub original_price: Option<Won>,
    pub discount_rate: Option<u8>,
}

/// The three fields of a listing entry that move together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    pub price: Won,
    pub original_price: Option<Won>,
    pub discount_rate: Option<u8>,
}

impl Prices {
    pub(super) fn only(price: Won) -> Self {
        Self { price, original_price: None, discount_rate: None }
    }
}

impl Listing {
    pub(super) fn prices(&self) -> Prices {
        Prices { price: self.price, original_price: self.original_price, discount_rate: self.discount_rate }
    }

    pub(super) fn set_prices(&mut self, prices: Prices) {
        self.price = prices.price;
        self.original_price = prices.original_price;
        self.discount_rate = prices.discount_rate;
    }

    pub(super) fn is_alike_but_for_prices(&self, other: &Self) -> bool {
        let mut repriced = self.clone();
        repriced.set_prices(other.prices());
        repriced == *other
    }

    /// Stands in for the fields in the catalogue, so that a sweep compares them without loading each product.
    pub(crate) fn digest(&self) -> DataHash {
        let Self { name, brand, url, price, original_price, discount_rate } = self;
        let fields = json!([name, brand, url, price.get(), original_price.map(Won::get), discount_rate]);
        DataHash::of(fields.to_string().as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProductOption {
    pub option_no: u64,
    pub color: Option<String>,
    pub size: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub size_guide: Option<String>,
    pub stock: u32,
}
