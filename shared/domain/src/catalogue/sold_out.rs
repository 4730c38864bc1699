//! A product is sold out when its stock or its detail says so, and `soldOut` never turns false on the word of an older response.

use crate::{CatalogueEntry, Parts, Time};

/// Whether a product is sold out, and when the response that says so was asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct SoldOutState {
    is_sold_out: bool,
    as_of: Option<Time>,
}

impl SoldOutState {
    /// As receivers see it.
    pub(super) fn shown(entry: &CatalogueEntry, parts: &Parts) -> Self {
        match entry.kept_sold_out_at {
            Some(at) => Self { is_sold_out: true, as_of: Some(at) },
            None => Self::by_fields(entry, parts),
        }
    }

    /// The time of the response for which the product must stay sold out, although its fields now say otherwise.
    pub(super) fn kept_sold_out_at(self, entry: &CatalogueEntry, parts: &Parts) -> Option<Time> {
        let now = Self::by_fields(entry, parts);
        if now.is_sold_out {
            return None;
        }
        // A seller can mark a product as sold out and leave its sizes as they are.
        let detail = Self::by_detail(entry, parts);
        if detail.is_sold_out {
            return detail.as_of.max(self.as_of.filter(|_| self.is_sold_out));
        }
        self.as_of.filter(|_| self.is_sold_out && self.as_of > now.as_of)
    }

    /// It follows the options when there are any, else the detail.
    fn by_fields(entry: &CatalogueEntry, parts: &Parts) -> Self {
        match parts.options.as_ref().filter(|options| !options.value.is_empty()) {
            Some(options) => Self {
                is_sold_out: options.value.iter().all(|option| option.stock == 0),
                as_of: entry.options.checked_at,
            },
            None => Self::by_detail(entry, parts),
        }
    }

    fn by_detail(entry: &CatalogueEntry, parts: &Parts) -> Self {
        let is_sold_out = parts.detail.as_ref().is_some_and(|detail| detail.value.sold_out);
        Self { is_sold_out, as_of: entry.detail.checked_at }
    }
}
