//! What the table holds, as DynamoDB would bill it.

use std::collections::BTreeMap;

use crawler_domain::Time;
use crawler_store::{Item, Key};

/// DynamoDB adds this to each item, and to each entry of an index.
const OVERHEAD_BYTES: usize = 100;

struct Row {
    bytes: usize,
    first_written_at: Time,
    expires_at: Option<i64>,
}

/// The items that have been put since it was started.
#[derive(Default)]
pub(crate) struct Ledger(BTreeMap<Key, Row>);

impl Ledger {
    pub(super) fn note_write(&mut self, items: &[Item], now: Time) {
        for item in items {
            let in_index = item.index_key.as_ref().map_or(0, |_| OVERHEAD_BYTES + item.size_of_keys());
            let first_written_at = self.0.get(&item.key).map_or(now, |row| row.first_written_at);
            let row =
                Row { bytes: OVERHEAD_BYTES + item.size() + in_index, first_written_at, expires_at: item.expires_at };
            self.0.insert(item.key.clone(), row);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.values().map(|row| row.bytes).sum()
    }

    /// The size at which it would settle, if items kept coming as they have between `since` and `now`.
    pub(crate) fn settled_bytes(&self, since: Time, now: Time) -> f64 {
        let copies = |row: &Row| match row.expires_at {
            None => 1.0,
            Some(_) if row.first_written_at < since => 0.0,
            Some(expiry) => (expiry - row.first_written_at.timestamp()) as f64 / (now - since).as_seconds_f64(),
        };
        self.0.values().map(|row| row.bytes as f64 * copies(row)).sum()
    }
}
