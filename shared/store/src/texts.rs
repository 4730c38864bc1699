//! Text of any length, stored once under its hash: descriptions, and records too large for a transaction.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_dynamodb::types::AttributeValue;
use crawler_domain::DataHash;

use crate::{
    FORMAT_VERSION, StoreError,
    item::{Item, Key, number, number_value, text},
    layout,
    raw_items::RawItems,
};

/// Under DynamoDB's 400 KB an item.
const CHUNK_BYTES: usize = 350 * 1024;
const SHORT_BYTES: usize = 900;
/// A hundred records of this size fit in a transaction's 4 MB.
const MAX_INLINE_BYTES: usize = 32 * 1024;

pub(crate) struct Texts<'a>(pub(crate) &'a RawItems);

impl Texts<'_> {
    /// Stores `content`, unless it is there already. Call it before committing whatever refers to the hash.
    pub(crate) async fn put(&self, content: &str) -> Result<DataHash, StoreError> {
        let hash = DataHash::of(content.as_bytes());
        // Asking first would not save a short text the one unit that writing it again costs.
        if content.len() <= SHORT_BYTES || self.0.get_item(layout::text_chunk(hash, 0)).await?.is_none() {
            self.write(hash, content).await?;
        }
        Ok(hash)
    }

    /// For a text that is most likely new. Writing one again does no harm.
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
            let mut item = layout::text_chunk(hash, place).into_item();
            item.insert("format".into(), number_value(FORMAT_VERSION));
            item.insert("chunks".into(), number_value(chunks.len()));
            item.insert("text".into(), AttributeValue::S(chunk.to_owned()));
            self.0.client.put_item().table_name(&self.0.table).set_item(Some(item)).send().await?;
        }
        Ok(())
    }

    pub(crate) async fn get(&self, hashes: BTreeSet<DataHash>) -> Result<BTreeMap<DataHash, String>, StoreError> {
        let by_key = |items: Vec<Item>| items.into_iter().map(|item| (Key::of_item(&item), item));
        let firsts = self.0.batch_get(hashes.iter().map(|&hash| layout::text_chunk(hash, 0)).collect()).await?;
        let mut chunks: BTreeMap<_, _> = by_key(firsts).collect();
        let mut texts = BTreeMap::new();
        for hash in hashes {
            let count = chunks.get(&layout::text_chunk(hash, 0)).and_then(|first| number(first, "chunks")).unwrap_or(1);
            chunks.extend(by_key(
                self.0.batch_get((1..count).map(|place| layout::text_chunk(hash, place)).collect()).await?,
            ));
            let mut whole = String::new();
            for key in (0..count).map(|place| layout::text_chunk(hash, place)) {
                let chunk = chunks.remove(&key).unwrap_or_default();
                whole += text(&chunk, "text").ok_or_else(|| StoreError::corrupt(&key, "it is missing"))?;
            }
            texts.insert(hash, whole);
        }
        Ok(texts)
    }

    pub(crate) async fn spill_if_large(&self, item: &mut Item) -> Result<(), StoreError> {
        if let Some(data) = text(item, "data").filter(|data| data.len() > MAX_INLINE_BYTES) {
            let hash = self.put(data).await?;
            item.remove("data");
            item.insert("spilled".into(), AttributeValue::S(hash.to_string()));
        }
        Ok(())
    }

    pub(crate) async fn unspill(&self, item: &mut Item) -> Result<(), StoreError> {
        let Some(hash) = text(item, "spilled").and_then(|hash| hash.parse().ok()) else { return Ok(()) };
        let data = self.get(BTreeSet::from([hash])).await?.into_values();
        item.extend(data.map(|data| ("data".into(), AttributeValue::S(data))));
        Ok(())
    }
}
