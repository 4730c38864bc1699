//! How readings combine with what is stored. A value that cannot be read never replaces one that could.

use std::collections::BTreeMap;

use super::spelling::{SameAs, are_same_addresses};
use crate::{Listing, ListingReading, OptionReading, ProductOption, Reading};

#[derive(Default)]
pub(super) struct Merge {
    pub(super) unreadable_fields: Vec<String>,
    pub(super) is_stock_unread: bool,
    /// A value was read, but is not believed yet.
    pub(super) has_withheld: bool,
}

impl ListingReading {
    /// The fields on their own, and what could not be read.
    pub fn alone(&self) -> (Option<Listing>, Vec<String>) {
        let mut merge = Merge::default();
        (merge.listing(self, None), merge.unreadable_fields)
    }
}

impl Merge {
    pub(super) fn kept_a_stored_value(&self) -> bool {
        self.has_withheld || !self.unreadable_fields.is_empty()
    }

    pub(super) fn listing(&mut self, reading: &ListingReading, stored: Option<&Listing>) -> Option<Listing> {
        let name = self.required("name", &reading.name, stored.map(|old| &old.name));
        let price = self.required("price", &reading.price, stored.map(|old| &old.price));
        // A list price and a discount belong to their price: they are never kept beside a new one, nor taken without one.
        let at_same_price = stored.filter(|old| Some(old.price) == price);
        let mut listing = Listing {
            brand: self.optional("brand", &reading.brand, stored.map(|old| &old.brand)),
            url: self.optional("url", &reading.url, stored.map(|old| &old.url)),
            original_price: self.optional(
                "originalPrice",
                &reading.original_price,
                at_same_price.map(|old| &old.original_price),
            ),
            discount_rate: self.optional(
                "discountRate",
                &reading.discount_rate,
                at_same_price.map(|old| &old.discount_rate),
            ),
            name: name?,
            price: price?,
        };
        if let Some(old) = stored {
            if reading.price.value().is_none() {
                listing.set_prices(old.prices());
            }
            if are_same_addresses(old.url.as_slice(), listing.url.as_slice()) {
                listing.url.clone_from(&old.url);
            }
        }
        Some(listing)
    }

    /// A new option whose stock cannot be read is left out, unless that would pass off a product as having fewer
    /// options than any reading has shown.
    pub(super) fn options(
        &mut self,
        readings: &[OptionReading],
        stored: Option<&Vec<ProductOption>>,
    ) -> Option<Vec<ProductOption>> {
        let known: BTreeMap<_, _> = stored.into_iter().flatten().map(|option| (option.option_no, option)).collect();
        let mut merged = BTreeMap::new();
        let mut left_out = false;
        for reading in readings {
            let option_no = reading.option_no;
            let old = known.get(&option_no);
            let field = |name: &str| format!("options.{option_no}.{name}");
            let color = self.optional(&field("color"), &reading.color, old.map(|old| &old.color));
            let size = self.optional(&field("size"), &reading.size, old.map(|old| &old.size));
            let size_guide = self.optional(&field("sizeGuide"), &reading.size_guide, old.map(|old| &old.size_guide));
            self.is_stock_unread |= reading.stock.value().is_none();
            match self.required(&field("stock"), &reading.stock, old.map(|old| &old.stock)) {
                Some(stock) => {
                    merged.insert(option_no, ProductOption { option_no, color, size, size_guide, stock });
                }
                None => left_out = true,
            }
        }
        let would_mislead = left_out && (stored.is_none() || merged.is_empty());
        (!would_mislead).then(|| merged.into_values().collect())
    }

    pub(super) fn required<T: Clone + SameAs>(
        &mut self,
        field: &str,
        reading: &Reading<T>,
        stored: Option<&T>,
    ) -> Option<T> {
        match reading {
            Reading::Value(value) => {
                return Some(stored.filter(|stored| stored.same_as(value)).unwrap_or(value).clone());
            }
            Reading::Missing => self.unreadable_fields.push(format!("{field} is missing")),
            Reading::Unreadable(found) => self.unreadable_fields.push(format!("{field} cannot be read from {found}")),
        }
        stored.cloned()
    }

    /// A missing key is no news when nothing was stored for it.
    pub(super) fn optional<T: Clone + Default + SameAs>(
        &mut self,
        field: &str,
        reading: &Reading<T>,
        stored: Option<&T>,
    ) -> T {
        if *reading == Reading::Missing && stored.is_none_or(|stored| *stored == T::default()) {
            return T::default();
        }
        self.required(field, reading, stored).unwrap_or_default()
    }
}
