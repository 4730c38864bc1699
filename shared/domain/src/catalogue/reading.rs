//! What a response said, field by field.

use crate::Won;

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
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Missing | Self::Unreadable(_) => None,
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reading<U> {
        match self {
            Self::Value(value) => Reading::Value(convert(value)),
            Self::Missing => Reading::Missing,
            Self::Unreadable(found) => Reading::Unreadable(found),
        }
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionReading {
    pub option_no: u64,
    pub color: Reading<Option<String>>,
    pub size: Reading<Option<String>>,
    pub size_guide: Reading<Option<String>>,
    pub stock: Reading<u32>,
}
