//! A marketplace for the demo, the tests and the benchmarks.
//!
//! It answers in MUSTIT's shapes, with MUSTIT's noise; demands tokens; enforces request limits; and logs every request.
//! [`Market::answer`] is given the time, so it runs on a virtual clock as well as behind [`Simulator::serve`].

mod bodies;
mod catalogue;
mod control;
mod market;
mod policing;
mod quirks;
mod route;
mod server;

pub use catalogue::{Catalogue, Item};
pub use market::{Answer, Logged, Market, Trouble};
pub use policing::Limits;
pub use quirks::Quirks;
pub use route::Route;
pub use server::Simulator;

type Time = chrono::DateTime<chrono::Utc>;
