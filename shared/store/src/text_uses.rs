//! How many products have each description, so that one that none has had for long can be deleted.

use crawler_domain::{DataHash, Time};

use crate::{
    Revision, StoreError, Transaction,
    commit::Committer,
    item::{Item, Key, number, number_value, text},
    layout,
    pager::Pager,
    range::Range,
    table::Table,
    texts::Texts,
    transaction::Action,
};

const TEXTS_AT_ONCE: usize = 25;

pub(crate) struct TextUses<'a>(pub(crate) &'a Table);

impl TextUses<'_> {
    pub(crate) async fn put(&self, content: &str, now: Time) -> Result<(), StoreError> {
        let hash = DataHash::of(content.as_bytes());
        match self.0.items.get_item(layout::text_uses(hash)).await?.as_ref().map(uses) {
            Some(1..) => Ok(()),
            // It was dropped, perhaps long ago, and must not be deleted before the product that now wants it commits.
            Some(_) => {
                let mut transaction = Transaction::default();
                transaction.count_text(hash, 0, Some(now));
                Committer(self.0).commit(transaction).await?;
                Texts(&self.0.items).put(content).await.map(drop)
            }
            None => Texts(&self.0.items).write(hash, content).await,
        }
    }

    pub(crate) async fn delete_unused_since(&self, time: Time) -> Result<bool, StoreError> {
        let range = Range::index(layout::DROPPED_TEXTS).through(&layout::sortable(time));
        let dropped = Pager(self.0).index_keys(&range, TEXTS_AT_ONCE).await?;
        for (key, dropped_at) in &dropped {
            let item = self.0.items.get_item(key.clone()).await?;
            // The index lags, and it may have been dropped again since.
            let Some(item) = item.filter(|item| text(item, "isk") == Some(dropped_at)) else { continue };
            match Committer(self.0).commit(self.settle(key, &item).await?).await {
                Ok(_) | Err(StoreError::Conflict) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(dropped.len() == TEXTS_AT_ONCE)
    }

    /// Deletes the text, or takes it off the list if some product still has it.
    async fn settle(&self, key: &Key, item: &Item) -> Result<Transaction, StoreError> {
        let mut transaction = Transaction::default();
        let expected = Revision::of_item(item);
        if uses(item) > 0 {
            let mut unlisted = transaction.envelope(key.clone(), None);
            unlisted.insert("uses".into(), number_value(uses(item)));
            transaction.actions.push(Action::Put { item: unlisted, expected, history_from: None });
            return Ok(transaction);
        }
        let chunk = |place: usize| Key::new(&key.partition, place);
        let chunks = self.0.items.get_item(chunk(0)).await?.and_then(|first| number(&first, "chunks")).unwrap_or(0);
        transaction.actions.push(Action::Delete { key: key.clone(), expected });
        transaction.actions.extend((0..chunks).map(|place| Action::Delete { key: chunk(place), expected: None }));
        Ok(transaction)
    }
}

fn uses(item: &Item) -> i64 {
    number(item, "uses").unwrap_or(0)
}
