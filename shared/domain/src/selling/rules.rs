//! The shop's offer rules, as staff write them and as they are stored.

use derive_more::Deref;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::condition::Condition;
use super::pricing::{Percent, Pricing};
use crate::error::{require_between, require_one_line};
use crate::{InvalidValue, ItemNo, Rule, Snapshot};

const MAX_ITEMS: usize = 100;
const MAX_WORD_CHARS: usize = 100;
const MAX_FEE_PERCENT: f64 = 99.0;
const MAX_MARGIN_PERCENT: f64 = 1_000.0;
const MAX_ROUND_TO: u64 = 1_000_000;
const MAX_UNITS: u64 = 1_000_000;

/// Only `margins` is required. With no more, nothing is charged, rounded, kept back or capped.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OfferRules {
    /// What the shop pays on each sale, as a share of the price.
    #[schema(minimum = 0, maximum = 99)]
    pub fee_percent: Option<f64>,
    /// A price is raised to the next amount that leaves `endIn` when divided by this.
    #[schema(minimum = 1, maximum = 1_000_000)]
    pub round_to: Option<u64>,
    pub end_in: Option<u64>,
    /// Units of each size that are never offered.
    #[schema(maximum = 1_000_000)]
    pub stock_buffer: Option<u32>,
    /// The most units of each size that are offered.
    #[schema(minimum = 1, maximum = 1_000_000)]
    pub max_stock: Option<u32>,
    #[schema(max_items = 100)]
    pub remove_from_names: Option<Vec<String>>,
    /// The first that matches applies.
    #[schema(min_items = 1, max_items = 100)]
    pub margins: Vec<Margin>,
    /// A product that matches any of these is withheld.
    #[schema(max_items = 100)]
    pub exclude: Option<Vec<Condition>>,
}

/// The shop earns the greater of `percent` of the cost and `minProfit`. At least one must be given.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Margin {
    /// Without it, the rule is for every product.
    pub when: Option<Condition>,
    #[schema(minimum = 0, maximum = 1000)]
    pub percent: Option<f64>,
    #[schema(maximum = 9_007_199_254_740_991_u64)]
    pub min_profit: Option<u64>,
}

impl Margin {
    fn validate(&self) -> Result<(), InvalidValue> {
        if self.percent.is_none() && self.min_profit.is_none() {
            return Err(InvalidValue::new("percent", Rule::Required));
        }
        Percent::validate("percent", self.percent, MAX_MARGIN_PERCENT)?;
        require_between("minProfit", self.min_profit, 0, ItemNo::MAX)?;
        self.when.iter().try_for_each(|when| when.validate().map_err(|invalid| invalid.within("when")))
    }
}

/// Rules that have been checked as a whole.
#[derive(Clone, Debug, PartialEq, Deref, Serialize, Deserialize)]
#[serde(try_from = "OfferRules")]
pub struct ValidRules(OfferRules);

impl TryFrom<OfferRules> for ValidRules {
    type Error = InvalidValue;

    fn try_from(rules: OfferRules) -> Result<Self, InvalidValue> {
        Percent::validate("feePercent", rules.fee_percent, MAX_FEE_PERCENT)?;
        require_between("roundTo", rules.round_to, 1, MAX_ROUND_TO)?;
        if rules.end_in >= Some(rules.round_to.unwrap_or(1)) {
            return Err(InvalidValue::new("endIn", Rule::Below { other: "roundTo".to_owned() }));
        }
        require_between("stockBuffer", rules.stock_buffer.map(u64::from), 0, MAX_UNITS)?;
        require_between("maxStock", rules.max_stock.map(u64::from), 1, MAX_UNITS)?;
        if rules.margins.is_empty() {
            return Err(InvalidValue::new("margins", Rule::NotEmpty));
        }
        for (field, margin) in numbered("margins", &rules.margins)? {
            margin.validate().map_err(|invalid| invalid.within(field))?;
        }
        for (field, exclusion) in numbered("exclude", rules.exclude.as_deref().unwrap_or_default())? {
            // It would take the whole catalogue off sale.
            if *exclusion == Condition::default() {
                return Err(InvalidValue::new(field, Rule::NotEmpty));
            }
            exclusion.validate().map_err(|invalid| invalid.within(field))?;
        }
        for (field, word) in numbered("removeFromNames", rules.remove_from_names.as_deref().unwrap_or_default())? {
            require_one_line(field, word, MAX_WORD_CHARS)?;
        }
        Ok(Self(rules))
    }
}

impl ValidRules {
    /// Stands in where the shop has no rules, and a basket must still be judged.
    pub(super) fn at_cost() -> Self {
        Self(OfferRules { margins: vec![Margin::default()], ..OfferRules::default() })
    }

    pub(super) fn pricing(&self) -> Pricing {
        Pricing {
            fee: Percent::new(self.fee_percent),
            round_to: self.round_to.unwrap_or(1),
            end_in: self.end_in.unwrap_or(0),
        }
    }

    /// Nothing, if no margin rule matches.
    pub(super) fn price(&self, product: &Snapshot, cost: u64) -> Option<u64> {
        let applies = |margin: &&Margin| margin.when.as_ref().is_none_or(|when| when.matches(product, cost));
        let margin = self.margins.iter().find(applies)?;
        self.pricing().price(cost, Percent::new(margin.percent), margin.min_profit.unwrap_or(0))
    }

    pub(super) fn excludes(&self, product: &Snapshot, cost: u64) -> bool {
        self.exclude.iter().flatten().any(|exclusion| exclusion.matches(product, cost))
    }

    /// How many of a size's `unreserved` units are offered.
    pub(super) fn stock(&self, unreserved: u32) -> u32 {
        unreserved.saturating_sub(self.stock_buffer.unwrap_or(0)).min(self.max_stock.unwrap_or(u32::MAX))
    }
}

/// Each item with its name as a field, such as `margins[1]`.
fn numbered<'a, T>(field: &'static str, items: &'a [T]) -> Result<impl Iterator<Item = (String, &'a T)>, InvalidValue> {
    if items.len() > MAX_ITEMS {
        return Err(InvalidValue::new(field, Rule::AtMostItems { max: MAX_ITEMS }));
    }
    Ok(items.iter().enumerate().map(move |(index, item)| (format!("{field}[{index}]"), item)))
}
