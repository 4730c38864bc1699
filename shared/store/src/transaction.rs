//! A transaction is built from records, and only then turned into the table's actions.

use chrono::TimeDelta;
use crawler_domain::{DataHash, ProductCounts, Run, RunId, SellerId, Tally, Time};

use crate::{
    Action, BodyKind, Condition, Entity, FORMAT_VERSION, Item, Key, Revision, StoreError, Stored, StoredCounts,
    StoredTally, layout,
};

/// Writes that happen together or not at all.
#[must_use]
pub struct Transaction {
    pub(crate) revision: Revision,
    /// Each with the time from which its item is kept as long as the history is, if it is.
    actions: Vec<(Action, Option<Time>)>,
    /// A value could not be encoded, so the commit must fail.
    encoding_error: Option<StoreError>,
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
            self.actions.retain(|(action, _)| !matches!(action, Action::Put(earlier, _) if earlier.key == item.key));
            self.actions.push((Action::Put(item, Condition::Revision(stored.revision)), stored.history_from()));
        }
    }

    pub fn insert<T: Entity>(&mut self, value: T) {
        self.put(&Stored::new(value));
    }

    /// With no condition of its own: another action of the transaction guards it.
    pub(crate) fn overwrite<T: Entity>(&mut self, value: &T) {
        if let Some(item) = self.item_of(value) {
            self.push(Action::Put(item, Condition::None));
        }
    }

    /// Deletes it, provided that it is still as it was read.
    pub fn delete<T: Entity>(&mut self, stored: &Stored<T>) {
        self.push(Action::Delete(stored.key(), Condition::Revision(stored.revision)));
    }

    /// Commits only if `stored` is still as it was read.
    pub fn check<T: Entity>(&mut self, stored: &Stored<T>) {
        self.push(Action::Check(stored.key(), stored.revision));
    }

    /// Writes a new run with its tally. The relay looks after the run until [`Self::settle_run`].
    pub fn open_run(&mut self, run: &Run, tasks: i64) {
        self.insert(run.clone());
        let tally = self.envelope(layout::tally(run.id), Some(layout::unsettled(run)));
        self.put_numbers(tally, counters(&Tally { total: tasks, ..Tally::default() }), None);
    }

    /// Adds to a run's tally. It is exact because it commits only along with a conditional write.
    pub fn count(&mut self, run: RunId, step: Tally) {
        if step != Tally::default() {
            self.add(layout::tally(run), counters(&step).into_iter().filter(|&(_, count)| count != 0), None);
        }
    }

    /// Takes a run off the relay's list, provided that nothing has been added to its tally since that was read.
    pub fn settle_run(&mut self, run: &Run, tally: StoredTally) {
        let expires_at = Some(run.expires_at().unwrap_or(run.started_at).timestamp());
        let item = Item { expires_at, ..self.envelope(layout::tally(run.id), None) };
        self.put_numbers(item, counters(&tally), tally.revision);
    }

    /// Adds to the number of products that have a description.
    pub(crate) fn count_text(&mut self, hash: DataHash, step: i64, dropped_at: Option<Time>) {
        let index_key = dropped_at.map(|time| Key::new(layout::DROPPED_TEXTS, layout::sortable(time)));
        self.add(layout::text_uses(hash), [("uses", step)], index_key);
    }

    pub(crate) fn count_products(&mut self, seller: &SellerId, step: ProductCounts) {
        if step != ProductCounts::default() {
            self.add(layout::product_counts(seller), [("announced", step.announced), ("unread", step.unread)], None);
        }
    }

    /// Replaces a seller's product counts, provided that nothing has been added to them since `read`.
    pub fn set_product_counts(&mut self, seller: &SellerId, counts: ProductCounts, read: StoredCounts) {
        let numbers = [("announced", counts.announced), ("unread", counts.unread), ("is_exact", 1)];
        self.put_numbers(self.envelope(layout::product_counts(seller), None), numbers, read.revision);
    }

    pub(crate) fn push(&mut self, action: Action) {
        self.actions.push((action, None));
    }

    pub(crate) fn envelope(&self, key: Key, index_key: Option<Key>) -> Item {
        Item { key, index_key, revision: Some(self.revision), format: Some(FORMAT_VERSION), ..Item::default() }
    }

    pub(crate) fn into_actions(self, history: TimeDelta) -> Result<Vec<Action>, StoreError> {
        let with_expiry = |(mut action, history_from): (Action, Option<Time>)| {
            if let (Action::Put(item, _), Some(from)) = (&mut action, history_from) {
                item.expires_at = item.expires_at.max(Some((from + history).timestamp()));
            }
            action
        };
        self.encoding_error.map_or_else(|| Ok(self.actions.into_iter().map(with_expiry).collect()), Err)
    }

    /// A transaction may touch an item only once, so the steps for one item are summed.
    fn add(&mut self, key: Key, new_steps: impl IntoIterator<Item = (&'static str, i64)>, new_index_key: Option<Key>) {
        let earlier =
            self.actions.iter_mut().find(|(action, _)| matches!(action, Action::Add { key: own, .. } if *own == key));
        let Some((Action::Add { steps, index_key, .. }, _)) = earlier else {
            let steps = new_steps.into_iter().collect();
            return self.push(Action::Add { key, steps, revision: self.revision, index_key: new_index_key });
        };
        for (name, step) in new_steps {
            match steps.iter_mut().find(|(own, _)| *own == name) {
                Some((_, sum)) => *sum += step,
                None => steps.push((name, step)),
            }
        }
        *index_key = new_index_key.max(index_key.take());
    }

    fn put_numbers(
        &mut self,
        item: Item,
        numbers: impl IntoIterator<Item = (&'static str, i64)>,
        read: Option<Revision>,
    ) {
        let numbers = numbers.into_iter().map(|(name, number)| (name.to_owned(), number)).collect();
        self.push(Action::Put(Item { numbers, ..item }, Condition::Revision(read)));
    }

    fn item_of<T: Entity>(&mut self, value: &T) -> Option<Item> {
        let data = serde_json::to_string(value)
            .map_err(|cause| self.encoding_error = Some(StoreError::corrupt(value.key(), cause)))
            .ok()?;
        let expires_at = value.expires_at().map(|time| time.timestamp());
        Some(Item { expires_at, body: Some((BodyKind::Data, data)), ..self.envelope(value.key(), value.index_key()) })
    }
}

/// The tally item's attributes.
fn counters(tally: &Tally) -> [(&'static str, i64); 8] {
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
