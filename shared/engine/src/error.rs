//! The engine's errors, and the two ways to meet a conflict: try again, or leave it to the other writer.

use std::fmt::Display;

use crawler_domain::{IllegalTransition, InvalidValue, Subject};
use crawler_store::{MayConflict, StoreError};

pub(crate) type Result<T, E = EngineError> = std::result::Result<T, E>;

/// A failure of something behind one of the engine's traits.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{service} failed: {cause}")]
pub struct ServiceError {
    service: &'static str,
    cause: String,
}

impl ServiceError {
    pub fn new(service: &'static str, cause: impl Display) -> Self {
        Self { service, cause: cause.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    #[error(transparent)]
    Illegal(#[from] IllegalTransition),
    #[error("there is no {}", format!("{subject} {id}").trim_end())]
    NotFound { subject: Subject, id: String },
    #[error("the cursor {0}; start again without it")]
    CursorGone(&'static str),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Service(#[from] ServiceError),
}

impl EngineError {
    pub fn not_found(subject: Subject, id: impl Display) -> Self {
        Self::NotFound { subject, id: id.to_string() }
    }
}

impl MayConflict for EngineError {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(StoreError::Conflict))
    }
}

/// The result of a conditional write, or nothing if another writer got in first. That is no error where the other
/// writer does the same work.
pub(crate) fn unless_conflict<T>(written: Result<T, StoreError>) -> Result<Option<T>> {
    match written {
        Ok(value) => Ok(Some(value)),
        Err(StoreError::Conflict) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// [`crawler_store::retrying`] for the engine's own errors, which spares each step from naming them.
pub(crate) async fn retrying<T, Step: Future<Output = Result<T>>>(step: impl FnMut() -> Step) -> Result<T> {
    crawler_store::retrying(step).await
}
