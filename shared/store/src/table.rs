//! Strongly consistent reads of records by key.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use crate::{
    Entity, FORMAT_VERSION, Found, Reads, Revision, StoreError, Stored,
    item::{Item, Key, number},
    raw_items::RawItems,
    texts::Texts,
};

#[derive(Clone)]
pub struct Table {
    pub(crate) items: RawItems,
    pub(crate) history: TimeDelta,
}

impl Table {
    /// How long events and deliveries are kept.
    pub fn history(&self) -> TimeDelta {
        self.history
    }

    pub async fn get<T: Entity>(&self, id: &T::Id) -> Result<Option<Stored<T>>, StoreError> {
        let Some(mut item) = self.items.get_item(T::key_of(id)).await? else { return Ok(None) };
        self.make_readable(&mut item).await?;
        Stored::from_item(&item).map(Some)
    }

    /// Whether nobody else has written the item since `stored` was read.
    pub async fn is_current<T: Entity>(&self, stored: &Stored<T>) -> Result<bool, StoreError> {
        Ok(self.items.get_item(stored.key()).await?.as_ref().and_then(Revision::of_item) == stored.revision)
    }

    /// Those of `ids` that exist, in the same order.
    pub async fn get_many<T: Entity>(&self, ids: &[T::Id]) -> Result<Vec<Stored<T>>, StoreError> {
        let found = self.fetch(Reads(ids.iter().map(T::key_of).collect())).await?;
        ids.iter().filter_map(|id| found.get(id).transpose()).collect()
    }

    pub async fn fetch(&self, reads: Reads) -> Result<Found, StoreError> {
        let mut found = BTreeMap::new();
        for mut item in self.items.batch_get(reads.0).await? {
            self.make_readable(&mut item).await?;
            found.insert(Key::of_item(&item), item);
        }
        Ok(Found(found))
    }

    pub(crate) async fn make_readable(&self, item: &mut Item) -> Result<(), StoreError> {
        match number(item, "format") {
            Some(format) if format > FORMAT_VERSION => Err(StoreError::NewerFormat(format)),
            _ => Texts(&self.items).unspill(item).await,
        }
    }
}
