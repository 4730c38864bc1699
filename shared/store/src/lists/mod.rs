//! The access patterns that read more than one item, by subject.

mod agents;
mod due;
mod events;
mod ids;
mod log;
mod outboxes;
mod products;
mod reservations;
mod runs;
mod search;
mod sellers;
mod tasks;

pub(crate) use agents::AgentLists;
pub(crate) use due::DueLists;
pub(crate) use events::EventLists;
pub(crate) use log::LogLists;
pub(crate) use outboxes::OutboxLists;
pub(crate) use products::ProductLists;
pub(crate) use reservations::ReservationLists;
pub(crate) use runs::RunLists;
pub(crate) use search::SearchLists;
pub(crate) use sellers::SellerLists;
pub use tasks::ListedWork;
pub(crate) use tasks::TaskLists;
