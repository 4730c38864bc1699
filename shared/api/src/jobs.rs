//! The reply to a request that may outlast its call, which the relay then finishes.

use axum::{Json, http::StatusCode};
use crawler_contract::Job;

/// The reply to a request that may go on in the background.
pub(crate) fn accepted(job: &crawler_store::Job) -> (StatusCode, Json<Job>) {
    (StatusCode::ACCEPTED, Json(Job { count: job.count, done: job.done }))
}
