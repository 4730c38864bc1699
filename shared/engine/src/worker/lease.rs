//! A worker's hold on one task. Everything that the worker writes commits along with the task, which fences it.

use chrono::TimeDelta;
use crawler_domain::{Run, RunId, Tally, Task, TaskId, TaskStatus, Time};
use crawler_store::{Reads, RunWarnings, StoreError, Stored, Transaction};

use super::interruption::Interruption;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
    heartbeat::Leased,
    products::note_if_failed,
    recorder::MAX_COMMIT_TRIES,
    runs::load_run,
};

/// What a commit may add to a step's own actions: the task, the run, the tally, the warnings, a listing page and the
/// seller's counts.
pub(super) const OVERHEAD_ACTIONS: usize = 6;
/// A listing of renamed fields would otherwise warn once for each product.
const MAX_WARNINGS_KEPT: usize = 10;
const TIME_FOR_A_STEP: TimeDelta = TimeDelta::seconds(2);

#[derive(PartialEq, Eq)]
#[must_use]
pub(super) enum Commit {
    Done,
    /// Something other than the task had changed. Read it again.
    Conflict,
}

/// What to write along with the task.
#[derive(Default)]
pub(super) struct Step {
    pub(super) transaction: Transaction,
    pub(super) tally: Tally,
    pub(super) warnings: Vec<String>,
}

pub(super) struct Lease<'a> {
    pub(super) context: &'a Context,
    pub(super) deadline: &'a Deadline,
    task: Stored<Task>,
    run: Stored<Run>,
    /// What goes into the run's tally with the next commit.
    uncounted: Tally,
    warnings: Vec<String>,
}

impl<'a> Lease<'a> {
    /// Nothing, if the task is not waiting for a worker: a message may come early, late or twice.
    pub(super) async fn take(context: &'a Context, id: TaskId, deadline: &'a Deadline) -> Result<Option<Self>> {
        let found = context.store.fetch(Reads::default().and::<Task>(&id).and::<Run>(&id.run())).await?;
        let Some(mut task) = found.get::<Task>(&id)?.filter(|task| task.status == TaskStatus::Published) else {
            return Ok(None);
        };
        let run = found.require::<Run>(&id.run())?;
        task.start(context.settings.lease, context.now())?;
        let claimed = unless_conflict(context.store.save(&mut task).await)?;
        Ok(claimed.map(|()| Self { context, deadline, task, run, uncounted: Tally::default(), warnings: Vec::new() }))
    }

    pub(super) fn task(&self) -> &Task {
        &self.task
    }

    pub(super) fn run(&self) -> &Stored<Run> {
        &self.run
    }

    pub(super) fn uncounted(&self) -> Tally {
        self.uncounted
    }

    /// Adds to the run's tally with the next commit, whatever that is.
    pub(super) fn count(&mut self, step: Tally) {
        self.uncounted = self.uncounted + step;
    }

    pub(super) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Commits `step` with the task's new state, and with what the run has yet to count.
    pub(super) async fn commit(&mut self, new_state: Task, step: Step) -> Result<Commit, Interruption> {
        let Step { mut transaction, tally, warnings } = step;
        let messages = [self.warnings.clone(), warnings].concat();
        let ending = Tally { warnings: messages.len() as i64, ..new_state.ending() };
        let mut task = self.task.clone();
        *task = new_state;
        transaction.put(&task);
        transaction.count(self.run.id, self.uncounted + tally + ending);
        add_warnings(&mut transaction, self.run.id, messages, self.context.now());

        let store = &self.context.store;
        match store.commit(transaction).await {
            Ok(revision) => {
                task.committed(revision);
                self.task = task;
                self.uncounted = Tally::default();
                self.warnings.clear();
                Ok(Commit::Done)
            }
            Err(StoreError::Conflict) if store.is_current(&self.task).await? => Ok(Commit::Conflict),
            Err(StoreError::Conflict) => Err(Interruption::LeaseLost),
            Err(error) => Err(error.into()),
        }
    }

    /// Renews the lease once half of it is used.
    pub(super) async fn renew(&mut self) -> Result<(), Interruption> {
        let length = self.context.settings.lease;
        let now = self.context.now();
        if self.task.lease_until - now < length / 2 {
            self.task.renew(length, now)?;
            unless_conflict(self.context.store.save(&mut self.task).await)?.ok_or(Interruption::LeaseLost)?;
        }
        Ok(())
    }

    /// For between two steps of long work.
    pub(super) async fn renew_or_stop(&mut self) -> Result<(), Interruption> {
        if !self.deadline.is_after(self.context.now() + TIME_FOR_A_STEP) {
            return Err(Interruption::POSTPONED);
        }
        self.renew().await
    }

    pub(super) async fn reload_run(&mut self) -> Result<(), Interruption> {
        self.run = load_run(&self.context.store, self.run.id).await?;
        self.require_open_run()
    }

    pub(super) fn require_open_run(&self) -> Result<(), Interruption> {
        if self.run.is_open() { Ok(()) } else { Err(Interruption::RunEnded) }
    }

    /// Records why the work stopped, and lets go of the task.
    pub(super) async fn release(mut self, interruption: Interruption) -> Result<()> {
        let mut task = self.task().clone();
        let backoff = self.context.settings.task_backoff;
        let now = self.context.now();
        if matches!(interruption, Interruption::LeaseLost) {
            return Ok(());
        }
        interruption.apply_to(&mut task, self.uncounted.requests, backoff, now)?;
        for _ in 0..MAX_COMMIT_TRIES {
            let mut step = Step::default();
            note_if_failed(&self.context.store, &mut step.transaction, &task, now).await?;
            match self.commit(task.clone(), step).await {
                Ok(Commit::Conflict) => {}
                Err(Interruption::Error(error)) => return Err(error),
                _ => break,
            }
        }
        Ok(())
    }
}

impl Leased for Lease<'_> {
    async fn keep(&mut self) -> bool {
        self.renew().await.is_ok()
    }
}

pub(super) fn add_warnings(transaction: &mut Transaction, run: RunId, mut messages: Vec<String>, noted_at: Time) {
    if !messages.is_empty() {
        let source = format!("{}#{:016x}", noted_at.timestamp_millis(), fastrand::u64(..));
        messages.truncate(MAX_WARNINGS_KEPT);
        transaction.insert(RunWarnings { run, source, messages, noted_at });
    }
}
