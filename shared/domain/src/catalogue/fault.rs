//! Reads that left a stored value unconfirmed, and how long such a product rests.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{Interval, Micros, Time};

/// However long a product has failed or been unlisted, it is asked for again after this many intervals.
const MAX_REST_INTERVALS: i32 = 7;
/// The first rest is this part of an interval, which is one sweep of a daily seller.
const FIRST_REST_DIVISOR: i32 = 48;

/// Whether a read found the stock different from the read before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StockRead {
    Moved,
    Unchanged,
}

impl StockRead {
    pub fn moved_if(has_moved: bool) -> Self {
        if has_moved { Self::Moved } else { Self::Unchanged }
    }
}

/// How far a response that was understood can be trusted.
pub(super) struct Answer {
    /// Nothing, if the stock could not be read from it.
    pub(super) stock: Option<StockRead>,
    pub(super) left_stale_value: bool,
}

/// What was wrong with the latest read of a detail or of the options.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadFault {
    /// Reads in a row that brought nothing of use. It is 0 if the latest was answered, but left a stale value.
    pub failures: u8,
    #[serde_as(as = "Micros")]
    pub at: Time,
}

impl ReadFault {
    /// Each further failure makes the rest four times longer.
    pub(super) fn rests_until(self, interval: Interval) -> Time {
        let Some(earlier_failures) = self.failures.checked_sub(1) else { return self.at };
        let rest = interval.span() / FIRST_REST_DIVISOR * 4i32.pow(earlier_failures.min(5).into());
        self.at + capped(rest, interval)
    }
}

/// An unlisted product rests for as long as it had been unlisted at its last read, so the gaps double.
pub(super) fn unlisted_rests_until(unlisted_at: Time, read_at: Time, interval: Interval) -> Time {
    read_at + capped(read_at - unlisted_at, interval)
}

fn capped(rest: TimeDelta, interval: Interval) -> TimeDelta {
    rest.clamp(TimeDelta::zero(), interval.span() * MAX_REST_INTERVALS)
}
