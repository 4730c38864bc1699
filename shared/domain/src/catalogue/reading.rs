//! What a response said, field by field, and how it combines with what is stored.

use std::collections::BTreeMap;

use crate::{Category, DataHash, Detail, Listing, ProductOption, Shipping, Won};

/// One field of a response. Whatever is not a `Value` leaves the stored value alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading<T> {
    Value(T),
    /// The response has no such key, which may mean that it was renamed.
    Missing,
    /// It holds something else, quoted here.
    Unreadable(String),
}

impl<T> Reading<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reading<U> {
        match self {
            Self::Value(value) => Reading::Value(convert(value)),
            Self::Missing => Reading::Missing,
            Self::Unreadable(found) => Reading::Unreadable(found),
        }
    }
}

/// Combines readings with stored values, and notes each one that it could not use.
#[derive(Default)]
pub(crate) struct Merge {
    pub(crate) unreadable_fields: Vec<String>,
}

impl Merge {
    fn required<T: Clone>(&mut self, field: &str, reading: &Reading<T>, stored: Option<&T>) -> Option<T> {
        match reading {
            Reading::Value(value) => return Some(value.clone()),
            Reading::Missing => self.unreadable_fields.push(format!("{field} is missing")),
            Reading::Unreadable(found) => self.unreadable_fields.push(format!("{field} cannot be read from {found}")),
        }
        stored.cloned()
    }

    /// A missing key is no news when nothing was stored for it.
    fn optional<T: Clone + Default + PartialEq>(&mut self, field: &str, reading: &Reading<T>, stored: Option<&T>) -> T {
        if *reading == Reading::Missing && stored.is_none_or(|stored| *stored == T::default()) {
            return T::default();
        }
        self.required(field, reading, stored).unwrap_or_default()
    }

    pub(crate) fn listing(&mut self, reading: &ListingReading, stored: Option<&Listing>) -> Option<Listing> {
        let name = self.required("name", &reading.name, stored.map(|old| &old.name));
        let price = self.required("price", &reading.price, stored.map(|old| &old.price));
        Some(Listing {
            brand: self.optional("brand", &reading.brand, stored.map(|old| &old.brand)),
            url: self.optional("url", &reading.url, stored.map(|old| &old.url)),
            original_price: self.optional(
                "originalPrice",
                &reading.original_price,
                stored.map(|old| &old.original_price),
            ),
            discount_rate: self.optional("discountRate", &reading.discount_rate, stored.map(|old| &old.discount_rate)),
            name: name?,
            price: price?,
        })
    }

    pub(crate) fn detail(&mut self, reading: &DetailReading, stored: Option<&Detail>) -> Option<Detail> {
        let description = reading.description.clone().map(|text| text.map(|text| DataHash::of(text.as_bytes())));
        Some(Detail {
            categories: self.optional("categories", &reading.categories, stored.map(|old| &old.categories)),
            images: self.optional("images", &reading.images, stored.map(|old| &old.images)),
            description: self.optional("description", &description, stored.map(|old| &old.description)),
            origin: self.optional("origin", &reading.origin, stored.map(|old| &old.origin)),
            condition: self.optional("condition", &reading.condition, stored.map(|old| &old.condition)),
            shipping: Shipping {
                kind: self.optional("shipping.type", &reading.shipping_type, stored.map(|old| &old.shipping.kind)),
                fee: self.optional("shipping.fee", &reading.shipping_fee, stored.map(|old| &old.shipping.fee)),
            },
            sold_out: self.required("soldOut", &reading.sold_out, stored.map(|old| &old.sold_out))?,
        })
    }

    /// A new option whose stock cannot be read is left out, unless that would pass off a product as having fewer
    /// options than any reading has shown.
    pub(crate) fn options(
        &mut self,
        readings: &[OptionReading],
        stored: Option<&Vec<ProductOption>>,
    ) -> Option<Vec<ProductOption>> {
        let known: BTreeMap<_, _> = stored.into_iter().flatten().map(|option| (option.option_no, option)).collect();
        let mut merged = BTreeMap::new();
        let mut left_out = false;
        for reading in readings {
            let (option_no, old) = (reading.option_no, known.get(&reading.option_no));
            let field = |name: &str| format!("options.{option_no}.{name}");
            let color = self.optional(&field("color"), &reading.color, old.map(|old| &old.color));
            let size = self.optional(&field("size"), &reading.size, old.map(|old| &old.size));
            match self.required(&field("stock"), &reading.stock, old.map(|old| &old.stock)) {
                Some(stock) => drop(merged.insert(option_no, ProductOption { option_no, color, size, stock })),
                None => left_out = true,
            }
        }
        let would_mislead = left_out && (stored.is_none() || merged.is_empty());
        (!would_mislead).then(|| merged.into_values().collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListingReading {
    pub name: Reading<String>,
    pub brand: Reading<Option<String>>,
    pub url: Reading<Option<String>>,
    pub price: Reading<Won>,
    pub original_price: Reading<Option<Won>>,
    pub discount_rate: Reading<Option<u8>>,
}

impl ListingReading {
    /// The fields on their own, and what could not be read.
    pub fn alone(&self) -> (Option<Listing>, Vec<String>) {
        let mut merge = Merge::default();
        (merge.listing(self, None), merge.unreadable_fields)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DetailReading {
    /// The seller that the marketplace says owns the product.
    pub seller: String,
    pub categories: Reading<Vec<Category>>,
    pub images: Reading<Vec<String>>,
    pub description: Reading<Option<String>>,
    pub origin: Reading<Option<String>>,
    pub condition: Reading<Option<String>>,
    pub shipping_type: Reading<Option<String>>,
    pub shipping_fee: Reading<Option<u64>>,
    pub sold_out: Reading<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionReading {
    pub option_no: u64,
    pub color: Reading<Option<String>>,
    pub size: Reading<Option<String>>,
    pub stock: Reading<u32>,
}
