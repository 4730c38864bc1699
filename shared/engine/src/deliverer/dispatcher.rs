//! Which of a destination's events go out now: as many at a time as it takes, or a test while it may be down.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use chrono::TimeDelta;
use crawler_domain::{EventId, ItemNo, Readiness, RequestRole, Time};
use crawler_store::StoreError;
use futures::{StreamExt, stream::FuturesUnordered};

use super::{
    due_entries::DueEntries,
    entries::{Entries, Flow},
    outage_test,
};
use crate::{
    EngineError,
    error::{Result, unless_conflict},
    log::Progress,
    time::as_duration,
};

const ENTRIES_PER_POLL: usize = 256;
const POLL_INTERVAL: TimeDelta = TimeDelta::milliseconds(250);
/// The index may go on listing an entry that has been dealt with.
const INDEX_LAG: TimeDelta = TimeDelta::seconds(1);
/// After this long it finishes what is in flight, so that word of a problem need not wait behind a backlog.
const MAX_TURN: TimeDelta = TimeDelta::seconds(20);

pub(super) struct Dispatcher<'a> {
    entries: &'a Entries<'a>,
    source: &'a DueEntries,
    due: VecDeque<(ItemNo, EventId)>,
    busy: BTreeSet<ItemNo>,
    handled_at: BTreeMap<EventId, Time>,
    next_poll: Option<Time>,
    may_have_more: bool,
}

impl<'a> Dispatcher<'a> {
    pub(super) fn new(entries: &'a Entries<'a>, source: &'a DueEntries) -> Self {
        let (due, busy, handled_at) = Default::default();
        Self { entries, source, due, busy, handled_at, next_poll: None, may_have_more: false }
    }

    /// Delivers until nothing is due or its turn is over. After an error, what is in flight still finishes.
    pub(super) async fn run(mut self) -> Result<Progress> {
        let (entries, sender) = (self.entries, self.entries.sender);
        let (context, pace) = (sender.context, sender.destination.pace());
        // Where every message costs a gap, a turn is one message.
        let turn_ends = context.now() + if pace.gap.is_zero() { MAX_TURN } else { pace.gap };
        let mut in_flight = FuturesUnordered::new();
        let mut outcome = Ok(());
        let mut damage = Ok(());
        loop {
            if outcome.is_ok() && sender.has_time() && context.now() < turn_ends {
                outcome = self.poll().await;
                while in_flight.len() < pace.messages_in_flight
                    && let Some(group) = self.next_group(pace.events_per_message)
                {
                    in_flight.push(async move {
                        let ids: Vec<_> = group.iter().map(|&(_, id)| id).collect();
                        (group, entries.deliver(&ids, RequestRole::Ordinary).await)
                    });
                }
            }
            let Ok(finished) = tokio::time::timeout(as_duration(POLL_INTERVAL), in_flight.next()).await else {
                continue;
            };
            let Some((group, flow)) = finished else {
                return outcome.and(damage).map(|()| Progress::more_if(context.now() >= turn_ends));
            };
            for (item, id) in group.into_iter().rev() {
                self.busy.remove(&item);
                if flow.as_ref().is_ok_and(|delivered| delivered.untried.contains(&id)) {
                    self.due.push_front((item, id));
                } else {
                    self.source.forget(sender.outbox(), (item, id));
                    self.handled_at.insert(id, context.now());
                }
            }
            match flow.map(|delivered| delivered.flow) {
                Ok(Flow::Open) => {}
                Ok(Flow::Stopped | Flow::StoppedByRefusal) => self.due.clear(),
                // An entry that cannot be decoded holds up only its own message.
                Err(error @ EngineError::Store(StoreError::Corrupt { .. })) => damage = Err(error),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
    }

    /// The entries for one message. A product is in one message at a time.
    fn next_group(&mut self, max: usize) -> Option<Vec<(ItemNo, EventId)>> {
        let due = std::iter::from_fn(|| self.due.pop_front());
        let group: Vec<_> = due.filter(|(item, _)| !self.busy.contains(item)).take(max).collect();
        self.busy.extend(group.iter().map(|&(item, _)| item));
        (!group.is_empty()).then_some(group)
    }

    /// Refills `due` when it has run out.
    async fn poll(&mut self) -> Result<()> {
        let sender = self.entries.sender;
        let now = sender.context.now();
        let is_time = self.busy.is_empty() || self.may_have_more || self.next_poll.is_none_or(|next| next <= now);
        if !self.due.is_empty() || !is_time {
            return Ok(());
        }
        self.next_poll = Some(now + POLL_INTERVAL);
        self.handled_at.retain(|_, at| now - *at < INDEX_LAG);
        let mut due = self.source.first(sender.context, sender.outbox(), ENTRIES_PER_POLL).await?;
        let is_full = due.len() == ENTRIES_PER_POLL;
        due.retain(|(item, id)| !self.busy.contains(item) && !self.handled_at.contains_key(id));
        if !due.is_empty() && self.is_open().await? {
            self.due = due.into();
        }
        self.may_have_more = is_full && !self.due.is_empty();
        Ok(())
    }

    async fn is_open(&self) -> Result<bool> {
        let context = self.entries.sender.context;
        let Some(turn) = self.entries.sender.next_turn().await?.filter(|turn| !turn.are_events_paused) else {
            return Ok(false);
        };
        let mut health = turn.health;
        let readiness = health.readiness(context.now());
        let may_test = match readiness {
            Readiness::Open => return Ok(true),
            Readiness::InDoubt => self.busy.is_empty(),
            Readiness::ProbeDue if self.busy.is_empty() => {
                health.take_probe(context.settings.delivery_backoff, context.now())
                    && unless_conflict(context.store.save(&mut health).await)?.is_some()
            }
            Readiness::ProbeDue | Readiness::Closed => false,
        };
        Ok(may_test && Box::pin(outage_test::run(self.entries, readiness)).await?)
    }
}
