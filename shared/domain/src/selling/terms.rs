//! Everything that offers depend on and that is not a product's own. It is one record, read along with each product.

use std::collections::BTreeSet;

use derive_more::Deref;
use serde::{Deserialize, Serialize};

use super::rules::ValidRules;
use crate::{SellerId, SellerStatus};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SellingTermsState {
    pub rules: Option<ValidRules>,
    /// Kept only while there are rules.
    pub inactive_sellers: BTreeSet<SellerId>,
    /// Rises with each change. A product remembers the latest that it has seen, so older terms never replace newer.
    pub edition: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Deref, Serialize, Deserialize)]
pub struct SellingTerms(SellingTermsState);

impl SellingTerms {
    pub fn set_rules(&mut self, rules: ValidRules, inactive_sellers: BTreeSet<SellerId>) {
        self.0 = SellingTermsState { rules: Some(rules), inactive_sellers, edition: self.edition + 1 };
    }

    pub fn delete_rules(&mut self) {
        self.0 = SellingTermsState { edition: self.edition + 1, ..SellingTermsState::default() };
    }

    /// Says whether the seller's offers may have changed. A seller that has been deleted has no status.
    pub fn note_seller(&mut self, seller: &SellerId, status: Option<SellerStatus>) -> bool {
        let has_changed = if status == Some(SellerStatus::Inactive) {
            self.rules.is_some() && self.0.inactive_sellers.insert(seller.clone())
        } else {
            self.0.inactive_sellers.remove(seller)
        };
        self.0.edition += u64::from(has_changed);
        has_changed
    }
}
