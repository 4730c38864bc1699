//! The body of every error reply.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

// An RFC 9457 problem.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApiError {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// Names the field and the mend.
    pub detail: String,
}
