//! The JSON of the admin API and of events, with its OpenAPI schemas. The API, `crawlctl` and delivery share it.
//!
//! Programs depend on these names: add, but never rename or remove. A request's fields are plain text and numbers,
//! so that the domain can refuse a bad one in its own words.

#![allow(unused_qualifications, reason = "utoipa's derives spell out paths")]

mod agents;
mod checks;
mod demand;
mod destinations;
mod errors;
mod events;
mod feed;
mod holds;
mod keys;
mod offers;
mod paging;
mod problems;
mod products;
mod reservations;
mod runs;
mod schedules;
mod schemas;
mod sellers;
mod sheets;
mod status;
mod text;

pub use agents::*;
pub use checks::*;
pub use demand::*;
pub use destinations::*;
pub use errors::*;
pub use events::*;
pub use feed::*;
pub use holds::*;
pub use keys::*;
pub use offers::*;
pub use paging::*;
pub use problems::*;
pub use products::*;
pub use reservations::*;
pub use runs::*;
pub use schedules::*;
pub use sellers::*;
pub use sheets::*;
pub use status::*;
pub use text::shortened;
