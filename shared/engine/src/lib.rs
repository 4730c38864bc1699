//! The use cases, with one type for each job: [`Scheduler`], [`Worker`], [`Fetcher`], [`Deliverer`], [`Admin`] and
//! [`Queries`]. Each is given only the services that it uses.
//!
//! The engine knows the store and the marketplace. Everything else is behind a trait in `ports` or `limiter`, with one
//! implementation for AWS and one for a single process.

mod admin;
mod agents;
mod context;
mod deliverer;
mod error;
mod fetcher;
mod jobs;
mod limiter;
mod ports;
mod present;
mod products;
mod queries;
mod relay;
mod runs;
mod scheduler;
mod seller_records;
mod settings;
mod time;
mod worker;

pub use admin::{Admin, GuardChanges, SellerChanges};
pub use agents::AgentReport;
pub use context::Context;
pub use deliverer::{Deliverer, Webhook};
pub use error::{EngineError, ServiceError};
pub use fetcher::{Answer, Caller, FetchError, Fetched, Fetcher, Guard, Vault};
pub use jobs::JobRunner;
pub use limiter::{Acquired, Grant, Limiter, Limits, Receipt};
pub use ports::{Archive, DeliveryError, Destination, Queue, QueuedTask, RuleError, Rules, StorageWatch};
pub use queries::Queries;
pub use relay::Relay;
pub use runs::{Firing, RunReport, RunStarter, StartedRun};
pub use scheduler::{Pace, Scheduler};
pub use settings::{BadSetting, Environment, Settings};
pub use time::{Clock, Deadline, SystemClock};
pub use worker::Worker;
