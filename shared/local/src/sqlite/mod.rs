//! The table in SQLite, for `serve`.
//!
//! A commit is in the write-ahead log when it returns, so it survives the process at once. It survives a power cut from
//! the next flush: that is once a second, and before anything leaves for a receiver, so one sync serves many commits.

mod migration;
mod rows;

use std::{
    collections::BTreeSet,
    fs::OpenOptions,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use crawler_domain::Time;
use crawler_engine::{LocalDisk, ServiceError};
use crawler_store::{Action, Item, ItemPage, Key, Query, Table, TableError, check_limits};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

pub(crate) use self::migration::needs_migration;
use self::rows::{Rows, WriteError};
use crate::{LocalError, error::AtPath, watch::DiskWatch};

/// Formats 1 and 2 wrote it into their markers.
const NAME: &str = "crawler";
/// Expiry gives way to other work after looking at this many rows.
const ROWS_AT_ONCE: i64 = 2_000;

pub struct SqliteTable {
    connection: Mutex<Connection>,
    /// Nothing, if the database is in memory.
    path: Option<PathBuf>,
    is_unflushed: AtomicBool,
    pub(crate) watch: Arc<DiskWatch>,
}

impl SqliteTable {
    pub fn in_memory() -> Result<Self, LocalError> {
        let path = Path::new(":memory:");
        let connection = Connection::open_in_memory().at(path)?;
        Rows(&connection).create().at(path)?;
        Ok(Self::of(connection, None))
    }

    /// A database of format 1 or 2 is migrated first.
    pub fn open(path: &Path) -> Result<Self, LocalError> {
        migration::migrate_if_old(path)?;
        let connection = Connection::open(path).at(path)?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;").at(path)?;
        Rows(&connection).create().at(path)?;
        Ok(Self::of(connection, Some(path.to_owned())))
    }

    fn of(connection: Connection, path: Option<PathBuf>) -> Self {
        Self { connection: Mutex::new(connection), path, is_unflushed: true.into(), watch: Arc::default() }
    }

    pub(crate) fn flush(&self) -> Result<(), LocalError> {
        let Some(path) = self.path.as_ref().filter(|_| self.is_unflushed.swap(false, Ordering::SeqCst)) else {
            return Ok(());
        };
        let log = migration::beside(path, "-wal");
        let flushed = OpenOptions::new().write(true).open(&log).and_then(|file| file.sync_data());
        let keep_trying = |error: &io::Error| {
            self.is_unflushed.store(true, Ordering::SeqCst);
            self.watch.note_failed_write("the database", error);
        };
        flushed.inspect_err(keep_trying).at(&log)
    }

    /// A consistent copy, read through a connection of its own, so that nothing waits for it. It blocks.
    pub(crate) fn copy_to(&self, copy: &Path) -> Result<(), LocalError> {
        let path = self.path.as_deref().ok_or_else(|| LocalError::file(copy, "the database is not in a file"))?;
        let name = copy.to_str().ok_or_else(|| LocalError::file(copy, "the path is not UTF-8"))?;
        let reader = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).at(path)?;
        reader.execute("VACUUM INTO ?", [name]).map(drop).at(copy)
    }

    /// It blocks, but gives way to other work as it goes.
    pub fn delete_expired(&self, now: Time) -> Result<(), TableError> {
        let mut next = Some(0);
        while let Some(first) = next {
            let connection = self.connection.lock();
            next = Rows(&connection)
                .delete_expired(first, ROWS_AT_ONCE, now)
                .map_err(|error| self.failed_write(&error))?;
            parking_lot::MutexGuard::unlock_fair(connection);
        }
        Ok(())
    }

    /// A call is shorter than a hop to another thread, so it runs in place, giving other tasks a turn now and then.
    async fn read<T>(&self, read: impl FnOnce(Rows<'_>) -> rusqlite::Result<T>) -> Result<T, TableError> {
        tokio::task::consume_budget().await;
        read(Rows(&self.connection.lock())).map_err(|error| {
            self.watch.note_damage(&error);
            TableError::Failed(error.to_string())
        })
    }

    fn failed_write(&self, error: &rusqlite::Error) -> TableError {
        self.watch.note_failed_write("the database", error);
        TableError::Failed(error.to_string())
    }
}

#[async_trait]
impl Table for SqliteTable {
    fn name(&self) -> &str {
        NAME
    }

    async fn get(&self, key: &Key) -> Result<Option<Item>, TableError> {
        self.read(|rows| rows.get(key)).await
    }

    async fn get_many(&self, keys: &BTreeSet<Key>) -> Result<Vec<Item>, TableError> {
        self.read(|rows| rows.get_many(keys)).await
    }

    async fn page(&self, query: &Query<'_>) -> Result<ItemPage, TableError> {
        self.read(|rows| rows.page(query)).await
    }

    async fn write(&self, actions: &[Action]) -> Result<(), TableError> {
        check_limits(actions)?;
        tokio::task::consume_budget().await;
        let written = Rows(&self.connection.lock()).write(actions);
        self.is_unflushed.store(true, Ordering::SeqCst);
        written.map_err(|error| match error {
            WriteError::ConditionFailed => TableError::ConditionFailed,
            WriteError::Sqlite(error) => self.failed_write(&error),
        })
    }
}

impl LocalDisk for SqliteTable {
    fn trouble(&self) -> Option<String> {
        self.watch.trouble()
    }

    fn flush(&self) -> Result<(), ServiceError> {
        Self::flush(self).map_err(|error| ServiceError::new("the disk", error))
    }
}
