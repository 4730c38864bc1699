//! A product as the shop sells it, and how two offers differ.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::Change;

/// A product as the shop sells it. Amounts are in won, for one unit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub name: String,
    /// The greater of the product's `price` and `sellingPrice`, plus its shipping fee.
    pub cost: u64,
    /// Null if no margin rule matches, as is `profit`.
    pub price: Option<u64>,
    /// The price less fee and cost.
    pub profit: Option<i64>,
    pub total_stock: u64,
    pub options: Vec<OfferOption>,
    /// Unless it is null, do not sell the product.
    pub withheld: Option<Withheld>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OfferOption {
    pub option_no: u64,
    pub stock: u32,
}

/// Why an offer is not on sale. Where several apply, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Withheld {
    Removed,
    Unlisted,
    SellerInactive,
    Hidden,
    Excluded,
    NoMargin,
    BelowCost,
    SoldOut,
}

impl Offer {
    /// The field in `changes` for a whole offer. Those of its parts start with it.
    pub const FIELD: &str = "offer";

    pub fn is_on_sale(&self) -> bool {
        self.withheld.is_none()
    }

    #[must_use]
    pub(crate) fn removed(self) -> Self {
        Self { withheld: Some(Withheld::Removed), ..self }
    }

    /// With no number, the whole product's.
    pub fn stock_of(&self, option_no: Option<u64>) -> u64 {
        let option = self.options.iter().find(|option| Some(option.option_no) == option_no);
        option.map_or(self.total_stock, |option| option.stock.into())
    }

    pub(super) fn changes(before: Option<&Self>, after: Option<&Self>) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut note = |field: String, from: Value, to: Value| {
            if from != to {
                changes.push(Change { field, from, to });
            }
        };
        let Some((old, new)) = before.zip(after) else {
            note(Self::FIELD.to_owned(), json!(before), json!(after));
            return changes;
        };
        for ((field, from), (_, to)) in old.fields().into_iter().zip(new.fields()) {
            note(format!("{}.{field}", Self::FIELD), from, to);
        }
        let mut stocks: BTreeMap<u64, [Value; 2]> = BTreeMap::new();
        for (side, offer) in [old, new].into_iter().enumerate() {
            for option in &offer.options {
                stocks.entry(option.option_no).or_default()[side] = option.stock.into();
            }
        }
        for (number, [from, to]) in stocks {
            note(format!("{}.options.{number}.stock", Self::FIELD), from, to);
        }
        changes
    }

    fn fields(&self) -> [(&'static str, Value); 6] {
        let Self { name, cost, price, profit, total_stock, withheld, options: _ } = self;
        [
            ("name", json!(name)),
            ("cost", json!(cost)),
            ("price", json!(price)),
            ("profit", json!(profit)),
            ("totalStock", json!(total_stock)),
            ("withheld", json!(withheld)),
        ]
    }
}
