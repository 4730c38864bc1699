//! The rules that protect the data, told as stories on the real engine and store.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod adaptive;
mod admin_changes;
mod bad_days;
mod batches;
mod broken_products;
mod changes;
mod checks;
mod deliveries;
mod destinations;
mod fault_simulation;
mod feed;
mod fetcher;
mod first_contact;
mod held_prices;
mod housekeeping;
mod listings;
mod off_sale;
mod offers;
mod refusals;
mod removal;
mod reservations;
mod reserve;
mod robots;
mod runs;
mod shop;
mod standstills;
mod steep_prices;
mod stock;
mod unreliable_cloud;
mod wrong_times;
