//! How many products have each description, so that one that none has had for long can be deleted.

use crawler_domain::{DataHash, Time};

use crate::{
    Action, Condition, Item, Key, StoreError, Transaction, commit::commit, layout, pager::Pager, range::Range,
    records_by_key::RecordsByKey, texts::Texts,
};

const TEXTS_AT_ONCE: usize = 25;

pub(crate) struct TextUses<'a>(pub(crate) &'a RecordsByKey);

impl TextUses<'_> {
    pub(crate) async fn put(&self, content: &str, now: Time) -> Result<(), StoreError> {
        let hash = DataHash::of(content.as_bytes());
        match self.0.table.get(&layout::text_uses(hash)).await?.as_ref().map(uses) {
            Some(1..) => return Ok(()),
            // It was dropped, perhaps long ago, and must not be deleted before the product that now wants it commits.
            Some(_) => {
                let mut transaction = Transaction::default();
                transaction.count_text(hash, 0, Some(now));
                commit(self.0, transaction).await?;
            }
            None => {}
        }
        Texts(&*self.0.table).write(hash, content).await
    }

    pub(crate) async fn delete_unused_since(&self, time: Time) -> Result<bool, StoreError> {
        let range = Range::index(layout::DROPPED_TEXTS).through(&layout::sortable(time));
        let dropped = Pager(self.0).index_keys(&range, TEXTS_AT_ONCE).await?;
        for (key, dropped_at) in &dropped {
            let item = self.0.table.get(key).await?;
            // The index lags, and it may have been dropped again since.
            let Some(item) = item.filter(|item| item.index_key.as_ref().is_some_and(|key| key.sort == *dropped_at))
            else {
                continue;
            };
            match commit(self.0, self.settle(key, &item).await?).await {
                Ok(_) | Err(StoreError::Conflict) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(dropped.len() == TEXTS_AT_ONCE)
    }

    /// Deletes the text, or takes it off the list if some product still has it.
    async fn settle(&self, key: &Key, item: &Item) -> Result<Transaction, StoreError> {
        let mut transaction = Transaction::default();
        let unchanged = Condition::Revision(item.revision);
        if uses(item) > 0 {
            let unlisted = Item { numbers: item.numbers.clone(), ..transaction.envelope(key.clone(), None) };
            transaction.push(Action::Put(unlisted, unchanged));
        } else {
            transaction.push(Action::Delete(key.clone(), unchanged));
            Texts(&*self.0.table)
                .deletions(&key.partition)
                .await?
                .into_iter()
                .for_each(|chunk| transaction.push(chunk));
        }
        Ok(transaction)
    }
}

fn uses(item: &Item) -> i64 {
    item.number("uses")
}
