//! What an adaptive seller may spend, and how often its listing is swept.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{
    Interval, Micros, SweepInterval, Time,
    time::{from_seconds, in_days},
};

pub(crate) const OPTIONS_AT_LEAST_EVERY: f64 = 3.0;
pub(crate) const DETAIL_AT_LEAST_EVERY: f64 = 7.0;
const PRICE_MOVE_SHARE: f64 = 0.1;
const SWEEP_SHARE: f64 = 0.2;
/// Reads are made a little before their deadlines, and so a little more often than the deadlines alone would need.
const HEADROOM: f64 = 1.15;

/// The size of the job of following one seller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    pub products: u32,
    pub pages: u32,
    pub interval: Interval,
    pub sweep: SweepInterval,
}

impl Workload {
    /// The requests of one full read.
    pub fn full_read(self) -> u32 {
        self.products.saturating_mul(2).saturating_add(self.pages)
    }

    /// The fewest requests a day with which nothing starves and the listing is swept once an interval.
    pub fn smallest_allowance(self) -> u32 {
        let days = f64::from(self.interval.days());
        let pages = f64::from(self.pages);
        let reads = f64::from(self.products) * (1.0 / OPTIONS_AT_LEAST_EVERY + 1.0 / DETAIL_AT_LEAST_EVERY) / days;
        let reads = reads * HEADROOM;
        let with_sweeps = (reads + self.sweep.sweeps_a_day() * pages).min(reads / (1.0 - SWEEP_SHARE));
        with_sweeps.max(pages / days / SWEEP_SHARE).ceil() as u32
    }
}

/// Requests a day for one seller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    workload: Workload,
    daily_requests: u32,
}

impl Allowance {
    /// With nothing chosen, the allowance is what `full` mode would spend.
    pub fn new(workload: Workload, chosen: Option<u32>) -> Self {
        let as_full = workload.full_read().div_ceil(workload.interval.days().into());
        Self { workload, daily_requests: chosen.unwrap_or(as_full.max(workload.smallest_allowance())).max(1) }
    }

    pub fn daily_requests(self) -> u32 {
        self.daily_requests
    }

    pub fn interval(self) -> Interval {
        self.workload.interval
    }

    /// The smallest allowance that would do, if the catalogue has outgrown this one.
    pub fn outgrown(self) -> Option<u32> {
        Some(self.workload.smallest_allowance()).filter(|&smallest| smallest > self.daily_requests)
    }

    pub fn sweep_every(self) -> TimeDelta {
        let affordable = f64::from(self.daily_requests) * SWEEP_SHARE / f64::from(self.workload.pages);
        from_seconds(86_400.0 / affordable.min(self.workload.sweep.sweeps_a_day()))
    }

    /// How many reads that only a price move prompts the sweep at `now` may make. A share of less than one read a sweep
    /// is rounded so that it comes out right over the day.
    pub(crate) fn price_move_reads(self, now: Time) -> usize {
        let earned_by = |time: Time| (self.earned_in(time - Time::UNIX_EPOCH) * PRICE_MOVE_SHARE) as usize;
        earned_by(now) - earned_by(now - self.sweep_every())
    }

    fn earned_in(self, span: TimeDelta) -> f64 {
        f64::from(self.daily_requests) * in_days(span).max(0.0)
    }
}

/// Requests earned and not yet spent. Retries can overdraw it; later sweeps then plan less.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credit {
    pub requests: f64,
    #[serde_as(as = "Micros")]
    pub as_of: Time,
}

impl Credit {
    pub fn empty(now: Time) -> Self {
        Self { requests: 0.0, as_of: now }
    }

    /// Savings stop at two sweeps' worth, so an idle spell is not followed by a flood.
    #[must_use]
    pub fn accrued(self, allowance: Allowance, now: Time) -> Self {
        let max = allowance.earned_in(allowance.sweep_every() * 2);
        Self { requests: (self.requests + allowance.earned_in(now - self.as_of)).min(max), as_of: now }
    }

    #[must_use]
    pub fn less(self, spent: u32) -> Self {
        Self { requests: self.requests - f64::from(spent), ..self }
    }

    /// The first moment at which some of it is left.
    pub(crate) fn positive_from(self, allowance: Allowance) -> Time {
        if self.requests > 0.0 {
            return Time::UNIX_EPOCH;
        }
        self.as_of
            + from_seconds(-self.requests * 86_400.0 / f64::from(allowance.daily_requests))
            + TimeDelta::microseconds(1)
    }

    pub fn whole_requests(self) -> u32 {
        self.requests as u32
    }
}
