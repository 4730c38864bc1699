//! Which work goes to the queue next: listings, then refreshes in the order asked, then the other runs by turns.

use std::collections::{BTreeSet, VecDeque};

use crawler_domain::{PoolHour, RequestClass, Run, RunId, RunKind, TaskId, TaskStatus, Time, Work, WorkId};
use crawler_store::{ListedWork, Reader};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{error::Result, runs::UnsettledRun};

pub(super) const MAX_CONCURRENT_CALLS: usize = 16;

/// What may be in the queue or with a worker at one time.
#[derive(Clone, Copy)]
pub(super) struct Capacity {
    /// The requests that can leave before the next release.
    pub(super) requests: usize,
    /// The requests that may be under way side by side.
    pub(super) lanes: usize,
    pub(super) lanes_in_a_batch: usize,
    pub(super) hour: PoolHour,
}

pub(super) struct Selection<'a> {
    store: &'a Reader,
    capacity: Capacity,
    /// What was released earlier and has not ended.
    in_flight: Vec<ListedWork>,
    chosen: Vec<ListedWork>,
    refreshes: BTreeSet<RunId>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(store: &'a Reader, capacity: Capacity, in_flight: Vec<ListedWork>) -> Self {
        Self { store, capacity, in_flight, chosen: Vec::new(), refreshes: BTreeSet::new() }
    }

    pub(super) async fn choose(mut self, runs: &[UnsettledRun], now: Time) -> Result<Vec<WorkId>> {
        let has_work = |unsettled: &&UnsettledRun| unsettled.run.is_open() && unsettled.tally.unfinished() > 0;
        let open: Vec<&Run> = runs.iter().filter(has_work).map(|unsettled| &*unsettled.run).collect();
        self.refreshes = open.iter().filter(|run| run.kind == RunKind::Refresh).map(|run| run.id).collect();
        let retries = self.store.tasks().due_retries(now, self.capacity.lanes).await?;
        let retries_of = |class| {
            let run_of = |task: &WorkId| runs.iter().find(|unsettled| unsettled.run.id == task.run());
            let class_of = |task: &WorkId| {
                run_of(task)
                    .zip(task.of_task())
                    .map_or(RequestClass::Routine, |(of, task)| of.run.class_of(task.kind()))
            };
            retries.iter().filter(|task| class_of(task) == class).map(|&task| alone(task)).collect::<Vec<_>>()
        };

        let unlisted = open.iter().filter(|run| run.kind != RunKind::Refresh && run.listing.is_none());
        let listings =
            self.store.get_many::<Work>(&unlisted.map(|run| TaskId::listing(run).into()).collect::<Vec<_>>()).await?;
        let waiting = listings.iter().filter(|task| task.status == TaskStatus::Waiting).map(|task| alone(task.id));
        self.take_urgent(RequestClass::Listing, retries_of(RequestClass::Listing).into_iter().chain(waiting));

        let (refreshes, mut others): (Vec<&Run>, Vec<&Run>) =
            open.into_iter().partition(|run| run.kind == RunKind::Refresh);
        self.take_refreshes(&refreshes, retries_of(RequestClass::Refresh)).await?;

        // Product tasks wait until their listing task has ended, so that its plan rests on a catalogue that stands still.
        others.retain(|run| listings.iter().all(|task| task.id.run() != run.id || task.has_ended()));
        // With room for fewer than there are runs, a fixed order would always leave out the same ones. Those that have had
        // no turn since their listing go first.
        fastrand::shuffle(&mut others);
        let under_way: BTreeSet<_> =
            runs.iter().filter(|open| open.tally.completed > 1).map(|open| open.run.id).collect();
        others.sort_by_key(|run| under_way.contains(&run.id));
        self.take_routine(&others, retries_of(RequestClass::Routine)).await?;

        let mut seen = BTreeSet::new();
        Ok(self.chosen.into_iter().map(|work| work.id).filter(|&id| seen.insert(id)).collect())
    }

    /// Routine batches in flight do not count, since the limiter lets an urgent request go before theirs.
    fn room_for_urgent(&self, class: RequestClass) -> usize {
        let alone = self.all().filter(|work| !self.is_routine_batch(work)).map(|work| work.tasks).sum();
        self.capacity.requests.min(self.capacity.lanes).saturating_sub(alone).min(self.available(class))
    }

    fn take_urgent(&mut self, class: RequestClass, work: impl IntoIterator<Item = ListedWork>) {
        let mut room = self.room_for_urgent(class);
        for work in work {
            if room == 0 {
                break;
            }
            room = room.saturating_sub(work.tasks);
            self.chosen.push(work);
        }
    }

    fn is_routine_batch(&self, work: &ListedWork) -> bool {
        matches!(work.id, WorkId::Batch(_)) && !self.refreshes.contains(&work.id.run())
    }

    async fn take_refreshes(&mut self, runs: &[&Run], mut waiting: Vec<ListedWork>) -> Result<()> {
        for run in runs {
            if waiting.len() >= self.room_for_urgent(RequestClass::Refresh) {
                break;
            }
            waiting.extend(self.store.tasks().waiting(run.id, 2).await?);
        }
        self.take_urgent(RequestClass::Refresh, waiting);
        Ok(())
    }

    async fn take_routine(&mut self, runs: &[&Run], retries: Vec<ListedWork>) -> Result<()> {
        // However much urgent work there is, one batch goes with it.
        let has_a_batch = self.in_flight.iter().any(|work| self.is_routine_batch(work));
        let mut is_owed_a_turn = !self.chosen.is_empty() && !has_a_batch && self.available(RequestClass::Routine) > 0;
        if !is_owed_a_turn && !self.has_room_for_routine() {
            return Ok(());
        }

        let tasks = self.store.tasks();
        let limit = self.capacity.requests.min(self.capacity.lanes).max(2);
        let reads: Vec<_> = runs.iter().map(|run| tasks.waiting(run.id, limit)).collect();
        let mut backlogs: Vec<VecDeque<_>> =
            stream::iter(reads).buffered(MAX_CONCURRENT_CALLS).map_ok(VecDeque::from).try_collect().await?;

        let mut by_turns = retries;
        while backlogs.iter().any(|backlog| !backlog.is_empty()) {
            by_turns.extend(backlogs.iter_mut().filter_map(VecDeque::pop_front));
        }
        for work in by_turns {
            if !std::mem::take(&mut is_owed_a_turn) && !self.has_room_for_routine() {
                break;
            }
            self.chosen.push(work);
        }
        Ok(())
    }

    /// A batch counts for half of the requests at most, so that a slow product in it cannot leave the pool idle.
    fn has_room_for_routine(&self) -> bool {
        let Capacity { requests, lanes, lanes_in_a_batch, .. } = self.capacity;
        let sum = |max: usize| self.all().map(|work| work.tasks.min(max)).sum::<usize>();
        sum(requests.div_ceil(2)) < requests
            && sum(lanes_in_a_batch) < lanes
            && sum(usize::MAX) < self.available(RequestClass::Routine)
    }

    fn available(&self, class: RequestClass) -> usize {
        usize::try_from(self.capacity.hour.available(class)).unwrap_or(usize::MAX)
    }

    fn all(&self) -> impl Iterator<Item = &ListedWork> {
        self.in_flight.iter().chain(&self.chosen)
    }
}

fn alone(id: WorkId) -> ListedWork {
    ListedWork { id, tasks: 1 }
}
