//! Text of any length, stored once under its hash: descriptions, and records too large for a transaction.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::DataHash;

use crate::{Action, BodyKind, Condition, FORMAT_VERSION, Item, Key, MAX_ACTIONS, StoreError, Table, layout};

/// Under DynamoDB's 400 KB an item.
const CHUNK_BYTES: usize = 350 * 1024;

pub(crate) struct Texts<'a>(pub(crate) &'a dyn Table);

impl Texts<'_> {
    /// Call it before committing whatever refers to the hash. Writing a text again does no harm.
    pub(crate) async fn write(&self, hash: DataHash, content: &str) -> Result<(), StoreError> {
        let mut chunks = Vec::new();
        let mut rest = content;
        while chunks.is_empty() || !rest.is_empty() {
            let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
            chunks.push(chunk);
            rest = after;
        }
        // The first chunk goes last, so its presence proves that the others are there.
        for (place, &chunk) in chunks.iter().enumerate().rev() {
            let item = Item {
                key: layout::text_chunk(hash, place),
                format: Some(FORMAT_VERSION),
                body: Some((BodyKind::Text, chunk.to_owned())),
                numbers: [("chunks".to_owned(), chunks.len() as i64)].into(),
                ..Item::default()
            };
            self.0.write(&[Action::Put(item, Condition::None)]).await?;
        }
        Ok(())
    }

    pub(crate) async fn get(&self, hashes: BTreeSet<DataHash>) -> Result<BTreeMap<DataHash, String>, StoreError> {
        let mut chunks = self.chunks(hashes.iter().map(|&hash| layout::text_chunk(hash, 0)).collect()).await?;
        let mut texts = BTreeMap::new();
        for hash in hashes {
            let count = chunks.get(&layout::text_chunk(hash, 0)).map_or(1, |first| chunk_count(first).max(1));
            chunks.extend(self.chunks((1..count).map(|place| layout::text_chunk(hash, place)).collect()).await?);
            let mut whole = String::new();
            for key in (0..count).map(|place| layout::text_chunk(hash, place)) {
                let chunk = chunks.remove(&key).unwrap_or_default();
                whole += chunk.text(BodyKind::Text).ok_or_else(|| StoreError::corrupt(&key, "it is missing"))?;
            }
            texts.insert(hash, whole);
        }
        Ok(texts)
    }

    /// What deletes the text in `partition`, in a transaction that another action guards.
    pub(crate) async fn deletions(&self, partition: &str) -> Result<Vec<Action>, StoreError> {
        let count = self.0.get(&Key::new(partition, 0)).await?.as_ref().map_or(0, chunk_count);
        Ok((0..count).map(|place| Action::Delete(Key::new(partition, place), Condition::None)).collect())
    }

    async fn chunks(&self, keys: BTreeSet<Key>) -> Result<BTreeMap<Key, Item>, StoreError> {
        let items = if keys.is_empty() { Vec::new() } else { self.0.get_many(&keys).await? };
        Ok(items.into_iter().map(|item| (item.key.clone(), item)).collect())
    }
}

fn chunk_count(first: &Item) -> usize {
    usize::try_from(first.number("chunks")).unwrap_or(0).min(MAX_ACTIONS - 1)
}
