//! Numbers events in a transaction on the log's head. A lagging index can delay an event, but not hide it.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

use crawler_domain::{EventId, LogHead};
use crawler_store::{EventPosition, Stored, Transaction};

use super::backfill;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
};

/// So many fit in a record that needs no text of its own.
const EVENTS_PER_PAGE: usize = 64;
/// After this many transactions, what waits on them gets a turn.
const STEPS_PER_TURN: usize = 10;

type Positions = BTreeMap<EventId, Stored<EventPosition>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    CaughtUp,
    MoreToDo,
}

impl Progress {
    /// Repeats `step` until it has caught up, time is up, or others should have a turn.
    pub(crate) async fn of_turn<Step>(context: &Context, deadline: &Deadline, step: impl Fn() -> Step) -> Result<Self>
    where
        Step: Future<Output = Result<Self>>,
    {
        for _ in 0..STEPS_PER_TURN {
            if !deadline.is_after(context.now()) || step().await? == Self::CaughtUp {
                return Ok(Self::CaughtUp);
            }
        }
        Ok(Self::MoreToDo)
    }

    pub(crate) fn more_if(has_more: bool) -> Self {
        if has_more { Self::MoreToDo } else { Self::CaughtUp }
    }
}

pub(crate) struct Sequencer {
    context: Context,
    is_backfill_done: AtomicBool,
}

impl Sequencer {
    pub(crate) fn new(context: Context) -> Self {
        Self { context, is_backfill_done: AtomicBool::new(false) }
    }

    pub(crate) async fn take_turn(&self, deadline: &Deadline) -> Result<Progress> {
        Progress::of_turn(&self.context, deadline, || self.step()).await
    }

    pub(crate) async fn catch_up(&self, deadline: &Deadline) -> Result<()> {
        while self.take_turn(deadline).await? == Progress::MoreToDo {}
        Ok(())
    }

    async fn step(&self) -> Result<Progress> {
        if !self.is_backfill_done.load(Ordering::Relaxed)
            && let Some(progress) = backfill::step(&self.context).await?
        {
            return Ok(progress);
        }
        self.is_backfill_done.store(true, Ordering::Relaxed);
        self.number_a_page().await
    }

    async fn number_a_page(&self) -> Result<Progress> {
        let store = &self.context.store;
        let listed = store.log().unnumbered(EVENTS_PER_PAGE).await?;
        if listed.is_empty() {
            return Ok(Progress::CaughtUp);
        }
        let mut waiting = self.with_earlier_versions(listed).await?;
        let mut head = store.get::<LogHead>(&()).await?.unwrap_or_default();
        let events = waiting.values().map(|position| position.event.clone()).collect();
        let page = head.append(events, EVENTS_PER_PAGE, self.context.now());
        let progress = Progress::more_if(page.events.len() == EVENTS_PER_PAGE);

        let mut transaction = Transaction::default();
        transaction.insert(page.clone());
        transaction.put(&head);
        for (number, event) in page.into_numbered() {
            let Some(mut position) = waiting.remove(&event.id) else { continue };

            position.number = Some(number);
            transaction.put(&position);
        }
        Ok(unless_conflict(store.commit(transaction).await)?.map_or(Progress::MoreToDo, |_| progress))
    }

    /// Follows each product's versions back, in the table, to one that has its number.
    async fn with_earlier_versions(&self, listed: Vec<Stored<EventPosition>>) -> Result<Positions> {
        let store = &self.context.store;
        let mut waiting = Positions::new();
        let mut found = listed;
        while !found.is_empty() {
            let mut previous: Vec<_> = found.iter().filter_map(|position| position.event.previous).collect();
            waiting.extend(found.into_iter().map(|position| (position.event.id, position)));
            previous.retain(|id| !waiting.contains_key(id));
            found = store.get_many::<EventPosition>(&previous).await?;
            found.retain(|position| position.number.is_none());
        }
        Ok(waiting)
    }
}
