//! What one request has shown, and what that means for its agent, the pool and whoever asked.

use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestRole {
    Ordinary,
    /// The one request that finds out whether an outage is over.
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestOutcome {
    Success,
    /// The marketplace works, and has no such thing.
    NotFound,
    /// A redirect or `robots.txt`, which proves nothing about the data routes.
    Intermediate,
    TokenIssued,
    /// A 400 or 401 for a stored token.
    TokenExpired,
    /// A 400 or 401 for a token just issued.
    TokenRefused,
    /// A 200 whose JSON cannot be understood.
    Unreadable,
    /// A 5xx.
    ServerTrouble,
    TimedOut,
    /// Anything else, such as a 200 that is not JSON.
    OtherError,
    /// A 429, with the time that its `Retry-After` names.
    TooManyRequests(Option<Time>),
    /// A 403, likewise.
    Forbidden(Option<Time>),
    /// A 503 that names when to come back.
    Maintenance(Time),
}

/// Why a read brought no answer, by what it costs whoever asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setback {
    /// No budget, a pause, a 429 or too little time. It costs no attempt.
    Postponed,
    /// The request must be made again through no fault of its own. It costs no attempt, unless it keeps happening.
    Deferred(String),
    /// The outage goes on. It costs no attempt.
    FailedProbe(String),
    /// Likewise, but the pause cannot grow any longer, so this requester may be the trouble itself.
    FailedProbeAtMaxPause(String),
    Failed(String),
}

impl Setback {
    /// Nothing, if no request went wrong.
    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Postponed => None,
            Self::Deferred(cause)
            | Self::FailedProbe(cause)
            | Self::FailedProbeAtMaxPause(cause)
            | Self::Failed(cause) => Some(cause),
        }
    }
}

impl RequestOutcome {
    /// The outcome that an agent is judged by when a failure is known not to be its fault: during an outage, or when
    /// what it asked for is broken.
    #[must_use]
    pub fn excused(self) -> Self {
        match self {
            Self::TokenRefused => Self::TokenExpired,
            _ if self.is_failure() => Self::Intermediate,
            _ => self,
        }
    }

    /// Whether the marketplace's data routes are shown to work.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Success | Self::NotFound)
    }

    /// Unreadable JSON adds to no run of failures, but it does fail a probe: it may be a maintenance notice.
    pub fn is_sign_of_outage(self, role: RequestRole) -> bool {
        match self {
            Self::Unreadable => role == RequestRole::Probe,
            Self::TooManyRequests(_) | Self::Forbidden(_) | Self::Maintenance(_) => true,
            _ => self.is_failure(),
        }
    }

    /// What it costs whoever asked, unless the read can go on.
    pub fn setback(self, role: RequestRole, is_at_max_pause: bool, cause: &str) -> Option<Setback> {
        let cause = cause.to_owned();
        match (self, role) {
            (Self::TooManyRequests(_), RequestRole::Ordinary) => Some(Setback::Postponed),
            (Self::Maintenance(_), RequestRole::Ordinary) => Some(Setback::Deferred(cause)),
            (Self::TooManyRequests(_) | Self::Maintenance(_), RequestRole::Probe) => Some(Setback::FailedProbe(cause)),
            (Self::Forbidden(_), _) => Some(Setback::Failed(cause)),
            _ if !self.is_failure() => None,
            (_, RequestRole::Ordinary) => Some(Setback::Failed(cause)),
            (_, RequestRole::Probe) if is_at_max_pause => Some(Setback::FailedProbeAtMaxPause(cause)),
            (_, RequestRole::Probe) => Some(Setback::FailedProbe(cause)),
        }
    }

    pub(super) fn health_change(self) -> i64 {
        match self {
            Self::Success | Self::TokenIssued => 5,
            Self::NotFound | Self::Intermediate | Self::TokenExpired | Self::Maintenance(_) => 0,
            Self::TokenRefused | Self::Unreadable | Self::OtherError | Self::Forbidden(_) => -5,
            Self::ServerTrouble | Self::TimedOut => -10,
            Self::TooManyRequests(_) => -20,
        }
    }

    pub(super) fn discards_token(self) -> bool {
        matches!(self, Self::TokenExpired | Self::TokenRefused | Self::TooManyRequests(_))
    }

    /// Something went wrong, other than being told to stop.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::TokenRefused | Self::Unreadable | Self::ServerTrouble | Self::TimedOut | Self::OtherError)
    }
}
