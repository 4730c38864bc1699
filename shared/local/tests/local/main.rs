//! The store on embedded DynamoDB, the limiter's journal, and data folders of released formats.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod dependencies;
mod formats;
mod journal;
mod records;
mod store;
