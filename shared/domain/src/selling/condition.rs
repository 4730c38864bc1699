//! Which products a margin rule or an exclusion is about.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::error::{require_between, require_one_line};
use crate::{InvalidValue, ItemNo, Rule, SellerId, Snapshot};

const MAX_VALUES: usize = 500;
const MAX_VALUE_CHARS: usize = 40;

/// A product matches when every field that is given does. A list matches when any of its values does.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Condition {
    #[schema(value_type = Option<Vec<String>>, min_items = 1, max_items = 500)]
    pub sellers: Option<Vec<SellerId>>,
    #[schema(min_items = 1, max_items = 500)]
    pub brand_codes: Option<Vec<u64>>,
    /// Each matches every `categoryKey` that starts with it.
    #[schema(min_items = 1, max_items = 500)]
    pub category_keys: Option<Vec<String>>,
    /// Values of a product's `condition`.
    #[schema(min_items = 1, max_items = 500)]
    pub conditions: Option<Vec<String>>,
    /// Values of a product's `shipping.type`.
    #[schema(min_items = 1, max_items = 500)]
    pub shipping_types: Option<Vec<String>>,
    #[schema(maximum = 9_007_199_254_740_991_u64)]
    pub min_cost: Option<u64>,
    #[schema(maximum = 9_007_199_254_740_991_u64)]
    pub max_cost: Option<u64>,
}

impl Condition {
    pub(super) fn validate(&self) -> Result<(), InvalidValue> {
        require_values("sellers", self.sellers.as_deref())?;
        require_values("brandCodes", self.brand_codes.as_deref())?;
        let texts = [
            ("categoryKeys", &self.category_keys),
            ("conditions", &self.conditions),
            ("shippingTypes", &self.shipping_types),
        ];
        for (field, values) in texts {
            require_values(field, values.as_deref())?;
            values.iter().flatten().try_for_each(|value| require_one_line(field, value, MAX_VALUE_CHARS))?;
        }
        require_between("minCost", self.min_cost, 0, ItemNo::MAX)?;
        require_between("maxCost", self.max_cost, 0, ItemNo::MAX)?;
        if self.min_cost.zip(self.max_cost).is_some_and(|(min, max)| min > max) {
            return Err(InvalidValue::new("minCost", Rule::NotAbove { other: "maxCost".to_owned() }));
        }
        Ok(())
    }

    /// Case never matters: an exclusion that missed for it would put a product on sale unnoticed.
    pub(super) fn matches(&self, product: &Snapshot, cost: u64) -> bool {
        let detail = &product.detail;
        let is = |own: Option<&str>, wanted: &String| own.is_some_and(|own| own.eq_ignore_ascii_case(wanted.trim()));
        let is_within = |prefix: &String| {
            is(detail.category_key().as_deref().and_then(|key| key.get(..prefix.trim().len())), prefix)
        };
        any(self.sellers.as_deref(), |seller| seller.is_named(product.seller_id.as_str()))
            && any(self.brand_codes.as_deref(), |&code| detail.brand_code == Some(code))
            && any(self.category_keys.as_deref(), is_within)
            && any(self.conditions.as_deref(), |wanted| is(detail.condition.as_deref(), wanted))
            && any(self.shipping_types.as_deref(), |wanted| is(detail.shipping.kind.as_deref(), wanted))
            && (self.min_cost.unwrap_or(0)..=self.max_cost.unwrap_or(u64::MAX)).contains(&cost)
    }
}

/// A list that is not given matches everything.
fn any<T>(values: Option<&[T]>, matches: impl Fn(&T) -> bool) -> bool {
    values.is_none_or(|values| values.iter().any(matches))
}

/// An empty list could mean every product or none.
fn require_values<T>(field: &'static str, values: Option<&[T]>) -> Result<(), InvalidValue> {
    match values {
        Some([]) => Err(InvalidValue::new(field, Rule::NotEmpty)),
        Some(values) if values.len() > MAX_VALUES => {
            Err(InvalidValue::new(field, Rule::AtMostItems { max: MAX_VALUES }))
        }
        _ => Ok(()),
    }
}
