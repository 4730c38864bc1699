//! The marketplace protocol: parsers on hand-written bodies, and the client against servers on the loopback interface.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod addresses;
mod any_input;
mod client;
mod description;
mod detail;
mod fixtures;
mod guest_token;
mod listing;
mod options;
mod robots;
mod server;
mod urls;
