//! When the marketplace says stop, the whole pool stops.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{ClockChange, Health, KnownGood, Micros, RequestOutcome, RequestRole, Time, error::shorten};

const MAX_FAILURES_IN_A_ROW: usize = 10;
/// The healthiest agent is lent first, so one this weak shows that failures are wearing the whole pool down.
const WEAK_HEALTH: u8 = 60;
/// How long failures are put down to what was asked for, once the known-good request has been answered.
const VOUCHED_FOR: TimeDelta = TimeDelta::minutes(5);
const MAX_BACKOFF: TimeDelta = TimeDelta::hours(1);

/// Who asks for a request. The pool only needs to tell one from another.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, From, Serialize, Deserialize)]
pub struct RequesterId(String);

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pause {
    #[serde_as(as = "Micros")]
    pub since: Time,
    #[serde_as(as = "Micros")]
    pub until: Time,
    /// The pause's length when the marketplace names none. It doubles with each failed probe.
    #[serde_as(as = "Micros")]
    pub backoff: TimeDelta,
    pub cause: String,
    /// The marketplace keeps failing. Otherwise it has told the crawler to stop.
    #[serde(default)]
    pub is_outage: bool,
    /// Who probes now, or probed last.
    pub prober: Option<RequesterId>,
    #[serde_as(as = "Option<Micros>")]
    pub probing_until: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Open,
    /// The pause has run out, and one requester may find out whether the trouble has too.
    OneProbe,
    Closed,
}

#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolState {
    pub paused_by_admin: bool,
    pub pause: Option<Pause>,
    /// The different requesters that have failed since the last success.
    pub failing: Vec<RequesterId>,
    /// When a request timed out, and which, if none has been answered since.
    #[serde_as(as = "Option<(Micros, _)>")]
    pub silence: Option<(Time, String)>,
    pub known_good: Option<KnownGood>,
    /// Who is asking the known-good request, and until when. Nobody else sends meanwhile.
    #[serde_as(as = "Option<(_, Micros)>")]
    pub outage_test: Option<(RequesterId, Time)>,
    /// Until then, failures cost no health.
    #[serde_as(as = "Option<Micros>")]
    pub vouched_until: Option<Time>,
    /// The gap between requests that robots.txt asks for.
    #[serde_as(as = "Micros")]
    #[serde(default)]
    pub crawl_delay: TimeDelta,
}

/// Whether requests may leave.
#[derive(Clone, Debug, Default, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Pool(PoolState);

impl Pool {
    pub fn set_paused(&mut self, paused: bool) {
        self.0.paused_by_admin = paused;
    }

    pub fn admission(&self, now: Time) -> Admission {
        match &self.pause {
            _ if self.paused_by_admin => Admission::Closed,
            None => Admission::Open,
            Some(pause) if now < pause.until || pause.probing_until.is_some_and(|until| now < until) => {
                Admission::Closed
            }
            Some(_) => Admission::OneProbe,
        }
    }

    /// Whether `requester` holds the turn to probe and may use it.
    pub fn is_probing(&self, requester: &RequesterId, now: Time) -> bool {
        let may_send = |pause: &Pause| pause.until <= now && pause.probing_until.is_some_and(|until| now < until);
        !self.paused_by_admin && self.is_probe_held_by(requester) && self.pause.as_ref().is_some_and(may_send)
    }

    pub fn take_probe(&mut self, requester: &RequesterId, lease: TimeDelta, now: Time) -> bool {
        let is_free = self.admission(now) == Admission::OneProbe;
        if let Some(pause) = self.0.pause.as_mut().filter(|_| is_free) {
            (pause.prober, pause.probing_until) = (Some(requester.clone()), Some(now + lease));
        }
        is_free
    }

    /// The prober learnt nothing, so another may try at once.
    pub fn give_up_probe(&mut self, requester: &RequesterId) {
        let is_held = self.is_probe_held_by(requester);
        if let Some(pause) = self.0.pause.as_mut().filter(|_| is_held) {
            pause.probing_until = None;
        }
    }

    /// Whether an answer would change anything: there is a pause, or a run of failures, to end.
    pub fn is_troubled(&self) -> bool {
        self.pause.is_some() || !self.failing.is_empty() || self.silence.is_some()
    }

    /// Applies what a request has shown about the marketplace. `cause` describes a failure.
    pub fn record(
        &mut self,
        requester: &RequesterId,
        role: RequestRole,
        outcome: RequestOutcome,
        cause: &str,
        first_pause: TimeDelta,
        now: Time,
    ) {
        let silence = self.0.silence.take().unwrap_or_else(|| (now, shorten(cause)));
        self.0.silence = (outcome == RequestOutcome::TimedOut).then_some(silence);
        match outcome {
            RequestOutcome::TooManyRequests(retry_at) | RequestOutcome::Forbidden(retry_at) => {
                self.note_refusal(requester, cause, retry_at, first_pause, now);
            }
            RequestOutcome::Maintenance(until) => self.note_refusal(requester, cause, Some(until), first_pause, now),
            _ if outcome.is_answer() => self.note_answer(requester, now),
            _ if outcome.is_sign_of_outage(role) => self.note_failure(requester, cause, first_pause, now),
            _ => {}
        }
    }

    /// Whether this failure should be followed by the known-good request before it is taken for an outage.
    pub fn needs_outage_test(
        &self,
        requester: &RequesterId,
        outcome: RequestOutcome,
        health: Health,
        now: Time,
    ) -> bool {
        if !outcome.is_failure() || self.known_good.is_none() {
            return false;
        }
        let would_pause = outcome.is_sign_of_outage(RequestRole::Ordinary)
            && !self.failing.contains(requester)
            && self.failing.len() + 1 >= MAX_FAILURES_IN_A_ROW;
        let is_wearing_down = health.get() <= WEAK_HEALTH && !self.is_vouched_for(now);
        self.is_probe_held_by(requester) || (self.pause.is_none() && (would_pause || is_wearing_down))
    }

