//! Which product events go out now: sixteen products at a time, or one probe while the destination is down.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::atomic::Ordering,
};

use chrono::TimeDelta;
use crawler_domain::{DestinationHealth, EventId, ItemNo, ProductOutbox, RequestRole, Time};
use crawler_store::Stored;
use futures::{StreamExt, stream::FuturesUnordered};

use super::product_sender::ProductSender;
use crate::{
    Context,
    error::{Result, unless_conflict},
    time::as_duration,
};

const MAX_CONCURRENT_PRODUCTS: usize = 16;
const ENTRIES_PER_POLL: usize = 128;
const POLL_INTERVAL: TimeDelta = TimeDelta::milliseconds(250);
/// The index may go on listing an entry that has been dealt with.
const INDEX_LAG: TimeDelta = TimeDelta::seconds(1);

pub(super) struct Dispatcher {
    due: VecDeque<(ItemNo, EventId)>,
    busy: BTreeSet<ItemNo>,
    handled_at: BTreeMap<EventId, Time>,
    next_poll: Option<Time>,
    may_have_more: bool,
    role: RequestRole,
}

impl Dispatcher {
    pub(super) fn new() -> Self {
        Self {
            due: VecDeque::new(),
            busy: BTreeSet::new(),
            handled_at: BTreeMap::new(),
            next_poll: None,
            may_have_more: false,
            role: RequestRole::Ordinary,
        }
    }

    /// Delivers until nothing is due or time is up. After an error, what is in flight still finishes.
    pub(super) async fn run(mut self, sender: &ProductSender<'_>) -> Result<()> {
        let mut in_flight = FuturesUnordered::new();
        let mut outcome = Ok(());
        loop {
            if outcome.is_ok() && sender.has_time() {
                outcome = self.poll(sender).await;
                while let Some((item, id)) = self.next() {
                    let delivery = sender.deliver_through(id, self.role);
                    in_flight.push(async move { (item, id, delivery.await) });
                }
            }
            let Ok(finished) = tokio::time::timeout(as_duration(POLL_INTERVAL), in_flight.next()).await else {
                continue;
            };
            let Some((item, id, is_up)) = finished else { return outcome };
            self.busy.remove(&item);
            self.handled_at.insert(id, sender.context.now());
            if !matches!(is_up, Ok(true)) {
                self.due.clear();
            }
            outcome = outcome.and(is_up.map(drop));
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
        let Context { store, settings, .. } = sender.context;
        let now = sender.context.now();
        let wants_more = self.due.is_empty() && (self.busy.is_empty() || self.may_have_more);
        if !wants_more && self.next_poll.is_some_and(|next| now < next) {
            return Ok(());
        }
        self.next_poll = Some(now + POLL_INTERVAL);
        let mut due = std::mem::take(&mut self.due);
        if due.is_empty() {
            self.handled_at.retain(|_, at| now - *at < INDEX_LAG);
            due = store.events().open_entries(now, ENTRIES_PER_POLL).await?.into();
            self.may_have_more = due.len() == ENTRIES_PER_POLL;
            due.retain(|(item, id)| !self.busy.contains(item) && !self.handled_at.contains_key(id));
        }
        if due.is_empty() {
            return Ok(());
        }
        let mut health = store.get::<DestinationHealth>(&()).await?.unwrap_or_default();
        sender.has_had_trouble.fetch_or(health.last_error.is_some(), Ordering::Relaxed);
        self.role = if health.outage.is_some() { RequestRole::Probe } else { RequestRole::Ordinary };
        if health.paused_by_admin {
            return Ok(());
        }
        if self.role == RequestRole::Ordinary {
            self.due = due;
        } else if self.busy.is_empty()
            && health.take_probe(settings.delivery_backoff, now)
            && unless_conflict(store.save(&mut health).await)?.is_some()
        {
            let ids: Vec<_> = due.iter().map(|&(_, id)| id).collect();
            let entries: Vec<_> =
                store.get_many::<ProductOutbox>(&ids).await?.into_iter().map(Stored::into_inner).collect();
            self.due.extend(ProductOutbox::best_probe(&entries).map(|entry| (entry.item_no, entry.id)));
        }
        Ok(())
    }
}
