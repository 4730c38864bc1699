//! Events, their log, the destinations, and the outboxes.

mod attempts;
mod destination;
mod event;
mod filter;
mod health;
mod log;
mod product_outbox;
mod readers;
mod scheduler_outbox;
mod test_events;
mod topic;

pub use attempts::{Delivery, DeliveryState, DeliveryStatus};
pub use destination::{
    Destination, DestinationKind, DestinationName, Destinations, MessagePace, Sealed, SigningSecrets, Target,
};
pub use event::{EventReason, ProductEvent, ProductEventType};
pub use filter::Filter;
pub use health::{DestinationHealth, DestinationHealthState, Outage, Readiness};
pub use log::{EventSummary, LogHead, LogPage};
pub use product_outbox::{DeliveryAttempt, EntryContent, OutboxId, ProductOutbox, ProductOutboxState};
pub use readers::{FeedReader, FeedReaders, ReaderName};
pub use scheduler_outbox::{RulePayload, SchedulerEventType, SchedulerOutbox, SchedulerOutboxState};
pub use test_events::TestEvents;
pub use topic::Topic;
