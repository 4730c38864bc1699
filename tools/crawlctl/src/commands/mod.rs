//! The commands that are clients of the admin API.

pub(crate) mod agents;
mod demand;
pub(crate) mod destinations;
pub(crate) mod events;
mod feed;
mod holds;
mod import;
pub(crate) mod keys;
pub(crate) mod offers;
pub(crate) mod products;
pub(crate) mod readers;
pub(crate) mod reservations;
pub(crate) mod runs;
pub(crate) mod schedules;
pub(crate) mod sellers;
mod session;
pub(crate) mod status;

pub(crate) use session::Session;
