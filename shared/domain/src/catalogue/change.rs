//! A difference as events store it: plain JSON, so that one shape serves every field.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One field that differs between two versions, under its name in the public contract.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

impl Change {
    /// The field whose `from` and `to` are hashes of the text, until the change is shown.
    pub const DESCRIPTION: &str = "description";
}
