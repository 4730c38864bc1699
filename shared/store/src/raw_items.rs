//! Strongly consistent reads of undecoded items.

use std::collections::BTreeSet;

use aws_sdk_dynamodb::{Client, types::KeysAndAttributes};

use crate::{
    StoreError,
    item::{Item, Key},
    retry::delays,
};

const MAX_BATCH_KEYS: usize = 100;
/// Batches in a row that may come back with every key unprocessed.
const MAX_EMPTY_BATCHES: usize = 8;

#[derive(Clone)]
pub(crate) struct RawItems {
    pub(crate) client: Client,
    pub(crate) table: String,
}

impl RawItems {
    pub(crate) async fn get_item(&self, key: Key) -> Result<Option<Item>, StoreError> {
        let get = self.client.get_item().table_name(&self.table).set_key(Some(key.into_item()));
        Ok(get.consistent_read(true).send().await?.item)
    }

    pub(crate) async fn batch_get(&self, keys: BTreeSet<Key>) -> Result<Vec<Item>, StoreError> {
        let mut unread: Vec<Item> = keys.into_iter().map(Key::into_item).collect();
        let mut items = Vec::with_capacity(unread.len());
        let mut pauses = delays(MAX_EMPTY_BATCHES);
        while !unread.is_empty() {
            let batch = unread.split_off(unread.len().saturating_sub(MAX_BATCH_KEYS));
            let asked = batch.len();
            let request = KeysAndAttributes::builder().set_keys(Some(batch)).consistent_read(true).build()?;
            let reply = self.client.batch_get_item().request_items(&self.table, request).send().await?;
            items.extend(reply.responses.unwrap_or_default().into_values().flatten());
            let unprocessed: Vec<_> =
                reply.unprocessed_keys.unwrap_or_default().into_values().flat_map(|left| left.keys).collect();
            if unprocessed.len() < asked {
                pauses = delays(MAX_EMPTY_BATCHES);
            }
            if !unprocessed.is_empty() {
                let stuck = || StoreError::Unavailable("a batch read keeps returning its keys unprocessed".to_owned());
                tokio::time::sleep(pauses.next().ok_or_else(stuck)?).await;
                unread.extend(unprocessed);
            }
        }
        Ok(items)
    }
}
