//! What counts as an outage of a destination.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{Backoff, ClockChange, ItemNo, Micros, OutboxId, Time, error::shorten};

const REFUSED_PRODUCTS_THAT_RAISE_DOUBT: usize = 5;
const MIN_VOUCH: TimeDelta = TimeDelta::seconds(1);
const MAX_PROBE_INTERVAL: TimeDelta = TimeDelta::minutes(5);

#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outage {
    #[serde_as(as = "Micros")]
    pub since: Time,
    pub failed_probes: u32,
    #[serde_as(as = "Micros")]
    pub next_probe_at: Time,
}

#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DestinationHealthState {
    #[serde(default)]
    pub outbox: OutboxId,
    pub paused_by_admin: bool,
    /// The admin's pause is of every destination's product events. Only the default outbox's health says so.
    #[serde(default)]
    pub pauses_all: bool,
    /// It answered 410, and gets nothing until an admin resumes it.
    #[serde(default)]
    pub is_gone: bool,
    /// The different products refused since the last success.
    pub refused: Vec<ItemNo>,
    /// It has just shown that it takes other events, so until then a refusal is the event's own fault.
    #[serde_as(as = "Option<Micros>")]
    pub vouched_until: Option<Time>,
    /// It asked for time.
    #[serde_as(as = "Option<Micros>")]
    pub quiet_until: Option<Time>,
    /// It takes messages only so far apart, and has just had one.
    #[serde_as(as = "Option<Micros>")]
    pub next_message_at: Option<Time>,
    pub outage: Option<Outage>,
    pub last_error: Option<String>,
}

/// What may be sent to a destination now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Open,
    /// It has refused several products in a row. Other events will show whether the fault is its own or theirs.
    InDoubt,
    /// It is down, and the next probe is due.
    ProbeDue,
    Closed,
}

/// Whether events can go out, so that an outage does not use up their attempts.
#[derive(Clone, Debug, Default, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct DestinationHealth(DestinationHealthState);

impl DestinationHealth {
    pub fn of(outbox: OutboxId) -> Self {
        Self(DestinationHealthState { outbox, ..Default::default() })
    }

    pub fn is_paused(&self) -> bool {
        self.paused_by_admin || self.is_gone
    }

    /// The end of a wait that it has asked for.
    pub fn waits_until(&self, now: Time) -> Option<Time> {
        self.quiet_until.filter(|&until| now < until)
    }

    /// Whether nothing at all may go to it now, not even a probe.
    pub fn is_held(&self, now: Time) -> bool {
        self.is_paused() || self.quiet_until.max(self.next_message_at).is_some_and(|until| now < until)
    }

    pub fn readiness(&self, now: Time) -> Readiness {
        match self.outage {
            _ if self.is_held(now) => Readiness::Closed,
            Some(outage) if outage.next_probe_at <= now => Readiness::ProbeDue,
            Some(_) => Readiness::Closed,
            None if self.is_in_doubt() => Readiness::InDoubt,
            None => Readiness::Open,
        }
    }

    /// Whether a failure now is the destination's, and costs the event no attempt.
    pub fn is_to_blame(&self) -> bool {
        self.outage.is_some() || self.is_in_doubt()
    }

    pub fn pause(&mut self) {
        self.0.paused_by_admin = true;
    }

    /// It also ends the waits: one that the destination asked for, which may be far too long, and that for the next probe.
    pub fn resume(&mut self, now: Time) {
        (self.0.paused_by_admin, self.0.pauses_all, self.0.quiet_until) = (false, false, None);
        self.0.outage.iter_mut().for_each(|outage| outage.next_probe_at = now);
        if self.is_gone {
            self.mend(now);
        }
    }

    pub fn pause_all(&mut self) {
        (self.0.paused_by_admin, self.0.pauses_all) = (true, true);
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.quiet_until = self.quiet_until.map(|until| change.wait(until));
        self.0.next_message_at = self.next_message_at.map(|at| change.wait(at));
        self.0.vouched_until = None;
        if let Some(outage) = &mut self.0.outage {
            (outage.since, outage.next_probe_at) = (change.past(outage.since), change.wait(outage.next_probe_at));
        }
    }

    /// An event went through. One that was already on its way does not cut short a wait that was asked for.
    pub fn recover(&mut self, now: Time) {
        self.0.refused.clear();
        self.0.outage = None;
        if !self.is_gone && self.waits_until(now).is_none() {
            self.0.last_error = None;
        }
    }

    /// An admin has given it a new address, or resumed it after a 410.
    pub fn mend(&mut self, now: Time) {
        self.0.is_gone = false;
        self.0.quiet_until = None;
        self.recover(now);
    }

    pub fn refuse(&mut self, product: ItemNo, cause: &str, now: Time) {
        self.0.last_error = Some(shorten(cause));
        let is_vouched_for = self.vouched_until.is_some_and(|until| now < until);
        if !is_vouched_for && !self.is_to_blame() && !self.refused.contains(&product) {
            self.0.refused.push(product);
        }
    }

    /// It took another event. That holds for less than a retry's wait, so an outage costs each event about one attempt.
    pub fn vouch(&mut self, backoff: Backoff, now: Time) {
        self.recover(now);
        self.0.vouched_until = Some(now + (backoff.delay(0, "destination") / 2).max(MIN_VOUCH));
    }

    /// It refused other events too, or there were none to try.
    pub fn confirm_doubt(&mut self, backoff: Backoff, now: Time) {
        if self.is_in_doubt() {
            self.begin_outage(backoff, now);
        }
    }

    pub fn go_down(&mut self, cause: &str, backoff: Backoff, now: Time) {
        self.0.last_error = Some(shorten(cause));
        self.begin_outage(backoff, now);
    }

    /// It answered 429 or 503, and said when to come back.
    pub fn wait(&mut self, cause: &str, until: Time) {
        self.0.last_error = Some(shorten(cause));
        self.0.quiet_until = self.quiet_until.max(Some(until));
    }

    pub fn hold_next_message(&mut self, until: Time) {
        self.0.next_message_at = Some(until);
    }

    pub fn note_gone(&mut self, cause: &str) {
        self.0.last_error = Some(shorten(cause));
        self.0.is_gone = true;
    }

    /// Takes the turn to probe, if it has come. The probe counts as failed until a success ends the outage.
    pub fn take_probe(&mut self, backoff: Backoff, now: Time) -> bool {
        let Some(outage) = self.0.outage.as_mut().filter(|outage| outage.next_probe_at <= now) else { return false };
        outage.failed_probes += 1;
        outage.next_probe_at = next_probe(outage.failed_probes, backoff, now);
        true
    }

    fn is_in_doubt(&self) -> bool {
        self.refused.len() >= REFUSED_PRODUCTS_THAT_RAISE_DOUBT
    }

    fn begin_outage(&mut self, backoff: Backoff, now: Time) {
        let next_probe_at = next_probe(0, backoff, now);
        self.0.outage.get_or_insert(Outage { since: now, failed_probes: 0, next_probe_at });
    }
}

fn next_probe(failed_probes: u32, backoff: Backoff, now: Time) -> Time {
    now + backoff.delay(failed_probes, "destination").min(MAX_PROBE_INTERVAL)
}
