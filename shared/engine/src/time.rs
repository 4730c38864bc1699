//! The clock, and when work must stop. Both are passed in, so that tests can run in virtual time.

use std::time::Duration;

use chrono::{SubsecRound, TimeDelta, Utc};
use crawler_domain::Time;
use tokio_util::sync::CancellationToken;

pub trait Clock: Send + Sync {
    fn now(&self) -> Time;
}

pub struct SystemClock;

impl Clock for SystemClock {
    /// In whole milliseconds, which is what the store's keys keep.
    fn now(&self) -> Time {
        Utc::now().trunc_subsecs(3)
    }
}

/// When work must have been finished or handed back.
#[derive(Clone, Debug)]
pub enum Deadline {
    At(Time),
    /// As soon as the process is told to stop.
    OnStop(CancellationToken),
}

impl Deadline {
    /// Whether work that ends at `time` may still begin.
    pub(crate) fn is_after(&self, time: Time) -> bool {
        match self {
            Self::At(deadline) => time < *deadline,
            Self::OnStop(stop) => !stop.is_cancelled(),
        }
    }
}

pub(crate) fn as_duration(span: TimeDelta) -> Duration {
    span.to_std().unwrap_or_default()
}
