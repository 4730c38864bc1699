//! The three parts of a product as they are stored, and how a response replaces one.

use crate::{DataHash, Detail, Listing, ProductEvent, ProductOption, catalogue::reading::Merge};

/// Raise this when the parsers learn to read something new: stored hashes then no longer end a check.
const PARSER_VERSION: u32 = 1;

/// The fields from one endpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<T> {
    pub value: T,
    /// The MD5 of the raw JSON that the value came from. A removal clears it: the part must be read afresh.
    pub hash: Option<DataHash>,
    pub parser_version: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    pub listing: Option<Part<Listing>>,
    pub detail: Option<Part<Detail>>,
    pub options: Option<Part<Vec<ProductOption>>>,
}

impl Parts {
    pub fn is_complete(&self) -> bool {
        fn is_read<T>(part: &Option<Part<T>>) -> bool {
            part.as_ref().is_some_and(|part| part.hash.is_some())
        }
        is_read(&self.listing) && is_read(&self.detail) && is_read(&self.options)
    }

    /// Each part must be read afresh before the product is complete again.
    pub(super) fn clear_hashes(&mut self) {
        self.listing.iter_mut().for_each(|part| part.hash = None);
        self.detail.iter_mut().for_each(|part| part.hash = None);
        self.options.iter_mut().for_each(|part| part.hash = None);
    }
}

/// What a response led to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub event: Option<ProductEvent>,
    /// A stored part now comes from this response, so the response is worth archiving.
    pub stored: bool,
    /// Values that could not be read.
    pub unreadable_fields: Vec<String>,
    /// Evidence that contradicts the listing.
    pub conflict: Option<String>,
}

/// An equal hash ends the check. A different one is only a reason to compare the fields.
pub(super) fn merge_part<T: PartialEq>(
    part: &mut Option<Part<T>>,
    hash: DataHash,
    merged: impl FnOnce(&mut Merge, Option<&T>) -> Option<T>,
) -> Outcome {
    let current = part.as_ref().filter(|part| part.hash.is_some() && part.parser_version == PARSER_VERSION);
    if current.is_some_and(|part| part.hash == Some(hash)) {
        return Outcome::default();
    }
    let mut merge = Merge::default();
    let value = merged(&mut merge, part.as_ref().map(|part| &part.value));
    let news = value.filter(|value| current.is_none_or(|part| part.value != *value));
    let stored = news.is_some();
    if let Some(value) = news {
        *part = Some(Part { value, hash: Some(hash), parser_version: PARSER_VERSION });
    }
    Outcome { stored, unreadable_fields: merge.unreadable_fields, ..Outcome::default() }
}
