//! What the table holds, as DynamoDB would bill it.

use std::collections::BTreeMap;

use crawler_domain::Time;
use serde_json::Value;

/// DynamoDB adds this to each item, and to each entry of an index.
const OVERHEAD_BYTES: usize = 100;

struct Row {
    bytes: usize,
    first_written_at: Time,
    expires_at: Option<i64>,
}

/// The items that have been put since it was started.
#[derive(Default)]
pub(crate) struct Ledger(BTreeMap<(String, String), Row>);

impl Ledger {
    pub(crate) fn note_write(&mut self, request: &Value, now: Time) {
        let in_transaction = request["TransactItems"].as_array().into_iter().flatten().map(|action| &action["Put"]);
        for item in in_transaction.chain([request]).filter_map(|put| put["Item"].as_object()) {
            let text = |name: &str| item.get(name).and_then(|value| value["S"].as_str().or(value["N"].as_str()));
            let size_of = |name: &str| name.len() + text(name).map_or(0, str::len);
            let in_index = text("ipk")
                .map_or(0, |_| OVERHEAD_BYTES + ["pk", "sk", "ipk", "isk"].map(size_of).iter().sum::<usize>());
            let bytes = OVERHEAD_BYTES + in_index + item.keys().map(|name| size_of(name)).sum::<usize>();
            let key = (text("pk").unwrap_or_default().to_owned(), text("sk").unwrap_or_default().to_owned());
            let first_written_at = self.0.get(&key).map_or(now, |row| row.first_written_at);
            self.0
                .insert(key, Row { bytes, first_written_at, expires_at: text("ttl").and_then(|ttl| ttl.parse().ok()) });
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
