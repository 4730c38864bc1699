//! How an hour's requests are shared among checks, listings, refreshes and routine reads.

use chrono::TimeDelta;
use strum::VariantArray;

use crate::{Meter, Time, time::from_seconds};

/// Routine reads get this much of an hour, however much else is asked for.
const ROUTINE_FLOOR: f64 = 0.25;
/// The same for each other class, as a part of the reserve.
const URGENT_FLOOR: f64 = 0.125;

/// What a request is for, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum RequestClass {
    Check,
    Listing,
    Refresh,
    Routine,
}

impl RequestClass {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn index(self) -> usize {
        self as usize
    }
}

/// The share of each hour that routine reads leave to the other classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reserve(f64);

impl Reserve {
    pub const NONE: Self = Self(0.0);
    pub const MAX_SHARE: f64 = 0.5;

    pub const fn of_share(share: f64) -> Self {
        Self(share.clamp(0.0, Self::MAX_SHARE))
    }

    /// The share of the hour that the other classes leave to `class`, so that it cannot be starved.
    pub fn floor(self, class: RequestClass) -> f64 {
        if class == RequestClass::Routine { ROUTINE_FLOOR } else { self.0 * URGENT_FLOOR }
    }

    /// The share of the hour that `class` leaves to more urgent ones, once it has had its floor.
    pub fn headroom(self, class: RequestClass) -> f64 {
        match class {
            RequestClass::Check => 0.0,
            RequestClass::Listing => self.0 * 0.5,
            RequestClass::Refresh => self.0 * 0.75,
            RequestClass::Routine => self.0,
        }
    }

    /// What routine reads may use of `requests`.
    pub fn routine_part(self, requests: u64) -> u64 {
        requests - portion(requests, self.0)
    }
}

/// The last hour's requests for checks, listings and refreshes, as the limiter has counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UrgentUse {
    pub requests: [u64; 3],
    /// When the oldest request of any class was sent.
    pub oldest_at: Option<Time>,
}

/// The sliding hour of the whole pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoolHour {
    reserve: Reserve,
    /// What the agents that can be lent may send in an hour.
    budget: u64,
    free: u64,
    used: [u64; 4],
    oldest_at: Time,
    newest_at: Time,
}

impl PoolHour {
    pub fn new(reserve: Reserve, agent_per_hour: u32, meters: &[Meter], urgent: UrgentUse, now: Time) -> Self {
        let lendable = || meters.iter().filter(|meter| meter.barred_until <= now);
        let total: u64 = meters.iter().map(|meter| u64::from(meter.used_in_hour)).sum();
        let [checks, listings, refreshes] = urgent.requests;
        let oldest_at = urgent.oldest_at.unwrap_or(now);
        Self {
            reserve,
            budget: lendable().count() as u64 * u64::from(agent_per_hour),
            free: lendable().map(|meter| u64::from(agent_per_hour.saturating_sub(meter.used_in_hour))).sum(),
            used: [checks, listings, refreshes, total.saturating_sub(checks + listings + refreshes)],
            oldest_at,
            newest_at: meters.iter().filter_map(|meter| meter.last_used_at).fold(oldest_at, Time::max),
        }
    }

    /// The requests that `class` may send before any more of the hour is freed.
    pub fn available(&self, class: RequestClass) -> u64 {
        let beyond_floors = self.free.saturating_sub(self.floors_of_others(class));
        beyond_floors.min(self.unspent_floor(class)).max(self.free.saturating_sub(self.kept_from(class)))
    }

    /// Whether `class` must wait although some agent has requests left.
    pub fn holds_back(&self, class: RequestClass) -> bool {
        self.free > 0 && self.available(class) == 0
    }

    /// When the last of `requests` more can leave. The past hour's are taken to have been evenly spread.
    pub fn time_for(&self, class: RequestClass, requests: u64, per_second: f64, now: Time) -> Time {
        let at_full_speed = |requests: u64| now + from_seconds(requests as f64 / per_second);
        let available = self.available(class);
        let Some(waiting) = requests.checked_sub(available + 1) else { return at_full_speed(requests) };

        // Each request that must wait takes the place of one that was sent an hour before it.
        let used: u64 = self.used.iter().sum();
        let overdrawn = if available == 0 { self.kept_from(class).saturating_sub(self.free) } else { 0 };
        let each_hour = (used + available).saturating_sub(overdrawn).max(1);
        let place = waiting % each_hour + overdrawn;
        let replaced = match place.checked_sub(used) {
            Some(ahead) => at_full_speed(ahead),
            None => {
                let spread = (self.newest_at - self.oldest_at).as_seconds_f64();
                self.oldest_at + from_seconds(spread * place as f64 / used as f64)
            }
        };
        let hours = (waiting / each_hour + 1) as f64;
        (replaced + from_seconds(hours * TimeDelta::hours(1).as_seconds_f64())).max(at_full_speed(requests))
    }

    fn kept_from(&self, class: RequestClass) -> u64 {
        self.floors_of_others(class).max(portion(self.budget, self.reserve.headroom(class)))
    }

    fn floors_of_others(&self, class: RequestClass) -> u64 {
        RequestClass::ALL.iter().filter(|&&other| other != class).map(|&other| self.unspent_floor(other)).sum()
    }

    fn unspent_floor(&self, class: RequestClass) -> u64 {
        portion(self.budget, self.reserve.floor(class)).saturating_sub(self.used[class.index()])
    }
}

fn portion(requests: u64, share: f64) -> u64 {
    (requests as f64 * share).round() as u64
}
