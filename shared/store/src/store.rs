//! Writing, and the check that the table's format is one that this release knows.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_domain::{Destination, Destinations, EventId, LogHead, OutboxId, Time};
use derive_more::Deref;

use crate::{
    Backfill, Entity, FORMAT_VERSION, HistoryTerms, Job, JobKind, LogPosition, Reader, Restoration, Revision,
    StoreError, Stored, Table, Transaction, bookkeeping::FormatMarker, commit::commit, records_by_key::RecordsByKey,
    retrying, spills::Spills, text_uses::TextUses,
};

/// The table, to read and to write.
#[derive(Clone, Deref)]
pub struct Store(Reader);

impl Store {
    pub fn new(table: Arc<dyn Table>) -> Self {
        Self(Reader(RecordsByKey { table, history: HistoryTerms::DEFAULT }))
    }

    /// What is written from now on is kept this long.
    #[must_use]
    pub fn keeping_history(mut self, history: TimeDelta) -> Self {
        self.0.0.history = history;
        self
    }

    pub fn reader(&self) -> Reader {
        self.0.clone()
    }

    pub async fn commit(&self, transaction: Transaction) -> Result<Revision, StoreError> {
        commit(self, transaction).await
    }

    /// Writes one value, and keeps it ready to be written again.
    pub async fn save<T: Entity>(&self, stored: &mut Stored<T>) -> Result<(), StoreError> {
        let mut transaction = Transaction::default();
        transaction.put(stored);
        stored.committed(self.commit(transaction).await?);
        Ok(())
    }

    /// Changes a record that has a default, and writes it if that made a difference.
    pub async fn update<T, R>(&self, id: &T::Id, change: impl Fn(&mut T) -> R + Sync) -> Result<R, StoreError>
    where
        T: Entity + Clone + Default + PartialEq,
    {
        self.update_or(id, T::default, change).await
    }

    /// As [`Self::update`], with `new` for a record that does not exist yet.
    pub async fn update_or<T, R>(
        &self,
        id: &T::Id,
        new: impl Fn() -> T + Sync,
        change: impl Fn(&mut T) -> R + Sync,
    ) -> Result<R, StoreError>
    where
        T: Entity + Clone + PartialEq,
    {
        retrying(|| async {
            let mut stored = self.get(id).await?.unwrap_or_else(|| Stored::new(new()));
            let before = T::clone(&stored);
            let result = change(&mut stored);
            if *stored != before {
                self.save(&mut stored).await?;
            }
            Ok(result)
        })
        .await
    }

    /// Stores a description of any length under its hash. Call it before committing a product that refers to the hash.
    pub async fn put_text(&self, content: &str, now: Time) -> Result<(), StoreError> {
        TextUses(self).put(content, now).await
    }

    /// Deletes some of the descriptions that no product has had since `time`. Says whether there may be more.
    pub async fn delete_texts_unused_since(&self, time: Time) -> Result<bool, StoreError> {
        TextUses(self).delete_unused_since(time).await
    }

    /// Deletes some of the large records that were last seen in use by `time`, and have been replaced or have expired since.
    /// Says whether there may be more.
    pub async fn delete_spills_unused_since(&self, time: Time, now: Time) -> Result<bool, StoreError> {
        Spills(&*self.table).delete_unused(time, now).await
    }

    /// Refuses a table that a newer release has written. Any other is marked as this release's, so that an older
    /// release refuses it in turn.
    ///
    /// A marker that names another table came with a restore from that one. Migrations that scan the table start at
    /// `old_writers_end`, when no function of the earlier release can still be running.
    pub async fn check_format(&self, now: Time, old_writers_end: Time) -> Result<(), StoreError> {
        let current = FormatMarker { version: FORMAT_VERSION, table: Some(self.table.name().to_owned()) };
        let stored = self.get::<FormatMarker>(&()).await?.unwrap_or_default();
        if *stored == current {
            return Ok(());
        }
        if stored.table.is_some() && stored.table != current.table {
            self.mark_restored(now).await?;
        }
        if !stored.is_new() {
            self.begin_upgrade(stored.version, old_writers_end).await?;
        }
        self.update(&(), |marker: &mut FormatMarker| marker.clone_from(&current)).await
    }

    /// Leaves the relay what cannot be upgraded as it is read. A conflict means that another process has done so.
    async fn begin_upgrade(&self, from: u32, starts_at: Time) -> Result<(), StoreError> {
        let mut transaction = Transaction::default();
        if from < 2 {
            transaction.insert(Job::new(Job::reindex_id(), JobKind::Reindex, starts_at));
            transaction.insert(HistoryTerms::of(HistoryTerms::DEFAULT));
        }
        if from < 3 {
            if self.get::<Backfill>(&()).await?.is_none() {
                transaction.insert(Backfill { is_done: false, starts_at, cursor: None });
            }
            // Those formats made the entries of `default` along with their events.
            let head = self.get::<LogHead>(&()).await?.unwrap_or_default();
            transaction.insert(LogPosition::at(OutboxId::Default, head.last_number));
        }
        if from == 2 {
            let added = self.get::<Destinations>(&()).await?.unwrap_or_default();
            for Destination { outbox, .. } in added.with_default(None) {
                let id = EventId::derive(format_args!("job/keep-waiting/{outbox:?}"));
                transaction.insert(Job::new(id, JobKind::KeepWaiting(outbox), starts_at));
            }
        }
        match self.commit(transaction).await {
            Ok(_) | Err(StoreError::Conflict) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Whether any release has opened the table before.
    pub async fn is_marked(&self) -> Result<bool, StoreError> {
        Ok(self.get::<FormatMarker>(&()).await?.is_some())
    }

    pub async fn mark_restored(&self, now: Time) -> Result<(), StoreError> {
        self.update(&(), |restoration: &mut Restoration| restoration.note_restore(now)).await
    }
}
