//! Finds an outbox's due entries.

use std::collections::BTreeSet;

use crawler_domain::{EventId, ItemNo};

use super::courier::Courier;
use crate::error::Result;

/// They are found through the index, which lags. So those that this turn has just made are remembered.
#[derive(Default)]
pub(super) struct DueEntries {
    just_made: BTreeSet<(ItemNo, EventId)>,
}

impl DueEntries {
    pub(super) fn remember(&mut self, entries: impl IntoIterator<Item = (ItemNo, EventId)>) {
        self.just_made.extend(entries);
    }

    pub(super) fn forget(&mut self, item: ItemNo, id: EventId) {
        self.just_made.remove(&(item, id));
    }

    /// Longest due first. An entry may have been dealt with since, so the caller reads it.
    pub(super) async fn first(&self, limit: usize, courier: &Courier<'_>) -> Result<Vec<(ItemNo, EventId)>> {
        let mut due = courier.context.store.outboxes().open(courier.outbox, courier.context.now(), limit).await?;
        let listed: BTreeSet<_> = due.iter().copied().collect();
        due.extend(self.just_made.difference(&listed).take(limit.saturating_sub(listed.len())));
        Ok(due)
    }
}