    /// Returns the request to ask, unless someone else is asking it already.
    pub fn begin_outage_test(&mut self, requester: &RequesterId, lease: TimeDelta, now: Time) -> Option<KnownGood> {
        if self.is_tested_by_another(requester, now) {
            return None;
        }
        self.0.outage_test = Some((requester.clone(), now + lease));
        self.known_good.clone()
    }

    /// The marketplace works, so it is what was asked for that is broken.
    pub fn pass_outage_test(&mut self, requester: &RequesterId, now: Time) {
        self.0.outage_test = None;
        self.0.vouched_until = Some(now + VOUCHED_FOR);
        self.note_answer(requester, now);
    }

    pub fn fail_outage_test(&mut self, requester: &RequesterId, cause: &str, first_pause: TimeDelta, now: Time) {
        self.0.outage_test = None;
        self.0.vouched_until = None;
        if self.is_probe_held_by(requester) {
            self.note_outage(requester, cause, first_pause, now);
        } else if self.pause.is_none() {
            let cause = format!("tasks keep failing, as does a request that worked before; the last: {cause}");
            self.note_outage(requester, &cause, first_pause, now);
        }
    }

    pub fn is_tested_by_another(&self, requester: &RequesterId, now: Time) -> bool {
        self.outage_test.as_ref().is_some_and(|(tester, until)| tester != requester && now < *until)
    }

    pub fn is_vouched_for(&self, now: Time) -> bool {
        self.vouched_until.is_some_and(|until| now < until)
    }

    pub fn would_remember(&self, request: &KnownGood) -> bool {
        request.should_replace(self.known_good.as_ref())
    }

    pub fn remember(&mut self, request: &KnownGood) {
        if self.would_remember(request) {
            self.0.known_good = Some(request.clone());
        }
    }

    pub fn set_crawl_delay(&mut self, delay: TimeDelta) {
        self.0.crawl_delay = delay;
    }

    /// Only a probe ends a pause: any other answer belongs to a request that left before it began.
    pub fn note_answer(&mut self, requester: &RequesterId, now: Time) {
        self.0.failing.clear();
        self.0.silence = None;
        if self.is_probe_held_by(requester) && self.pause.as_ref().is_some_and(|pause| pause.until <= now) {
            self.0.pause = None;
        }
        self.give_up_probe(requester);
    }

    /// A 429, a 403, or a 503 that names its end. `retry_at` is the marketplace's own word, which no later refusal shortens.
    pub fn note_refusal(
        &mut self,
        requester: &RequesterId,
        cause: &str,
        retry_at: Option<Time>,
        first_pause: TimeDelta,
        now: Time,
    ) {
        let was_probe = self.is_probe_held_by(requester);
        self.0.failing.clear();
        match &mut self.0.pause {
            None => {
                let until = retry_at.unwrap_or(now + first_pause);
                let cause = shorten(cause);
                self.0.pause = Some(Pause {
                    since: now,
                    until,
                    backoff: first_pause,
                    cause,
                    is_outage: false,
                    prober: Some(requester.clone()),
                    probing_until: None,
                });
            }
            Some(pause) => {
                if was_probe {
                    pause.backoff = (pause.backoff * 2).min(MAX_BACKOFF.max(first_pause));
                    pause.probing_until = None;
                }
                pause.until = pause.until.max(retry_at.unwrap_or(now + pause.backoff));
                (pause.cause, pause.is_outage) = (shorten(cause), false);
            }
        }
    }

    /// Any other failure of a request.
    pub fn note_failure(&mut self, requester: &RequesterId, cause: &str, first_pause: TimeDelta, now: Time) {
        if self.is_probe_held_by(requester) {
            self.note_outage(requester, cause, first_pause, now);
        } else if self.pause.is_none() && !self.failing.contains(requester) {
            self.0.failing.push(requester.clone());
            if self.failing.len() >= MAX_FAILURES_IN_A_ROW {
                let cause = format!("{MAX_FAILURES_IN_A_ROW} tasks failed in a row; the last: {cause}");
                self.note_outage(requester, &cause, first_pause, now);
            }
        }
    }

    /// Whoever was probing or testing is gone.
    pub fn release_turns(&mut self) {
        self.0.outage_test = None;
        self.0.pause.iter_mut().for_each(|pause| pause.probing_until = None);
    }

    /// A pause that began by the right clock keeps its end, since the marketplace may have named it.
    pub fn follow_clock(&mut self, change: ClockChange) {
        (self.0.vouched_until, self.0.silence) = (None, None);
        self.0.known_good.iter_mut().for_each(|request| request.at = change.past(request.at));
        if let Some(pause) = self.0.pause.as_mut().filter(|pause| pause.since > change.now()) {
            (pause.since, pause.until) = (change.past(pause.since), change.wait(pause.until));
        }
    }

    pub fn is_at_max_pause(&self) -> bool {
        self.pause.as_ref().is_some_and(|pause| pause.backoff >= MAX_BACKOFF)
    }

    fn note_outage(&mut self, requester: &RequesterId, cause: &str, first_pause: TimeDelta, now: Time) {
        self.note_refusal(requester, cause, None, first_pause, now);
        self.0.pause.iter_mut().for_each(|pause| pause.is_outage = true);
    }

    fn is_probe_held_by(&self, requester: &RequesterId) -> bool {
        self.pause
            .as_ref()
            .is_some_and(|pause| pause.prober.as_ref() == Some(requester) && pause.probing_until.is_some())
    }
}
