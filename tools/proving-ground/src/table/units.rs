//! Capacity units by DynamoDB's rules, indexes included.

use crawler_store::{Action, Item, Source};

const WRITE_UNIT_BYTES: usize = 1024;
const READ_UNIT_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Units {
    pub read: f64,
    pub write: f64,
}

impl Units {
    /// An item that is not there costs a unit too.
    pub(super) fn note_gets(&mut self, asked: usize, found: &[Item]) {
        let of_found: f64 = found.iter().map(|item| units(item.size(), READ_UNIT_BYTES)).sum();
        self.read += of_found + (asked - found.len()) as f64;
    }

    /// The index is read with eventual consistency, at half the price.
    pub(super) fn note_page(&mut self, items: &[Item], source: Source) {
        let price = if source == Source::Index { 0.5 } else { 1.0 };
        self.read += price * units(items.iter().map(Item::size).sum(), READ_UNIT_BYTES);
    }

    /// Each item costs by the larger of its sizes, doubled in a transaction, even if that fails. Each index entry that
    /// goes or comes costs one more.
    pub(super) fn note_write(&mut self, actions: &[Action], before: &[Item], after: &[Item]) {
        let price = if matches!(actions, [Action::Put(..)]) { 1.0 } else { 2.0 };
        for action in actions {
            let versions = [before, after].map(|items| items.iter().find(|item| item.key == *action.key()));
            let size = versions.iter().flatten().map(|item| item.size()).max().unwrap_or(0);
            let [old, new] = versions.map(|item| item.and_then(|item| item.index_key.as_ref()));
            let in_index = if old == new { 0 } else { old.iter().chain(&new).count() };
            self.write += price * units(size, WRITE_UNIT_BYTES) + in_index as f64;
        }
    }
}

fn units(bytes: usize, unit_bytes: usize) -> f64 {
    bytes.div_ceil(unit_bytes).max(1) as f64
}
