//! Events, their log, the destinations, and the outboxes.

mod attempts;
mod destination;
mod event;
mod filter;
mod health;
mod log;
mod product_outbox;
mod scheduler_outbox;
mod topic;
mod witnesses;

pub use attempts::{Delivery, DeliveryState, DeliveryStatus};
pub use destination::{Destination, DestinationKind, DestinationName, Destinations, Sealed, SigningSecrets, Target};
pub use event::{EventReason, ProductEvent, ProductEventType};
pub use filter::Filter;
pub use health::{DestinationHealth, DestinationHealthState, Outage, Readiness};
pub use log::{EventSummary, LogHead, LogPage};
pub use product_outbox::{DeliveryAttempt, EntryContent, OutboxId, ProductOutbox, ProductOutboxState};
pub use scheduler_outbox::{RulePayload, SchedulerEventType, SchedulerOutbox, SchedulerOutboxState};
pub use topic::Topic;
pub use witnesses::Witnesses;
