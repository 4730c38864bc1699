//! The body of every error reply.

use crawler_domain::{Obstacle, Role, Rule, Subject};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::RowFault;

// An RFC 9457 problem.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApiError {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// Names the field and the mend.
    pub detail: String,
    pub details: ErrorDetails,
}

/// The same as data, for a client that words it in its own way. More reasons may be added.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum ErrorDetails {
    Invalid {
        field: String,
        rule: Rule,
    },
    Illegal {
        obstacle: Obstacle,
    },
    NotFound {
        subject: Subject,
        id: String,
    },
    /// The first few faults of a spreadsheet, and how many `more` it has.
    BadFile {
        faults: Vec<RowFault>,
        more: usize,
    },
    /// The route, the method, the query or the body is not one of this API's.
    BadRequest,
    #[serde(rename_all = "camelCase")]
    TooLarge {
        max_bytes: usize,
    },
    BadKey,
    Forbidden {
        #[schema(value_type = String)]
        needed: Role,
    },
    CursorGone,
    /// Trying again shortly may help.
    Busy,
    Failed,
}
