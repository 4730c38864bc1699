//! Why work stopped, and what that costs its task. Only a fault of its own spends an attempt.

use crawler_domain::{Backoff, Setback, Time, Work};
use crawler_store::{MayConflict, StoreError};

use crate::{EngineError, error::Result};

/// Why a task's work stopped early.
pub(super) enum Interruption {
    Setback(Setback),
    /// It ends with no further attempt.
    Abandoned(String),
    RunEnded,

    /// Someone else has the task now.
    LeaseLost,
    Error(EngineError),
}

impl Interruption {
    pub(super) const POSTPONED: Self = Self::Setback(Setback::Postponed);

    /// Takes a task that is in progress to where this leaves it. `requests` are those that it has sent on this try.
    pub(super) fn apply_to(&self, task: &mut Work, requests: i64, backoff: Backoff, now: Time) -> Result<()> {
        match self {
            Self::LeaseLost => {}

            Self::RunEnded => task.cancel()?,
            Self::Abandoned(cause) => task.abandon(cause)?,
            Self::Setback(setback) => {
                if let Some(cause) = task.cause_of_spent_attempt(setback) {
                    tracing::warn!(taskId = %task.id, %cause, "an attempt failed");
                }
                task.set_back(setback, backoff, now)?;
            }
            Self::Error(error) if is_passing(error) => {
                tracing::warn!(%error, "the task goes back to the backlog");
                // A request that was sent will be sent again, and that must not go on without end.
                let setback = if requests > 0 { Setback::Deferred(error.to_string()) } else { Setback::Postponed };
                task.set_back(&setback, backoff, now)?;
            }
            Self::Error(error) => {
                tracing::error!(taskId = %task.id, %error, "an attempt failed");
                task.fail(&error.to_string(), backoff, now)?;
            }
        }
        Ok(())
    }

    /// Whether the next task of a batch would meet the same.
    pub(super) fn stops_other_tasks(&self) -> bool {
        matches!(self, Self::Setback(Setback::Postponed) | Self::RunEnded | Self::Abandoned(_) | Self::LeaseLost)
            || self.is_passing_error()
    }

    /// The store or a service is only busy or out of reach, which is not the task's fault.
    pub(super) fn is_passing_error(&self) -> bool {
        matches!(self, Self::Error(error) if is_passing(error))
    }
}

impl MayConflict for Interruption {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Error(error) if error.is_conflict())
    }
}

impl<E: Into<EngineError>> From<E> for Interruption {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

fn is_passing(error: &EngineError) -> bool {
    matches!(error, EngineError::Store(StoreError::Unavailable(_) | StoreError::Conflict) | EngineError::Service(_))
}
