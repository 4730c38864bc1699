use aws_sdk_dynamodb::error::{DisplayErrorContext, ProvideErrorMetadata, SdkError};

use crate::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Someone else wrote first. Read again and decide again.
    #[error("another writer changed the same record first")]
    Conflict,
    #[error("the database did not answer: {0}")]
    Unavailable(String),
    #[error("the stored record {key} cannot be read: {cause}")]
    Corrupt { key: String, cause: String },
    #[error("the data has format version {0}, and this release reads up to {FORMAT_VERSION}; run a newer release")]
    NewerFormat(u32),
    #[error("cursor is not a nextCursor of this list")]
    BadCursor,
}

impl StoreError {
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict)
    }

    pub(crate) fn corrupt(key: impl ToString, cause: impl ToString) -> Self {
        Self::Corrupt { key: key.to_string(), cause: cause.to_string() }
    }
}

impl<E: std::error::Error + ProvideErrorMetadata + 'static> From<SdkError<E>> for StoreError {
    fn from(error: SdkError<E>) -> Self {
        Self::Unavailable(match error.code() {
            Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
            None => format!("{:.300}", DisplayErrorContext(&error).to_string()),
        })
    }
}

impl From<aws_sdk_dynamodb::error::BuildError> for StoreError {
    fn from(error: aws_sdk_dynamodb::error::BuildError) -> Self {
        Self::Unavailable(error.to_string())
    }
}
