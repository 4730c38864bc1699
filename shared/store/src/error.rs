//! Why the store failed. Callers try again after a conflict, wait when it is unavailable, and report damage.

use crate::{FORMAT_VERSION, TableError};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Someone else wrote first. Read again and decide again.
    #[error("another writer changed the same record first")]
    Conflict,
    #[error("the database did not answer: {0}")]
    Unavailable(String),
    /// It is not merely busy or out of reach, so trying again is unlikely to help.
    #[error("the database failed: {0}")]
    Failed(String),
    #[error("the stored record {key} cannot be read: {cause}")]
    Corrupt { key: String, cause: String },
    #[error("the data has format version {0}, and this release reads up to {FORMAT_VERSION}; run a newer release")]
    NewerFormat(u32),
    #[error("cursor is not a nextCursor of this list")]
    BadCursor,
}

impl StoreError {
    /// Whether the data, or the place where it is kept, needs a person.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Corrupt { .. })
    }

    pub(crate) fn corrupt(key: impl ToString, cause: impl ToString) -> Self {
        Self::Corrupt { key: key.to_string(), cause: cause.to_string() }
    }
}

impl From<TableError> for StoreError {
    fn from(error: TableError) -> Self {
        match error {
            TableError::ConditionFailed => Self::Conflict,
            TableError::Collided | TableError::Unavailable(_) => Self::Unavailable(error.to_string()),
            TableError::Failed(cause) => Self::Failed(cause),
        }
    }
}
