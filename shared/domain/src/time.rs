//! Times and waits. Nothing here reads a clock, so that a simulation replays exactly.

use chrono::{DateTime, TimeDelta, Utc};

use crate::DataHash;

pub type Time = DateTime<Utc>;

/// Machines' clocks differ by less than this.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(5);

/// Whether the time of something that has happened can only have come from a clock that was wrong.
pub fn is_in_future(time: Time, now: Time) -> bool {
    time - now > CLOCK_SKEW
}

pub(crate) fn in_days(span: TimeDelta) -> f64 {
    span.as_seconds_f64() / 86_400.0
}

pub(crate) fn from_seconds(seconds: f64) -> TimeDelta {
    const TEN_YEARS: f64 = 10.0 * 365.0 * 86_400.0;
    TimeDelta::microseconds((seconds.clamp(0.0, TEN_YEARS) * 1e6).round() as i64)
}

/// Retry delays: the first, then four times longer each time, each within ±20%.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backoff(TimeDelta);

impl Backoff {
    pub fn starting_at(first: TimeDelta) -> Self {
        Self(first)
    }

    /// The jitter comes from `subject`, so different subjects spread out and a replay is exact.
    pub fn delay(self, earlier_failures: u32, subject: &str) -> TimeDelta {
        let jitter = 0.8 + 0.4 * DataHash::of(format!("{subject}/{earlier_failures}").as_bytes()).as_fraction();
        from_seconds(self.0.as_seconds_f64() * 4f64.powi(earlier_failures.min(16) as i32) * jitter)
    }
}
