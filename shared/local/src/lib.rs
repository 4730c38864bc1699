//! The whole system in one process: the table in SQLite, and in-process versions of the engine's traits.

mod archive;
mod background;
mod backup;
mod checksums;
mod error;
mod folder;
mod journal;
mod limiter;
mod outlets;
mod queue;
mod sqlite;
mod system;
mod timers;
mod watch;

pub use backup::restore;

pub use error::LocalError;
pub use limiter::LocalLimiter;
pub use sqlite::SqliteTable;
pub use system::LocalSystem;
