//! Events, the two outboxes, and the health of the destination.

mod attempts;
mod destination;
mod event;
mod product_outbox;
mod scheduler_outbox;

pub use attempts::{Delivery, DeliveryState, DeliveryStatus};
pub use destination::{DestinationHealth, DestinationHealthState, Outage};
pub use event::{ProductEvent, ProductEventType};
pub use product_outbox::{ProductOutbox, ProductOutboxState};
pub use scheduler_outbox::{RulePayload, SchedulerEventType, SchedulerOutbox, SchedulerOutboxState};
