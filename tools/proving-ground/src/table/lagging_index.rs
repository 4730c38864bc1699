//! An index that hears of each write late, as DynamoDB's does.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    time::Duration,
};

use crawler_store::{Action, Item, ItemPage, Key, Order, Position, Query, Source};
use tokio::time::Instant;

#[derive(Default)]
pub(super) struct LaggingIndex {
    /// Each item's new index key, and when it was written.
    pending: VecDeque<(Instant, Key, Option<Key>)>,
    index_keys: HashMap<Key, Key>,
    /// Index key, then table key.
    entries: BTreeSet<(Key, Key)>,
}

impl LaggingIndex {
    pub(super) fn note_write(&mut self, actions: &[Action]) {
        for action in actions {
            let index_key = match action {
                Action::Put(item, _) => item.index_key.clone(),
                Action::Delete(..) => None,
                Action::Add { index_key: Some(key), .. } => Some(key.clone()),
                Action::Add { index_key: None, .. } | Action::Check(..) => continue,
            };
            self.pending.push_back((Instant::now(), action.key().clone(), index_key));
        }
    }

    pub(super) fn page(&mut self, query: &Query<'_>, lag: Duration) -> ItemPage {
        self.catch_up(lag);
        let bound = |sort: &str, key: &str| (Key::new(query.partition, sort), Key::new(key, ""));
        let range = self.entries.range(bound(query.from, "")..=bound(query.to, "~"));
        let last = query.after.map(|after| (after.index_key.clone().unwrap_or_default(), after.key.clone()));
        let entries: Vec<_> = match query.order {
            Order::OldestFirst => range.filter(|&entry| Some(entry) > last.as_ref()).take(query.limit).collect(),
            Order::NewestFirst => {
                range.rev().filter(|&entry| last.as_ref().is_none_or(|last| entry < last)).take(query.limit).collect()
            }
        };
        let item = |(index_key, key): &(Key, Key)| Item {
            key: key.clone(),
            index_key: Some(index_key.clone()),
            ..Item::default()
        };
        let items: Vec<_> = entries.into_iter().map(item).collect();
        let next = items.last().filter(|_| items.len() == query.limit).map(|last| Position::of(last, Source::Index));
        ItemPage { items, next }
    }

    fn catch_up(&mut self, lag: Duration) {
        while let Some((_, key, index_key)) = self.pending.pop_front_if(|(at, ..)| at.elapsed() >= lag) {
            if let Some(old) = self.index_keys.remove(&key) {
                self.entries.remove(&(old, key.clone()));
            }
            if let Some(new) = index_key {
                self.entries.insert((new.clone(), key.clone()));
                self.index_keys.insert(key, new);
            }
        }
    }
}
