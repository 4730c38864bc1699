//! The stored format: the JSON in each item's `data` attribute.
//!
//! Each record is a plain serde type with its own field names, so the domain can change without changing what is
//! stored. Times are microseconds since 1970, and ids and enums are their public text. To add a field, give it
//! `#[serde(default)]` and add a sample to the tests. Anything more is a step in [`upgrade`].

mod activity;
mod batches;
mod catalogue;
mod checks;
mod codec;
mod destinations;
mod events;
mod incidents;
mod jobs;
mod log;
mod outboxes;
mod pool;
mod presence;
mod prices;
mod products;
mod runs;
mod search;
mod sellers;
mod system;
mod tasks;
mod upgrade;
mod values;

pub(crate) use codec::Codec;
