//! Where everything lives: table keys, index keys and expiry. It is part of the stored format.

mod crawling;
mod delivery;
mod keys;
mod products;
mod selling;
mod system;

pub(crate) use delivery::{ALL_EVENTS, LOG, UNNUMBERED, entries, event_sort_key, events_of};
pub(crate) use keys::*;
