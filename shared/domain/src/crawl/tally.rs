//! A run's counts. They are added to, never replaced, so that workers need not take turns.

use serde::{Deserialize, Serialize};

use crate::rate::percent;

/// A run's counts. As a step, it is what one transaction adds to them, which may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Add, derive_more::Sub, Serialize, Deserialize)]
pub struct Tally {
    pub total: i64,
    /// Every ended task, failed and cancelled ones included.
    pub completed: i64,
    pub failed: i64,
    /// Tasks that ended unread because their run had.
    #[serde(default)]
    pub cancelled: i64,
    /// Reads that completed without showing the product's stock.
    #[serde(default)]
    pub unconfirmed: i64,
    pub requests: i64,
    pub warnings: i64,
    /// Listing entries and responses that held a value that could not be read.
    pub unreadable: i64,
}

impl Tally {
    pub fn progress_rate(&self) -> f64 {
        percent(self.completed, self.total)
    }

    pub fn success_rate(&self) -> f64 {
        let tried = self.completed - self.cancelled;
        percent(tried - self.failed, tried)
    }

    pub fn unfinished(&self) -> i64 {
        self.total - self.completed
    }
}
