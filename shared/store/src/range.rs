//! Pages, and the ranges of keys that they are cut from.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use crawler_domain::Time;

use crate::{Key, Order, Position, Query, Source, StoreError, layout::sortable, table::MAX_SORT_BYTES};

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
    pub(crate) source: Source,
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
            source: Source::Table,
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
        Self { source: Source::Index, ..Self::table(partition) }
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

    pub(crate) fn query<'a>(&'a self, after: Option<&'a Position>, limit: usize) -> Query<'a> {
        let Self { source, partition, from, to, order, .. } = self;
        Query { source: *source, partition, from, to, order: *order, after, limit }
    }

    pub(crate) fn cursor_after(position: &Position) -> String {
        let keys = position.index_key.iter().chain([&position.key]);
        let parts: Vec<_> = keys.flat_map(|key| [key.partition.as_str(), &key.sort]).collect();
        BASE64_URL_SAFE_NO_PAD.encode(parts.join("\n"))
    }

    pub(crate) fn position_of(&self, cursor: &str) -> Result<Position, StoreError> {
        let decoded = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let parts: Vec<_> = decoded.as_deref().unwrap_or_default().split('\n').collect();
        let position = match (self.source, &parts[..]) {
            (Source::Table, [partition, sort]) => Position { key: Key::new(partition, sort), index_key: None },
            (Source::Index, [index_partition, index_sort, partition, sort]) => {
                Position { key: Key::new(partition, sort), index_key: Some(Key::new(index_partition, index_sort)) }
            }
            _ => return Err(StoreError::BadCursor),
        };
        let is_ours = parts.iter().all(|part| (1..=MAX_SORT_BYTES).contains(&part.len()))
            && parts[0] == self.partition
            && (self.from.as_str()..=self.to.as_str()).contains(&parts[1]);
        if is_ours { Ok(position) } else { Err(StoreError::BadCursor) }
    }
}
