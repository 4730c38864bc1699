use chrono::TimeDelta;
use derive_more::{Deref, From};

use crate::{Backoff, ItemNo, Time, error::shorten};

const REFUSED_PRODUCTS_THAT_MEAN_DOWN: usize = 5;
const MAX_PROBE_INTERVAL: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outage {
    pub since: Time,
    pub failed_probes: u32,
    pub next_probe_at: Time,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DestinationHealthState {
    pub paused_by_admin: bool,
    /// The different products refused since the last success.
    pub refused: Vec<ItemNo>,
    pub outage: Option<Outage>,
    pub last_error: Option<String>,
}

/// Whether events can go out, so that an outage does not use up their attempts.
#[derive(Clone, Debug, Default, PartialEq, Deref, From)]
pub struct DestinationHealth(DestinationHealthState);

impl DestinationHealth {
    pub fn set_paused(&mut self, paused: bool) {
        self.0.paused_by_admin = paused;
    }

    /// An event went through, or an admin says that the destination is mended.
    pub fn recover(&mut self) {
        self.0 = DestinationHealthState { paused_by_admin: self.paused_by_admin, ..Default::default() };
    }

    pub fn refuse(&mut self, product: ItemNo, cause: &str, backoff: Backoff, now: Time) {
        self.0.last_error = Some(shorten(cause));
        if self.outage.is_none() && !self.refused.contains(&product) {
            self.0.refused.push(product);
        }
        if self.refused.len() >= REFUSED_PRODUCTS_THAT_MEAN_DOWN {
            self.go_down(cause, backoff, now);
        }
    }

    pub fn go_down(&mut self, cause: &str, backoff: Backoff, now: Time) {
        self.0.last_error = Some(shorten(cause));
        self.0.outage.get_or_insert(Outage {
            since: now,
            failed_probes: 0,
            next_probe_at: next_probe(0, backoff, now),
        });
    }

    /// Takes the turn to probe, if it has come. The probe counts as failed until a success ends the outage.
    pub fn take_probe(&mut self, backoff: Backoff, now: Time) -> bool {
        let Some(outage) = self.0.outage.as_mut().filter(|outage| outage.next_probe_at <= now) else { return false };
        outage.failed_probes += 1;
        outage.next_probe_at = next_probe(outage.failed_probes, backoff, now);
        true
    }
}

fn next_probe(failed_probes: u32, backoff: Backoff, now: Time) -> Time {
    now + backoff.delay(failed_probes, "destination").min(MAX_PROBE_INTERVAL)
}
