//! Who goes next when several classes wait for the pool's limit on each second.

use chrono::TimeDelta;

use crate::{RequestClass, Time};

#[derive(Clone, Copy, Debug, Default)]
pub struct WaitOrder {
    waiting_until: [Time; 4],
    passed_over: [u8; 4],
}

impl WaitOrder {
    /// A class that has let this many requests go first is next.
    pub const MAX_PASSED_OVER: u8 = 4;
    /// A waiter asks again sooner than this. One that does not has gone.
    pub const WAIT_LASTS: TimeDelta = TimeDelta::milliseconds(300);

    pub fn is_overdue(&self, class: RequestClass) -> bool {
        self.passed_over[class.index()] >= Self::MAX_PASSED_OVER
    }

    /// Whether a class that goes before `class` is waiting.
    pub fn must_yield(&self, class: RequestClass, now: Time) -> bool {
        let rank = |class| (!self.is_overdue(class), class);
        RequestClass::ALL.iter().any(|&other| self.is_waiting(other, now) && rank(other) < rank(class))
    }

    pub fn note_waiting(&mut self, class: RequestClass, now: Time) {
        self.waiting_until[class.index()] = now + Self::WAIT_LASTS;
    }

    pub fn note_grant(&mut self, class: RequestClass, now: Time) {
        self.waiting_until[class.index()] = Time::UNIX_EPOCH;
        for &other in RequestClass::ALL {
            let count = self.passed_over[other.index()];
            self.passed_over[other.index()] = if self.is_waiting(other, now) { count.saturating_add(1) } else { 0 };
        }
    }

    fn is_waiting(&self, class: RequestClass, now: Time) -> bool {
        now < self.waiting_until[class.index()]
    }
}
