//! The business rules, in one folder for each subject. Nothing here does I/O or reads a clock: time is passed in.
//!
//! An aggregate wraps a `…State` that anyone can read through `Deref` and only its own methods can change. The store
//! keeps it through serde.

mod access;
mod catalogue;
mod clock_change;
mod crawl;
mod delivery;
mod error;
mod ids;
mod language;
mod pool;
mod rate;
mod refusal;
mod seller;
mod selling;
mod stored;
mod time;

pub use access::{ApiKey, ApiKeys, KeyName, Role};
pub use catalogue::*;
pub use clock_change::ClockChange;
pub use crawl::*;
pub use delivery::*;
pub use error::{IllegalTransition, InvalidValue};
pub use ids::{DataHash, EventId, ItemNo, ProductId, ReservationId, RunId, ScheduleId, SellerId};
pub use language::Language;
pub use pool::*;
pub use refusal::{Obstacle, Rule, Subject};
pub use seller::*;
pub use selling::*;
pub use stored::{Micros, is_default};
pub use time::{Backoff, Time, is_in_future};
