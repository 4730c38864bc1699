//! The fields that come from a product's detail. All that the domain knows of each is in this file, so that a new one is
//! added here, in the parser, in the contract and where that is filled in.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    merge::Merge,
    spelling::{SameAs, are_same_addresses, description_hash},
};
use crate::{Change, DataHash, Reading, Won, stored::is_default};

/// Raise this when the parsers learn to read something new: stored hashes then no longer end a check. A new field also goes
/// into `adopt_fields_new_since`, so that it is filled in without an event.
pub(super) const PARSER_VERSION: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Category {
    pub code: String,
    pub name: Option<String>,
}

impl SameAs for Category {
    fn same_as(&self, other: &Self) -> bool {
        self.code.same_as(&other.code) && self.name.same_as(&other.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shipping {
    pub kind: Option<String>,
    pub fee: Option<u64>,
    pub fee_type: Option<String>,
    pub customs_duty: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub delivery_text: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    pub brand_code: Option<u64>,
    pub brand_name_kr: Option<String>,
    /// Before coupons. The listing's price is after them.
    pub selling_price: Option<Won>,
    /// It counts only for a product without options.
    pub stock: Option<u32>,
    /// Other sellers' listings of the same product share it.
    #[serde(skip_serializing_if = "is_default")]
    pub catalog_id: Option<u64>,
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
pub struct DetailReading {
    /// The seller that the marketplace says owns the product.
    pub seller: String,
    /// It gives the seller a status other than `ACTIVE`.
    pub is_seller_away: bool,
    pub brand_code: Reading<Option<u64>>,
    pub brand_name_kr: Reading<Option<String>>,
    pub selling_price: Reading<Option<Won>>,
    /// After coupons. A check gives it, but the stored price comes from the listing.
    pub price: Reading<Won>,
    pub stock: Reading<Option<u32>>,
    pub categories: Reading<Vec<Category>>,
    pub images: Reading<Vec<String>>,
    pub description: Reading<Option<String>>,
    pub origin: Reading<Option<String>>,
    pub condition: Reading<Option<String>>,
    pub shipping_type: Reading<Option<String>>,
    pub shipping_fee: Reading<Option<u64>>,
    pub shipping_fee_type: Reading<Option<String>>,
    pub customs_duty: Reading<Option<bool>>,
    pub delivery_text: Reading<Option<String>>,
    pub catalog_id: Reading<Option<u64>>,
    pub sold_out: Reading<bool>,
}

impl Detail {
    /// The header's code and then the most exact one, since men's and women's categories share codes.
    pub fn category_key(&self) -> Option<String> {
        let (header, rest) = self.categories.split_first()?;
        let is_header = header.code.bytes().all(|byte| byte.is_ascii_uppercase());
        is_header.then(|| format!("{}{}", header.code, rest.last().map_or("", |exact| &exact.code)))
    }

    /// Each under its name in `changes`. The struct is taken apart in full, so a new field does not compile until it is
    /// compared or set aside here.
    pub(super) fn compared_fields(&self) -> Vec<(&'static str, Value)> {
        // These two show only through `Snapshot::sold_out` and `Snapshot::total_stock`.
        let Self {
            sold_out: _,
            stock: _,
            brand_code,
            brand_name_kr,
            selling_price,
            catalog_id,
            categories,
            images,
            description,
            origin,
            condition,
            shipping,
        } = self;
        // The delivery time is a statistic of the seller, which moves while the product does not.
        let Shipping { delivery_text: _, kind, fee, fee_type, customs_duty } = shipping;
        vec![
            ("brandCode", json!(brand_code)),
            ("brandNameKr", json!(brand_name_kr)),
            ("sellingPrice", json!(selling_price)),
            ("catalogId", json!(catalog_id)),
            ("categories", json!(categories)),
            ("images", json!(images)),
            (Change::DESCRIPTION, json!(description)),
            ("origin", json!(origin)),
            ("condition", json!(condition)),
            ("shipping.type", json!(kind)),
            ("shipping.fee", json!(fee)),
            ("shipping.feeType", json!(fee_type)),
            ("shipping.customsDuty", json!(customs_duty)),
        ]
    }

    /// Takes from `new` the fields that the parser of this version could not read, so that they are no change.
    pub(super) fn adopt_fields_new_since(&mut self, parser: u32, new: &Self) {
        if parser < 2 {
            self.brand_code = new.brand_code;
            self.brand_name_kr.clone_from(&new.brand_name_kr);
            self.selling_price = new.selling_price;
            self.stock = new.stock;
            self.shipping.fee_type.clone_from(&new.shipping.fee_type);
            self.shipping.customs_duty = new.shipping.customs_duty;
        }
        if parser < 3 {
            self.catalog_id = new.catalog_id;
        }
    }
}

impl DetailReading {
    pub(super) fn merge(&self, merge: &mut Merge, stored: Option<&Detail>) -> Option<Detail> {
        let old_description = stored.and_then(|old| old.description);
        let description =
            self.description.clone().map(|text| text.map(|text| description_hash(&text, old_description)));
        let old_shipping = stored.map(|old| &old.shipping);
        let sold_out = merge.required("soldOut", &self.sold_out, stored.map(|old| &old.sold_out));
        merge.is_stock_unread = self.sold_out.value().is_none();
        let mut detail = Detail {
            brand_code: merge.optional("brandCode", &self.brand_code, stored.map(|old| &old.brand_code)),
            brand_name_kr: merge.optional("brandNameKr", &self.brand_name_kr, stored.map(|old| &old.brand_name_kr)),
            selling_price: merge.optional("sellingPrice", &self.selling_price, stored.map(|old| &old.selling_price)),
            stock: merge.optional("totalStock", &self.stock, stored.map(|old| &old.stock)),
            categories: merge.optional("categories", &self.categories, stored.map(|old| &old.categories)),
            images: merge.optional("images", &self.images, stored.map(|old| &old.images)),
            description: merge.optional("description", &description, stored.map(|old| &old.description)),
            origin: merge.optional("origin", &self.origin, stored.map(|old| &old.origin)),
            condition: merge.optional("condition", &self.condition, stored.map(|old| &old.condition)),
            catalog_id: incidental(&self.catalog_id, stored.map(|old| &old.catalog_id)),
            shipping: Shipping {
                delivery_text: incidental(&self.delivery_text, old_shipping.map(|old| &old.delivery_text)),
                kind: merge.optional("shipping.type", &self.shipping_type, old_shipping.map(|old| &old.kind)),
                fee: merge.optional("shipping.fee", &self.shipping_fee, old_shipping.map(|old| &old.fee)),
                fee_type: merge.optional(
                    "shipping.feeType",
                    &self.shipping_fee_type,
                    old_shipping.map(|old| &old.fee_type),
                ),
                customs_duty: merge.optional(
                    "shipping.customsDuty",
                    &self.customs_duty,
                    old_shipping.map(|old| &old.customs_duty),
                ),
            },
            sold_out: sold_out?,
        };
        if let Some(old) = stored.filter(|old| are_same_addresses(&old.images, &detail.images)) {
            detail.images.clone_from(&old.images);
        }
        Some(detail)
    }
}

/// For a field that the marketplace often leaves out, and that no sale depends on. One that is unreadable stays as it was.
fn incidental<T: Clone>(reading: &Reading<Option<T>>, stored: Option<&Option<T>>) -> Option<T> {
    match reading {
        Reading::Value(value) => value.clone(),
        Reading::Missing => None,
        Reading::Unreadable(_) => stored?.clone(),
    }
}
