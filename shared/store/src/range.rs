//! Pages, and the ranges of keys that they are cut from.

use aws_sdk_dynamodb::types::AttributeValue;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use crawler_domain::Time;

use crate::{
    StoreError,
    item::{Item, text},
    layout::sortable,
};

const MAX_KEY_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct PageRequest {
    pub limit: usize,
    pub cursor: Option<String>,
}

impl PageRequest {
    pub fn first(limit: usize) -> Self {
        Self { limit, cursor: None }
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }

    /// The same place in the list, with other items.
    pub fn with_items<U>(&self, items: Vec<U>) -> Page<U> {
        Page { items, next: self.next.clone() }
    }
}

/// A range of one partition. Sort keys are ASCII, so `!` and `~` bound them all.
pub(crate) struct Range {
    pub(crate) indexed: bool,
    pub(crate) partition: String,
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) order: Order,
    pub(crate) skips_damage: bool,
    pub(crate) unexpired_at: Option<Time>,
}

impl Range {
    pub(crate) fn table(partition: impl ToString) -> Self {
        Self {
            indexed: false,
            partition: partition.to_string(),
            from: "!".into(),
            to: "~".into(),
            order: Order::OldestFirst,
            skips_damage: false,
            unexpired_at: None,
        }
    }

    /// The index lags, so what it lists is always read again from the table.
    pub(crate) fn index(partition: impl ToString) -> Self {
        Self { indexed: true, ..Self::table(partition) }
    }

    pub(crate) fn prefixed(self, prefix: &str) -> Self {
        self.starting_at(prefix).through(prefix)
    }

    pub(crate) fn starting_at(self, prefix: &str) -> Self {
        Self { from: prefix.to_owned(), ..self }
    }

    pub(crate) fn through(self, prefix: &str) -> Self {
        Self { to: format!("{prefix}~"), ..self }
    }

    /// For sort keys that begin with a time.
    pub(crate) fn between(self, from: Option<Time>, to: Option<Time>) -> Self {
        self.starting_at(&sortable(from.unwrap_or(Time::MIN_UTC))).through(&sortable(to.unwrap_or(Time::MAX_UTC)))
    }

    /// A record that cannot be decoded is left out, so that it does not hide the rest.
    pub(crate) fn skipping_damage(self) -> Self {
        Self { skips_damage: true, ..self }
    }

    /// For a range of the table. DynamoDB deletes what has expired within days, and in no order.
    pub(crate) fn unexpired_at(self, now: Time) -> Self {
        Self { unexpired_at: Some(now), ..self }
    }

    pub(crate) fn ordered(self, order: Order) -> Self {
        Self { order, ..self }
    }

    pub(crate) fn key_names(&self) -> &'static [&'static str] {
        if self.indexed { &["ipk", "isk", "pk", "sk"] } else { &["pk", "sk"] }
    }

    pub(crate) fn cursor_after(&self, item: &Item) -> String {
        let parts: Vec<_> = self.key_names().iter().map(|name| text(item, name).unwrap_or_default()).collect();
        BASE64_URL_SAFE_NO_PAD.encode(parts.join("\n"))
    }

    pub(crate) fn start_after(&self, cursor: &str) -> Result<Item, StoreError> {
        let decoded = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let parts: Vec<_> = decoded.as_deref().unwrap_or_default().split('\n').collect();
        let is_ours = parts.len() == self.key_names().len()
            && parts.iter().all(|part| (1..=MAX_KEY_BYTES).contains(&part.len()))
            && parts[0] == self.partition
            && (self.from.as_str()..=self.to.as_str()).contains(&parts[1]);
        let attributes =
            self.key_names().iter().zip(parts).map(|(&name, part)| (name.into(), AttributeValue::S(part.into())));
        if is_ours { Ok(attributes.collect()) } else { Err(StoreError::BadCursor) }
    }
}
