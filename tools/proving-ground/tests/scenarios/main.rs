//! The rules that protect the data, told as stories on the real engine and store.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod adaptive;
mod bad_days;
mod changes;
mod deliveries;
mod fault_simulation;
mod fetcher;
mod listings;
mod removal;
mod runs;
mod shop;
mod unreliable_cloud;
