//! The business rules, through the crate's public interface.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agent;
mod allowance;
mod comparison;
mod delivery;
mod destination;
mod fixtures;
mod listing_walk;
mod log;
mod offers;
mod ownership;
mod planning;
mod pool;
mod product;
mod product_history;
mod readers;
mod removal;
mod reservation;
mod reserve;
mod run;
mod schedule;
mod search;
mod seller;
mod seller_activity;
mod task;
mod usage;
mod values;
