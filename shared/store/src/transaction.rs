use aws_sdk_dynamodb::types::AttributeValue;
use crawler_domain::{DataHash, ProductCounts, Run, RunId, SellerId, Tally, Time};

use crate::{
    Entity, FORMAT_VERSION, Revision, StoreError, Stored, StoredCounts,
    item::{Item, Key, expiry, number_value},
    layout,
};

/// DynamoDB's limit for one transaction.
pub const MAX_ACTIONS: usize = 100;

#[derive(Clone)]
pub(crate) enum Action {
    Put {
        item: Item,
        expected: Option<Revision>,
        history_from: Option<Time>,
    },
    /// With no condition of its own: another action of the transaction guards it.
    Overwrite {
        item: Item,
    },
    /// With no revision, another action guards it.
    Delete {
        key: Key,
        expected: Option<Revision>,
    },
    CountText {
        hash: DataHash,
        step: i64,
        dropped_at: Option<Time>,
    },
    Check {
        key: Key,
        expected: Option<Revision>,
    },
    Count {
        run: RunId,
        step: Tally,
    },
    CountProducts {
        seller: SellerId,
        step: ProductCounts,
    },
    SetProductCounts {
        seller: SellerId,
        counts: ProductCounts,
        steps: i64,
    },
    Settle {
        run: RunId,
        tally: Tally,
        expires_at: i64,
    },
}

/// Writes that happen together or not at all.
#[must_use]
pub struct Transaction {
    pub(crate) revision: Revision,
    pub(crate) actions: Vec<Action>,
    /// A value could not be encoded, so the commit must fail.
    pub(crate) encoding_error: Option<StoreError>,
}

impl Default for Transaction {
    fn default() -> Self {
        Self { revision: Revision::random(), actions: Vec::new(), encoding_error: None }
    }
}

impl Transaction {
    pub fn actions(&self) -> usize {
        self.actions.len()
    }

    /// A later put of the same item takes the place of an earlier one.
    pub fn put<T: Entity>(&mut self, stored: &Stored<T>) {
        if let Some(item) = self.item_of(&**stored) {
            let is_same = |other: &Item| ["pk", "sk"].into_iter().all(|name| other.get(name) == item.get(name));
            self.actions.retain(|action| !matches!(action, Action::Put { item: earlier, .. } if is_same(earlier)));
            self.actions.push(Action::Put { item, expected: stored.revision, history_from: stored.history_from() });
        }
    }

    /// Deletes it, provided that it is still as it was read.
    pub fn delete<T: Entity>(&mut self, stored: &Stored<T>) {
        if stored.is_new() {
            self.check(stored);
        } else {
            self.actions.push(Action::Delete { key: stored.key(), expected: stored.revision });
        }
    }

    pub(crate) fn overwrite<T: Entity>(&mut self, value: &T) {
        if let Some(item) = self.item_of(value) {
            self.actions.push(Action::Overwrite { item });
        }
    }

    /// Adds to the number of products that have a description. Steps for one text are summed.
    pub(crate) fn count_text(&mut self, hash: DataHash, step: i64, dropped_at: Option<Time>) {
        for action in &mut self.actions {
            if let Action::CountText { hash: counted, step: sum, dropped_at: latest } = action
                && *counted == hash
            {
                *sum += step;
                *latest = dropped_at.max(*latest);
                return;
            }
        }
        self.actions.push(Action::CountText { hash, step, dropped_at });
    }

    pub fn insert<T: Entity>(&mut self, value: T) {
        self.put(&Stored::new(value));
    }

    /// Commits only if `stored` is still as it was read.
    pub fn check<T: Entity>(&mut self, stored: &Stored<T>) {
        self.actions.push(Action::Check { key: stored.key(), expected: stored.revision });
    }

    /// Writes a new run with its tally. The relay looks after the run until [`Self::settle_run`].
    pub fn open_run(&mut self, run: &Run, tasks: i64) {
        self.insert(run.clone());
        let mut item = self.envelope(layout::tally(run.id), Some(layout::unsettled(run)));
        item.extend(
            counters(&Tally { total: tasks, ..Tally::default() })
                .map(|(name, count)| (name.into(), number_value(count))),
        );
        self.actions.push(Action::Put { item, expected: None, history_from: None });
    }

    /// Adds to a run's tally. It is exact because it commits only along with a conditional write.
    pub fn count(&mut self, run: RunId, step: Tally) {
        if step != Tally::default() {
            self.actions.push(Action::Count { run, step });
        }
    }

    /// Adds to a seller's product counts. A transaction may touch an item only once, so steps are summed.
    pub(crate) fn count_products(&mut self, seller: &SellerId, step: ProductCounts) {
        if step == ProductCounts::default() {
            return;
        }
        for action in &mut self.actions {
            if let Action::CountProducts { seller: counted, step: sum } = action
                && counted == seller
            {
                *sum = *sum + step;
                return;
            }
        }
        self.actions.push(Action::CountProducts { seller: seller.clone(), step });
    }

    /// Replaces a seller's product counts, provided that nothing has been added to them since `read`.
    pub fn set_product_counts(&mut self, seller: &SellerId, counts: ProductCounts, read: StoredCounts) {
        self.actions.push(Action::SetProductCounts { seller: seller.clone(), counts, steps: read.steps });
    }

    /// Takes a run off the relay's list, provided that no task has been added or retried since `tally` was read.
    pub fn settle_run(&mut self, run: &Run, tally: Tally) {
        let expires_at = run.expires_at().unwrap_or(run.started_at).timestamp();
        self.actions.push(Action::Settle { run: run.id, tally, expires_at });
    }

    fn item_of<T: Entity>(&mut self, value: &T) -> Option<Item> {
        let data =
            value.encode().map_err(|cause| self.encoding_error = Some(StoreError::corrupt(value.key(), cause))).ok()?;
        let mut item = self.envelope(value.key(), value.index_key());
        item.insert("data".into(), AttributeValue::S(data));
        item.extend(value.expires_at().map(expiry));
        Some(item)
    }

    pub(crate) fn envelope(&self, key: Key, index_key: Option<Key>) -> Item {
        let mut item = key.into_item();
        item.insert("rev".into(), self.revision.value());
        item.insert("format".into(), number_value(FORMAT_VERSION));
        if let Some(Key { partition, sort }) = index_key {
            item.insert("ipk".into(), AttributeValue::S(partition));
            item.insert("isk".into(), AttributeValue::S(sort));
        }
        item
    }
}

/// The tally item's attributes.
pub(crate) fn counters(tally: &Tally) -> [(&'static str, i64); 8] {
    let Tally { total, completed, failed, cancelled, unconfirmed, requests, warnings, unreadable } = *tally;
    [
        ("tasks", total),
        ("ended", completed),
        ("failures", failed),
        ("cancellations", cancelled),
        ("unconfirmed", unconfirmed),
        ("requests", requests),
        ("warnings", warnings),
        ("unreadable", unreadable),
    ]
}
