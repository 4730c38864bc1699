//! The use cases, with one type for each job: [`Scheduler`], [`Worker`], [`Fetcher`], [`Deliverer`], [`Admin`] and
//! [`Queries`]. Each is given only the services that it uses.
//!
//! The engine knows the store and the marketplace. Everything else is behind a trait in `ports` or `limiter`, with one
//! implementation for AWS and one for a single process.

mod admin;
mod agents;
mod checker;
mod context;
mod deliverer;
mod error;
mod evidence;
mod feed;
mod fetcher;
mod heartbeat;
mod janitor;
mod jobs;
mod key_text;
mod limiter;
mod log;
mod lost_events;
mod orders;
mod outlets;
mod ports;
mod present;
mod products;
mod queries;
mod recorder;
mod relay;
mod runs;
mod scheduler;
mod seller_records;
mod settings;
mod time;
mod vault;
mod worker;

pub use admin::{Address, Admin, DestinationChanges, GuardChanges, NewDestination, Seen, SellerChanges, Start};
pub use agents::AgentReport;
pub use checker::{CheckTerms, Checker};
pub use context::Context;
pub use deliverer::Deliverer;
pub use error::{EngineError, ServiceError};
pub use feed::{Feed, FeedStart};
pub use fetcher::{Answer, Caller, FetchError, Fetched, Fetcher, Guard, TimeLimit};
pub use janitor::Janitor;
pub use jobs::JobRunner;
pub use limiter::{Acquired, Ask, Grant, Limiter, Limits, Receipt};
pub use orders::{Checkout, OrderWatch};
pub use outlets::{Outlets, Webhook};
pub use ports::{
    Archive, ChatMessage, Connector, DeliveryError, LocalDisk, Message, Outlet, Queue, QueuedWork, RuleError, Rules,
    Sent,
};
pub use present::Descriptions;
pub use queries::Queries;
pub use relay::Relay;
pub use runs::{Firing, RunReport, RunStarter, StartedRun};
pub use scheduler::{Pace, Scheduler};
pub use settings::{BadSetting, Environment, Settings};
pub use time::{Clock, Deadline, SystemClock};
pub use vault::Vault;
pub use worker::Worker;
