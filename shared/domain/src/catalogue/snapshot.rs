//! A product's fields, grouped by the one endpoint that each comes from.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{DataHash, Detail, InvalidValue, ItemNo, ProductId, SellerId, UnlistedReason, stored::is_default};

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
            Err(InvalidValue::new("price", "must be a whole number of won above 0"))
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

/// A whole product at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub item_no: ItemNo,
    pub seller_id: SellerId,
    /// Nothing, while it may be sold.
    #[serde(skip_serializing_if = "is_default")]
    pub unlisted: Option<UnlistedReason>,
    /// It is sold out whatever its stock says: by its detail, or by a response newer than that stock.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept_sold_out: bool,
    pub listing: Listing,
    pub detail: Detail,
    /// In order of option number.
    pub options: Vec<ProductOption>,
}

impl Snapshot {
    pub fn product_id(&self) -> ProductId {
        ProductId::derive(self.item_no)
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_none()
    }

    pub fn sold_out(&self) -> bool {
        let by_stock = if self.options.is_empty() {
            self.detail.sold_out
        } else {
            self.options.iter().all(|option| option.stock == 0)
        };
        by_stock || self.kept_sold_out
    }

    /// The options' sum, or the detail's figure if there are none.
    pub fn total_stock(&self) -> Option<u64> {
        let of_options = self.options.iter().map(|option| u64::from(option.stock)).reduce(|sum, stock| sum + stock);
        of_options.or(self.detail.stock.map(u64::from))
    }

    /// Takes from `newer` the fields that the parsers of these versions could not read, so that they are no change.
    pub(super) fn adopt_fields_new_since(&mut self, detail_parser: u32, options_parser: u32, newer: &Self) {
        self.detail.adopt_fields_new_since(detail_parser, &newer.detail);
        if options_parser < 2 {
            for old in &mut self.options {
                if let Ok(place) = newer.options.binary_search_by_key(&old.option_no, |new| new.option_no) {
                    old.size_guide.clone_from(&newer.options[place].size_guide);
                }
            }
        }
    }
}
