//! Which of a destination's events go out now: many products at a time, or a test while it may be down.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use chrono::TimeDelta;
use crawler_domain::{EventId, ItemNo, Readiness, RequestRole, Time};
use crawler_store::StoreError;
use futures::{StreamExt, stream::FuturesUnordered};

use super::{
    due_entries::DueEntries,
    outage_test,
    product_sender::{Flow, ProductSender},
};
use crate::{
    EngineError,
    error::{Result, unless_conflict},
    log::Progress,
    time::as_duration,
};

const MAX_CONCURRENT_PRODUCTS: usize = 32;
const ENTRIES_PER_POLL: usize = 256;
const POLL_INTERVAL: TimeDelta = TimeDelta::milliseconds(250);
/// The index may go on listing an entry that has been dealt with.
const INDEX_LAG: TimeDelta = TimeDelta::seconds(1);
/// After this long it finishes what is in flight, so that a new URL or secret takes effect during a long backlog.
const MAX_TURN: TimeDelta = TimeDelta::seconds(20);

pub(super) struct Dispatcher {
    entries: DueEntries,
    due: VecDeque<(ItemNo, EventId)>,
    busy: BTreeSet<ItemNo>,
    handled_at: BTreeMap<EventId, Time>,
    next_poll: Option<Time>,
    may_have_more: bool,
}

impl Dispatcher {
    pub(super) fn new(entries: DueEntries) -> Self {
        Self {
            entries,
            due: VecDeque::new(),
            busy: BTreeSet::new(),
            handled_at: BTreeMap::new(),
            next_poll: None,
            may_have_more: false,
        }
    }

    /// Delivers until nothing is due or its turn is over. After an error, what is in flight still finishes.
    pub(super) async fn run(mut self, sender: &ProductSender<'_>) -> Result<Progress> {
        let context = sender.courier.context;
        let turn_ends = context.now() + MAX_TURN;
        let mut in_flight = FuturesUnordered::new();
        let mut outcome = Ok(());
        let mut damage = Ok(());
        loop {
            if outcome.is_ok() && sender.courier.has_time() && context.now() < turn_ends {
                outcome = self.poll(sender).await;
                while let Some((item, id)) = self.next() {
                    in_flight.push(async move { (item, id, sender.deliver_through(id, RequestRole::Ordinary).await) });
                }
            }
            let Ok(finished) = tokio::time::timeout(as_duration(POLL_INTERVAL), in_flight.next()).await else {
                continue;
            };
            let Some((item, id, flow)) = finished else {
                return outcome.and(damage).map(|()| Progress::more_if(context.now() >= turn_ends));
            };
            self.busy.remove(&item);
            self.entries.forget(item, id);
            self.handled_at.insert(id, context.now());
            match flow {
                Ok(Flow::Open) => {}
                Ok(Flow::Stopped | Flow::StoppedByRefusal) => self.due.clear(),
                // An entry that cannot be decoded holds up only its own product.
                Err(error @ EngineError::Store(StoreError::Corrupt { .. })) => damage = Err(error),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
    }

    fn next(&mut self) -> Option<(ItemNo, EventId)> {
        while self.busy.len() < MAX_CONCURRENT_PRODUCTS {
            let (item, id) = self.due.pop_front()?;
            if self.busy.insert(item) {
                return Some((item, id));
            }
        }
        None
    }

    /// Refills `due` when it has run out, and notices the stop button even when it has not.
    async fn poll(&mut self, sender: &ProductSender<'_>) -> Result<()> {
        let now = sender.courier.context.now();
        let wants_more = self.due.is_empty() && (self.busy.is_empty() || self.may_have_more);
        if !wants_more && self.next_poll.is_some_and(|next| now < next) {
            return Ok(());
        }
        self.next_poll = Some(now + POLL_INTERVAL);
        let mut due = std::mem::take(&mut self.due);
        if due.is_empty() {
            self.handled_at.retain(|_, at| now - *at < INDEX_LAG);
            due = self.entries.first(ENTRIES_PER_POLL, sender.courier).await?.into();
            self.may_have_more = due.len() == ENTRIES_PER_POLL;
            due.retain(|(item, id)| !self.busy.contains(item) && !self.handled_at.contains_key(id));
        }
        if !due.is_empty() && self.is_open(sender).await? {
            self.due = due;
        } else {
            self.may_have_more = false;
        }
        Ok(())
    }

    async fn is_open(&self, sender: &ProductSender<'_>) -> Result<bool> {
        let context = sender.courier.context;
        if sender.courier.are_events_paused().await? {
            return Ok(false);
        }
        let mut health = sender.courier.health().await?;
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
        Ok(may_test && Box::pin(outage_test::run(sender, readiness)).await?)
    }
}
