//! The saved copy of the limiter's figures: for people to read, and for a limiter that has lost its own.

use std::collections::BTreeMap;

use chrono::{DurationRound, TimeDelta, Timelike};
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{Seq, serde_as};

use crate::{AgentId, ClockChange, Health, Micros, Time, is_in_future};

/// What the limiter knows of one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meter {
    pub health: Health,
    pub barred_until: Time,
    pub last_used_at: Option<Time>,
    pub used_in_hour: u32,
    pub requests_ever: u64,
}

impl Meter {
    pub const UNUSED: Self = Self {
        health: Health::FULL,
        barred_until: Time::UNIX_EPOCH,
        last_used_at: None,
        used_in_hour: 0,
        requests_ever: 0,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "UsageRow", into = "UsageRow")]
pub struct AgentUsage {
    pub meter: Meter,
    /// In the UTC day of [`UsageState::as_of`].
    pub requests_today: u32,
}

/// Fifty of these are written every minute, so each is a bare array.
#[serde_as]
#[derive(Serialize, Deserialize)]
struct UsageRow(
    Health,
    #[serde_as(as = "Micros")] Time,
    #[serde_as(as = "Option<Micros>", no_default)] Option<Time>,
    u32,
    u64,
    u32,
);

impl From<AgentUsage> for UsageRow {
    fn from(AgentUsage { meter, requests_today }: AgentUsage) -> Self {
        Self(
            meter.health,
            meter.barred_until,
            meter.last_used_at,
            meter.used_in_hour,
            meter.requests_ever,
            requests_today,
        )
    }
}

impl From<UsageRow> for AgentUsage {
    fn from(
        UsageRow(health, barred_until, last_used_at, used_in_hour, requests_ever, requests_today): UsageRow,
    ) -> Self {
        Self { meter: Meter { health, barred_until, last_used_at, used_in_hour, requests_ever }, requests_today }
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageState {
    #[serde_as(as = "Micros")]
    pub as_of: Time,
    /// In the order of [`AgentId::all`].
    pub agents: Vec<AgentUsage>,
    /// The pool's requests in each of the last 24 hours that had any.
    #[serde_as(as = "Seq<(Micros, _)>")]
    pub hours: BTreeMap<Time, u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deref, From, Serialize, Deserialize)]
pub struct Usage(UsageState);

impl Usage {
    pub fn unused(now: Time) -> Self {
        let agents = AgentId::all().map(|_| AgentUsage { meter: Meter::UNUSED, requests_today: 0 }).collect();
        Self(UsageState { as_of: now, agents, hours: BTreeMap::new() })
    }

    /// Adds what the meters have counted since the last time. Meters older than that are ignored.
    pub fn absorb(&mut self, meters: &[Meter], now: Time) {
        if now < self.as_of {
            return;
        }
        let is_new_day = now.date_naive() != self.as_of.date_naive();
        for (agent, &meter) in self.0.agents.iter_mut().zip(meters) {
            let sent = meter.requests_ever.saturating_sub(agent.meter.requests_ever) as u32;
            let earlier_today = if is_new_day { 0 } else { agent.requests_today };
            let in_this_day = if now.hour() > 0 { meter.used_in_hour } else { 0 };
            *agent = AgentUsage { meter, requests_today: in_this_day.max(earlier_today + sent) };
            if sent > 0 {
                *self.0.hours.entry(start_of_hour(now)).or_default() += sent;
            }
        }
        // After a crash the limiter knows of requests that were never saved here. The hour's are among the day's.
        let in_hour = meters.iter().map(|meter| meter.used_in_hour).fold(0, u32::saturating_add);
        let counted: u32 =
            self.hours.range(start_of_hour(now - TimeDelta::hours(1))..).map(|(_, requests)| requests).sum();
        if in_hour > counted {
            *self.0.hours.entry(start_of_hour(now)).or_default() += in_hour - counted;
        }
        self.0.hours.retain(|&hour, _| now - hour < TimeDelta::days(1));
        self.0.as_of = now;
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.as_of = change.past(self.as_of);
        for (hour, requests) in std::mem::take(&mut self.0.hours) {
            *self.0.hours.entry(start_of_hour(change.past(hour))).or_default() += requests;
        }
        for AgentUsage { meter, .. } in &mut self.0.agents {
            meter.last_used_at = meter.last_used_at.map(|at| change.past(at));
        }
    }

    /// The last 24 hours, oldest first, empty ones included.
    pub fn last_day(&self, now: Time) -> impl Iterator<Item = (Time, u32)> {
        let hours = (0..24).rev().map(move |ago| start_of_hour(now) - TimeDelta::hours(ago));
        hours.map(|hour| (hour, self.hours.get(&hour).copied().unwrap_or(0)))
    }

    /// The most that each agent can have used of its hour, had it sent at full speed since these figures were saved.
    pub fn worst_case(&self, per_second: f64, now: Time) -> impl Iterator<Item = Meter> {
        // With the clock put back, nobody knows how long ago that was.
        let since = if is_in_future(self.as_of, now) { TimeDelta::hours(1) } else { now - self.as_of };
        let unseen = (since.as_seconds_f64().max(0.0) * per_second + 1.0).ceil() as u32;
        let meters = self.agents.iter().map(|agent| agent.meter);
        meters.map(move |meter| Meter { used_in_hour: meter.used_in_hour.saturating_add(unseen), ..meter })
    }
}

fn start_of_hour(time: Time) -> Time {
    time.duration_trunc(TimeDelta::hours(1)).unwrap_or(time)
}
