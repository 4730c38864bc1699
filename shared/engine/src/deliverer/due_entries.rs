//! Finds an outbox's due entries. The index lags, so those that this tick has just made are remembered.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{EventId, ItemNo, OutboxId};
use parking_lot::Mutex;

use crate::{Context, error::Result};

#[derive(Default)]
pub(crate) struct DueEntries {
    just_made: Mutex<BTreeMap<OutboxId, BTreeSet<(ItemNo, EventId)>>>,
}

impl DueEntries {
    pub(super) fn remember(&self, outbox: OutboxId, entries: Vec<(ItemNo, EventId)>) {
        self.just_made.lock().entry(outbox).or_default().extend(entries);
    }

    pub(super) fn forget(&self, outbox: OutboxId, entry: (ItemNo, EventId)) {
        self.just_made.lock().entry(outbox).or_default().remove(&entry);
    }

    /// Longest due first. An entry may have been dealt with since, so the caller reads it.
    pub(super) async fn first(
        &self,
        context: &Context,
        outbox: OutboxId,
        limit: usize,
    ) -> Result<Vec<(ItemNo, EventId)>> {
        let mut due = context.store.outboxes().open(outbox, context.now(), limit).await?;
        let listed: BTreeSet<_> = due.iter().copied().collect();
        if let Some(just_made) = self.just_made.lock().get(&outbox) {
            due.extend(just_made.difference(&listed).take(limit.saturating_sub(listed.len())));
        }
        Ok(due)
    }
}
