//! A clock that follows tokio's, so that days pass in moments.

use std::sync::Arc;

use chrono::{SubsecRound, TimeDelta};
use crawler_domain::Time;
use crawler_engine::Clock;
use parking_lot::Mutex;
use tokio::time::Instant;

/// 2026-01-05 00:00 UTC.
const START: Time = Time::from_timestamp_nanos(1_767_571_200_000_000_000);

/// Follows tokio's paused clock, which jumps ahead whenever every task is asleep.
#[derive(Clone, Copy)]
pub(crate) struct VirtualClock(Instant);

impl VirtualClock {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Time {
        (START + TimeDelta::from_std(self.0.elapsed()).unwrap_or_default()).trunc_subsecs(3)
    }
}

/// The crawler's own clock, which may run ahead of the marketplace's and the receivers'.
pub(crate) struct MachineClock {
    pub(crate) true_clock: VirtualClock,
    pub(crate) ahead: Arc<Mutex<TimeDelta>>,
}

impl Clock for MachineClock {
    fn now(&self) -> Time {
        self.true_clock.now() + *self.ahead.lock()
    }
}

/// Runs `story` on one thread and a paused clock, with all chance drawn from `seed`.
pub fn in_virtual_time<T>(seed: u64, story: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    fastrand::seed(seed);
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?.block_on(Box::pin(story))
}
