//! Which events a destination wants.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{EventSummary, InvalidValue, Rule, SellerId, Topic};

const MAX_SELLERS: usize = 500;

/// By default, every product event of every seller, and no problem.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", remote = "Self")]
pub struct Filter {
    sellers: Option<BTreeSet<SellerId>>,
    topics: Option<BTreeSet<Topic>>,
    min_drop_percent: Option<u8>,
}

impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let unchecked = Self::deserialize(deserializer)?;
        Self::new(unchecked.sellers, unchecked.topics, unchecked.min_drop_percent.map(i64::from))
            .map_err(de::Error::custom)
    }
}

impl Filter {
    pub fn new(
        sellers: Option<BTreeSet<SellerId>>,
        topics: Option<BTreeSet<Topic>>,
        min_drop_percent: Option<i64>,
    ) -> Result<Self, InvalidValue> {
        if sellers.as_ref().is_some_and(|sellers| sellers.len() > MAX_SELLERS) {
            return Err(InvalidValue::new("sellers", Rule::AtMostItems { max: MAX_SELLERS }));
        }
        if sellers.as_ref().is_some_and(BTreeSet::is_empty) {
            return Err(InvalidValue::new("sellers", Rule::NotEmpty));
        }
        if topics.as_ref().is_some_and(BTreeSet::is_empty) {
            return Err(InvalidValue::new("on", Rule::NotEmpty));
        }
        let min_drop_percent = min_drop_percent.map(|percent| match u8::try_from(percent) {
            Ok(_) if topics.as_ref().is_none_or(|topics| !topics.contains(&Topic::PriceDrop)) => {
                Err(InvalidValue::new("minDropPercent", Rule::NeedsPriceDrop))
            }
            Ok(percent @ 0..=99) => Ok(percent),
            _ => Err(InvalidValue::new("minDropPercent", Rule::WholeNumber { min: 0, max: 99 })),
        });
        Ok(Self { min_drop_percent: min_drop_percent.transpose()?, sellers, topics })
    }

    pub fn sellers(&self) -> Option<&BTreeSet<SellerId>> {
        self.sellers.as_ref()
    }

    pub fn topics(&self) -> Option<&BTreeSet<Topic>> {
        self.topics.as_ref()
    }

    pub fn min_drop_percent(&self) -> Option<u8> {
        self.min_drop_percent
    }

    pub fn follows(&self, seller: &SellerId) -> bool {
        self.sellers.as_ref().is_none_or(|sellers| sellers.contains(seller))
    }

    pub fn accepts(&self, event: &EventSummary) -> bool {
        let is_large_enough = event.drop_percent >= self.min_drop_percent.unwrap_or(0);
        let applies = |topic: &Topic| event.topics.contains(topic) && (*topic != Topic::PriceDrop || is_large_enough);
        self.follows(&event.seller_id) && self.topics.as_ref().is_none_or(|topics| topics.iter().any(applies))
    }

    /// Whether the product has moved from a seller that it follows to one that it does not, and it would hear of a
    /// removal. Told nothing, its receiver would sell the product for ever.
    pub fn loses(&self, event: &EventSummary) -> bool {
        let has_left = event.former_seller.as_ref().is_some_and(|former| self.follows(former));
        let hears_of_removals = self
            .topics
            .as_ref()
            .is_none_or(|topics| topics.contains(&Topic::Removed) || topics.contains(&Topic::Offer));
        has_left && hears_of_removals && !self.follows(&event.seller_id)
    }

    pub fn wants_problems(&self) -> bool {
        self.topics.as_ref().is_some_and(|topics| topics.contains(&Topic::Problem))
    }
}
