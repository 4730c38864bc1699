//! The stored forms of single values.

use std::{collections::BTreeSet, str::FromStr};

use crawler_domain::{InvalidValue, ItemNo, OutboxId, Time};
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

/// The default outbox has no text.
pub(super) fn outbox_text(outbox: OutboxId) -> Option<String> {
    match outbox {
        OutboxId::Default => None,
        OutboxId::Added(id) => Some(id.to_string()),
    }
}

pub(super) fn parse_outbox(text: Option<String>) -> Result<OutboxId, InvalidValue> {
    Ok(parse_optional(text)?.map_or(OutboxId::Default, OutboxId::Added))
}

pub(super) fn texts_of(values: &BTreeSet<impl ToString>) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}

pub(super) fn parse_all<T: FromStr<Err = InvalidValue> + Ord>(texts: &[String]) -> Result<BTreeSet<T>, InvalidValue> {
    texts.iter().map(|text| text.parse()).collect()
}
