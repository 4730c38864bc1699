//! The whole system in one process: embedded DynamoDB, and in-process versions of the engine's traits.

mod archive;
mod background;
mod backup;
mod database;
mod error;
mod folder;
mod journal;
mod limiter;
mod outlets;
mod queue;
mod system;
mod timers;
mod watch;

pub use backup::restore;
pub use database::{Database, Wire, WireReply, connect};
pub use error::LocalError;
pub use limiter::LocalLimiter;
pub use system::LocalSystem;
