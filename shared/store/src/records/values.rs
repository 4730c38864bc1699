//! The stored forms of single values.

use std::str::FromStr;

use crawler_domain::{InvalidValue, ItemNo, Time};
use serde::{Deserialize, Serialize};

/// A time, stored as microseconds since 1970.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Micros(#[serde(with = "chrono::serde::ts_microseconds")] pub(super) Time);

pub(super) fn time_of(micros: Option<Micros>) -> Option<Time> {
    micros.map(|micros| micros.0)
}

pub(super) fn text_of(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

pub(super) fn parse_optional<T: FromStr<Err = InvalidValue>>(text: Option<String>) -> Result<Option<T>, InvalidValue> {
    text.as_deref().map(str::parse).transpose()
}

pub(super) fn item_numbers(items: &[ItemNo]) -> Vec<u64> {
    items.iter().map(|item| item.get()).collect()
}

pub(super) fn parse_items(numbers: Vec<u64>) -> Result<Vec<ItemNo>, InvalidValue> {
    numbers.into_iter().map(ItemNo::new).collect()
}
