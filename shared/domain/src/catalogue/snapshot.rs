//! A product's fields, grouped by the one endpoint that each comes from.

use serde_json::json;

use crate::{DataHash, InvalidValue, ItemNo, ProductId, SellerId};

/// A price in Korean won. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Won(u64);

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: String,
    pub brand: Option<String>,
    pub url: Option<String>,
    pub price: Won,
    pub original_price: Option<Won>,
    pub discount_rate: Option<u8>,
}

impl Listing {
    /// Stands in for the fields in the catalogue, so that a sweep compares them without loading each product.
    pub(crate) fn digest(&self) -> DataHash {
        let Self { name, brand, url, price, original_price, discount_rate } = self;
        let fields = json!([name, brand, url, price.get(), original_price.map(Won::get), discount_rate]);
        DataHash::of(fields.to_string().as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Category {
    pub code: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shipping {
    pub kind: Option<String>,
    pub fee: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    pub categories: Vec<Category>,
    pub images: Vec<String>,
    /// The text is stored once, under this hash.
    pub description: Option<DataHash>,
    pub origin: Option<String>,
    pub condition: Option<String>,
    pub shipping: Shipping,
    pub sold_out: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProductOption {
    pub option_no: u64,
    pub color: Option<String>,
    pub size: Option<String>,
    pub stock: u32,
}

/// A whole product at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub item_no: ItemNo,
    pub seller_id: SellerId,
    pub listed: bool,
    pub listing: Listing,
    pub detail: Detail,
    /// In order of option number.
    pub options: Vec<ProductOption>,
}

impl Snapshot {
    pub fn product_id(&self) -> ProductId {
        ProductId::derive(self.item_no)
    }

    pub fn sold_out(&self) -> bool {
        if self.options.is_empty() { self.detail.sold_out } else { self.options.iter().all(|option| option.stock == 0) }
    }
}
