//! The AWS adapters, against a real Redis, an emulated DynamoDB, and scripted replies that no emulator gives.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod dynamodb;
mod emulator;
mod event_bridge;
mod iam_login;
mod limiter_suite;
mod racing;
mod redis_server;
mod scripted;
mod sqs;
mod table_suite;
