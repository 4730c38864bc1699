//! Records too large for a transaction, which are stored as texts.
//!
//! Such a text is written before its transaction, which may fail, and its item is later replaced or expires unseen. So
//! nobody counts its uses. A note beside it names its item instead, and the janitor looks whether that still refers to it.

use std::collections::BTreeSet;

use crawler_domain::{DataHash, Time};

use crate::{
    Action, BodyKind, Condition, FORMAT_VERSION, Item, Key, Order, Query, Revision, Source, StoreError, Table,
    TableError, layout, texts::Texts,
};

/// A hundred records of this size fit in a transaction's 4 MB.
const MAX_INLINE_BYTES: usize = 32 * 1024;
const NOTES_AT_ONCE: usize = 25;

pub(crate) struct Spills<'a>(pub(crate) &'a dyn Table);

impl Spills<'_> {
    pub(crate) async fn spill_if_large(&self, item: &mut Item) -> Result<(), StoreError> {
        let Some(data) = item.text(BodyKind::Data).filter(|data| data.len() > MAX_INLINE_BYTES) else { return Ok(()) };
        let hash = DataHash::of(data.as_bytes());
        // First, so that a janitor that is about to delete the same text fails. A commit knows no time: the janitor dates it.
        let note = Item {
            key: layout::spill_note(hash),
            format: Some(FORMAT_VERSION),
            body: Some((BodyKind::Data, format!("{}\n{}", item.key.partition, item.key.sort))),
            ..Item::default()
        };
        self.0.write(&[Action::Put(dated(note, Time::UNIX_EPOCH), Condition::None)]).await?;
        Texts(self.0).write(hash, data).await?;
        item.body = Some((BodyKind::Spilled, hash.to_string()));
        Ok(())
    }

    pub(crate) async fn unspill(&self, item: &mut Item) -> Result<(), StoreError> {
        if let Some(hash) = spilled_hash(item) {
            let data = Texts(self.0).get(BTreeSet::from([hash])).await?.into_values().next();
            item.body = data.map(|data| (BodyKind::Data, data));
        }
        Ok(())
    }

    /// Deletes some of the texts that were last seen in use by `since`, and no longer are. Says whether there may be more.
    pub(crate) async fn delete_unused(&self, since: Time, now: Time) -> Result<bool, StoreError> {
        let (from, to) = (layout::sortable(Time::UNIX_EPOCH), layout::sortable(since));
        let query = Query {
            source: Source::Index,
            partition: layout::SPILLS,
            from: &from,
            to: &to,
            order: Order::OldestFirst,
            after: None,
            limit: NOTES_AT_ONCE,
        };
        let listed = self.0.page(&query).await?.items;
        let mut settled = 0;
        for listed in &listed {
            // The index lags, and it may have been dated again since.
            let note = self.0.get(&listed.key).await?.filter(|note| note.index_key == listed.index_key);
            let Some(note) = note else { continue };
            let is_new = note.index_key.as_ref().is_some_and(|key| key.sort == from);
            let unchanged = Condition::Revision(note.revision);
            let actions = if is_new || self.is_in_use(&note).await? {
                vec![Action::Put(dated(note, now), unchanged)]
            } else {
                let chunks = Texts(self.0).deletions(&note.key.partition).await?;
                chunks.into_iter().chain([Action::Delete(note.key, unchanged)]).collect()
            };
            match self.0.write(&actions).await {
                Ok(()) => settled += 1,
                Err(TableError::ConditionFailed | TableError::Collided) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(settled == NOTES_AT_ONCE)
    }

    async fn is_in_use(&self, note: &Item) -> Result<bool, StoreError> {
        let owner = note.text(BodyKind::Data).and_then(|owner| owner.split_once('\n'));
        let (partition, sort) = owner.ok_or_else(|| StoreError::corrupt(&note.key, "it names no item"))?;
        let hash = self.0.get(&Key::new(partition, sort)).await?.as_ref().and_then(spilled_hash);
        Ok(hash.is_some_and(|hash| layout::spill_note(hash) == note.key))
    }
}

fn spilled_hash(item: &Item) -> Option<DataHash> {
    item.text(BodyKind::Spilled)?.parse().ok()
}

fn dated(note: Item, time: Time) -> Item {
    Item {
        index_key: Some(Key::new(layout::SPILLS, layout::sortable(time))),
        revision: Some(Revision::random()),
        ..note
    }
}
