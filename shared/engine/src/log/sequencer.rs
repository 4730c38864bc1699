//! Numbers events in a transaction on the log's head. A lagging index can delay an event, but not hide it.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering},
};

use crawler_domain::{EventId, EventSummary, LogHead};
use crawler_store::{BackfillStage, EventPlace, MAX_ACTIONS, Stored, Transaction};

use super::backfill;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
};

/// The head and the page take two actions, and an event that was stored without a place takes two.
const EVENTS_PER_PAGE: usize = (MAX_ACTIONS - 2) / 2;
/// After this many transactions, what waits on them gets a turn.
const STEPS_PER_TURN: usize = 10;

type Places = BTreeMap<EventId, Stored<EventPlace>>;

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

    async fn step(&self) -> Result<Progress> {
        let mut backfilled = Progress::CaughtUp;
        if !self.is_backfill_done.load(Ordering::Relaxed) {
            let stage;
            (stage, backfilled) = backfill::step(&self.context).await?;
            self.is_backfill_done.store(stage == BackfillStage::Done, Ordering::Relaxed);
            // Older events should come first.
            if stage == BackfillStage::History {
                return Ok(backfilled);
            }
        }
        let numbered = self.number_a_page().await?;
        Ok(if numbered == Progress::MoreToDo { numbered } else { backfilled })
    }

    async fn number_a_page(&self) -> Result<Progress> {
        let store = &self.context.store;
        let listed = store.log().unnumbered(EVENTS_PER_PAGE).await?;
        if listed.is_empty() {
            return Ok(Progress::CaughtUp);
        }
        let mut waiting = self.with_earlier_versions(listed).await?;
        let mut head = store.get::<LogHead>(&()).await?.unwrap_or_default();
        let events = waiting.values().map(|place| place.event.clone()).collect();
        let page = head.append(events, EVENTS_PER_PAGE, self.context.now());
        let progress = Progress::more_if(page.events.len() == EVENTS_PER_PAGE);

        let mut transaction = Transaction::default();
        transaction.insert(page.clone());
        transaction.put(&head);
        for (number, event) in page.into_numbered() {
            let Some(mut place) = waiting.remove(&event.id) else { continue };
            if place.is_new() {
                transaction.insert(event);
            }
            place.number = Some(number);
            transaction.put(&place);
        }
        Ok(unless_conflict(store.commit(transaction).await)?.map_or(Progress::MoreToDo, |_| progress))
    }

    /// Follows each product's versions back, in the table, to one that has its number.
    async fn with_earlier_versions(&self, listed: Vec<Stored<EventPlace>>) -> Result<Places> {
        let store = &self.context.store;
        let mut waiting = Places::new();
        let mut found = listed;
        while !found.is_empty() {
            let mut later: Vec<_> = found.iter().map(|place| place.event.clone()).collect();
            waiting.extend(found.into_iter().map(|place| (place.event.id, place)));
            later.retain(|event| event.previous.is_some_and(|previous| !waiting.contains_key(&previous)));
            let previous: Vec<_> = later.iter().filter_map(|event| event.previous).collect();
            found = store.get_many::<EventPlace>(&previous).await?;
            later.retain(|event| found.iter().all(|place| Some(place.event.id) != event.previous));
            found.retain(|place| place.number.is_none());
            // The earlier release wrote the one before these, or it has expired.
            for event in later {
                let before = store.events().before(event.item_no, event.version).await?;
                let before = before.filter(|before| Some(before.id) == event.previous);
                let place = |before| EventPlace { event: EventSummary::backfilled(&before), number: None };
                found.extend(before.map(place).map(Stored::new));
            }
        }
        Ok(waiting)
    }
}
