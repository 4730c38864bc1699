//! The three parts of a product as they are stored, and how a response replaces one.

use serde::{Deserialize, Serialize};

use crate::{
    DataHash, Detail, Listing, PriceState, Prices, ProductEvent, ProductOption, StockRead, Won,
    catalogue::{detail::PARSER_VERSION, fault::Answer, merge::Merge},
    stored::is_default,
};

/// The fields from one endpoint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Part<T> {
    pub value: T,
    /// The MD5 of the raw JSON that the value came from. A removal clears it: the part must be read afresh.
    pub hash: Option<DataHash>,
    /// The value is not all that JSON's, so an equal hash does not end the check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_mixed: bool,
    pub parser_version: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parts {
    pub listing: Option<Part<Listing>>,
    pub detail: Option<Part<Detail>>,
    pub options: Option<Part<Vec<ProductOption>>>,
    pub price: PriceState,
}

impl Parts {
    pub fn is_complete(&self) -> bool {
        current(&self.listing).is_some() && current(&self.detail).is_some() && current(&self.options).is_some()
    }

    pub fn description(&self) -> Option<DataHash> {
        self.detail.as_ref()?.value.description
    }

    /// Each part must be read afresh before the product is complete again.
    pub(super) fn clear_hashes(&mut self) {
        self.listing.iter_mut().for_each(|part| part.hash = None);
        self.detail.iter_mut().for_each(|part| part.hash = None);
        self.options.iter_mut().for_each(|part| part.hash = None);
    }

    /// The listing's, which a removal leaves as they were.
    pub(super) fn stored_prices(&self) -> Option<Prices> {
        self.listing.as_ref().map(|part| part.value.prices())
    }

    /// What the listing last showed, held or not.
    pub(super) fn market_price(&self) -> Option<Won> {
        Some(self.price.held().map(|held| held.listing).or(self.stored_prices())?.price)
    }

    /// Stores prices that come from no single response.
    pub(super) fn set_prices(&mut self, prices: Prices, selling_price: Option<Won>) {
        if let Some(listing) = &mut self.listing {
            listing.value.set_prices(prices);
            listing.is_mixed = true;
        }
        if let Some(detail) = self.detail.as_mut().filter(|_| selling_price.is_some()) {
            detail.value.selling_price = selling_price;
            detail.is_mixed = true;
        }
    }
}

/// The part's value, unless it has not been read since the product was last removed.
pub(super) fn current<T>(part: &Option<Part<T>>) -> Option<&T> {
    part.as_ref().filter(|part| part.hash.is_some()).map(|part| &part.value)
}

/// What a response led to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub event: Option<ProductEvent>,
    /// A stored part now comes from this response, so the response is worth archiving.
    pub stored: bool,
    /// Values that could not be read.
    pub unreadable_fields: Vec<String>,
    /// Evidence that contradicts what is known.
    pub conflict: Option<String>,
    /// The response did not show the product's stock as it is now.
    pub is_unconfirmed: bool,
    /// The options have gained stock while the stored detail says sold out, so that should be read again at once.
    pub doubts_detail: bool,
}

impl Outcome {
    pub(super) fn quality(&self, stock: StockRead) -> Answer {
        Answer {
            stock: (!self.is_unconfirmed).then_some(stock),
            left_stale_value: self.is_unconfirmed || !self.unreadable_fields.is_empty(),
        }
    }
}

/// An equal hash ends the check. A different one is only a reason to compare the fields.
pub(super) fn merge_part<T: PartialEq>(
    part: &mut Option<Part<T>>,
    hash: DataHash,
    merged: impl FnOnce(&mut Merge, Option<&T>) -> Option<T>,
) -> Outcome {
    let is_exact = |part: &Part<T>| !part.is_mixed && part.parser_version == PARSER_VERSION;
    if part.as_ref().is_some_and(|part| part.hash == Some(hash) && is_exact(part)) {
        return Outcome::default();
    }
    let mut merge = Merge::default();
    let mut stored = false;
    if let Some(value) = merged(&mut merge, current(part)) {
        stored = current(part) != Some(&value);
        let is_mixed = merge.kept_a_stored_value();
        let is_better_record =
            part.as_ref().is_some_and(|part| part.parser_version != PARSER_VERSION || (part.is_mixed && !is_mixed));
        if stored || is_better_record {
            *part = Some(Part { value, hash: Some(hash), is_mixed, parser_version: PARSER_VERSION });
        }
    }
    Outcome {
        stored,
        is_unconfirmed: merge.is_stock_unread,
        unreadable_fields: merge.unreadable_fields,
        ..Outcome::default()
    }
}
