//! Strongly consistent reads of records by key.

use std::sync::Arc;

use chrono::TimeDelta;

use crate::{Entity, FORMAT_VERSION, Found, Item, Reads, StoreError, Stored, Table, spills::Spills};

#[derive(Clone)]
pub struct RecordsByKey {
    pub(crate) table: Arc<dyn Table>,
    pub(crate) history: TimeDelta,
}

impl RecordsByKey {
    /// How long events and deliveries are kept.
    pub fn history(&self) -> TimeDelta {
        self.history
    }

    pub async fn get<T: Entity>(&self, id: &T::Id) -> Result<Option<Stored<T>>, StoreError> {
        let Some(mut item) = self.table.get(&T::key_of(id)).await? else { return Ok(None) };
        self.make_readable(&mut item).await?;
        Stored::from_item(&item).map(Some)
    }

    /// Whether nobody else has written the item since `stored` was read.
    pub async fn is_current<T: Entity>(&self, stored: &Stored<T>) -> Result<bool, StoreError> {
        Ok(self.table.get(&stored.key()).await?.and_then(|item| item.revision) == stored.revision)
    }

    /// Those of `ids` that exist, in the same order.
    pub async fn get_many<T: Entity>(&self, ids: &[T::Id]) -> Result<Vec<Stored<T>>, StoreError> {
        let found = self.fetch(Reads(ids.iter().map(T::key_of).collect())).await?;
        ids.iter().filter_map(|id| found.get(id).transpose()).collect()
    }

    pub async fn fetch(&self, reads: Reads) -> Result<Found, StoreError> {
        let mut items = if reads.0.is_empty() { Vec::new() } else { self.table.get_many(&reads.0).await? };
        for item in &mut items {
            self.make_readable(item).await?;
        }
        Ok(Found::new(items))
    }

    pub(crate) async fn make_readable(&self, item: &mut Item) -> Result<(), StoreError> {
        match item.format {
            Some(format) if format > FORMAT_VERSION => Err(StoreError::NewerFormat(format)),
            _ => Spills(&*self.table).unspill(item).await,
        }
    }
}
