//! The engine's traits on AWS, and what the four functions share at start-up.

mod archive;
mod bus;
mod connector;
mod iam_login;
mod limiter;
mod metrics;
mod queue;
mod redis_link;
mod rules;
mod startup;
mod table;

use aws_sdk_sqs::error::{DisplayErrorContext, ProvideErrorMetadata, SdkError};

pub use bus::EventBus;
pub use iam_login::IamLogin;
pub use limiter::RedisLimiter;
pub use metrics::relay_metrics;
pub use queue::SqsQueue;
pub use redis_link::RedisLink;
pub use rules::EventBridgeRules;
pub use startup::{Function, StartError, deadline};
pub use table::DynamoTable;

/// The service's own words where it gave any, else the chain of causes.
fn describe<E: std::error::Error + ProvideErrorMetadata + 'static>(error: &SdkError<E>) -> String {
    match error.code() {
        Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
        None => format!("{:.300}", DisplayErrorContext(error).to_string()),
    }
}
