//! A worker's hold on one work. Its progress commits along with the work's record, so a worker that has lost the lease
//! can record none.

use chrono::TimeDelta;
use crawler_domain::{Run, RunId, Tally, TaskStatus, Time, Work, WorkId};
use crawler_store::{Reads, RunWarnings, StoreError, Stored, Transaction, retrying_with};
use tokio_util::sync::CancellationToken;

use super::interruption::Interruption;
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
    heartbeat::Leased,
    products::note_if_failed,
    runs::load_run,
};

/// What a commit may add to a step's own actions: the work, the run, the tally, the warnings, a listing page and the
/// seller's counts.
pub(super) const OVERHEAD_ACTIONS: usize = 6;
/// A listing of renamed fields would otherwise warn once for each product.
const MAX_WARNINGS_KEPT: usize = 10;
const TIME_FOR_A_STEP: TimeDelta = TimeDelta::seconds(2);

/// What to write along with the work.
#[derive(Default)]
pub(super) struct Step {
    pub(super) transaction: Transaction,
    pub(super) tally: Tally,
    pub(super) warnings: Vec<String>,
}

impl Step {
    /// Tasks that have left the work, to go on alone.
    pub(super) fn add_work(&mut self, taken_out: impl IntoIterator<Item = Work>) {
        for alone in taken_out {
            self.tally = self.tally + alone.ended();
            self.transaction.insert(alone);
        }
    }
}

pub(super) struct Lease<'a> {
    pub(super) context: &'a Context,
    pub(super) deadline: &'a Deadline,
    /// Someone else has the work now.
    pub(super) lost: CancellationToken,
    work: Stored<Work>,
    run: Stored<Run>,
    /// What goes into the run's tally with the next commit.
    uncounted: Tally,
    warnings: Vec<String>,
}

impl<'a> Lease<'a> {
    /// Nothing, if the work is not waiting for a worker: a message may come early, late or twice.
    pub(super) async fn take(context: &'a Context, id: WorkId, deadline: &'a Deadline) -> Result<Option<Self>> {
        let found = context.store.fetch(Reads::default().and::<Work>(&id).and::<Run>(&id.run())).await?;
        let Some(mut work) = found.get::<Work>(&id)?.filter(|work| work.status == TaskStatus::Published) else {
            return Ok(None);
        };
        let run = found.require::<Run>(&id.run())?;
        work.start(context.settings.lease, context.now())?;
        let claimed = unless_conflict(context.store.save(&mut work).await)?;
        let (lost, uncounted, warnings) = Default::default();
        Ok(claimed.map(|()| Self { context, deadline, lost, work, run, uncounted, warnings }))
    }

    pub(super) fn work(&self) -> &Work {
        &self.work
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

    /// Commits `step` with the work's new state, and with what the run has yet to count. After a conflict, which is
    /// about something other than the work, the run has been read again.
    pub(super) async fn commit(&mut self, new_state: Work, step: Step) -> Result<(), Interruption> {
        let Step { mut transaction, tally, warnings } = step;
        let messages = [self.warnings.clone(), warnings].concat();
        let ended = Tally { warnings: messages.len() as i64, ..new_state.ended() - self.work.ended() };
        let mut work = Stored::replacing(Some(self.work.clone()), new_state);
        transaction.put(&work);
        transaction.count(self.run.id, self.uncounted + tally + ended);
        add_warnings(&mut transaction, self.run.id, messages, self.context.now());

        let store = &self.context.store;
        let Some(revision) = unless_conflict(store.commit(transaction).await)? else {
            if !store.is_current(&self.work).await? {
                return Err(Interruption::LeaseLost);
            }
            self.run = load_run(store, self.run.id).await?;
            return Err(StoreError::Conflict.into());
        };
        work.committed(revision);
        (self.work, self.uncounted, self.warnings) = (work, Tally::default(), Vec::new());
        Ok(())
    }

    /// Renews the lease once half of it is used.
    pub(super) async fn renew(&mut self) -> Result<(), Interruption> {
        let (length, now) = (self.context.settings.lease, self.context.now());
        if self.work.lease_until - now < length / 2 {
            let mut renewed = self.work.clone();
            renewed.renew(length, now)?;
            unless_conflict(self.context.store.save(&mut renewed).await)?.ok_or(Interruption::LeaseLost)?;
            self.work = renewed;
        }
        Ok(())
    }

    /// For between two steps of long work.
    pub(super) async fn renew_or_stop(&mut self) -> Result<(), Interruption> {
        self.require_open_run()?;
        if !self.deadline.is_after(self.context.now() + TIME_FOR_A_STEP) {
            return Err(Interruption::POSTPONED);
        }
        self.renew().await
    }

    pub(super) fn require_open_run(&self) -> Result<(), Interruption> {
        if self.run.is_open() { Ok(()) } else { Err(Interruption::RunEnded) }
    }

    /// Records why the work stopped, and lets go of it.
    pub(super) async fn release(mut self, interruption: Interruption) -> Result<()> {
        let (context, mut work) = (self.context, self.work().clone());
        let (backoff, now) = (context.settings.task_backoff, context.now());
        let mut alone = Vec::new();
        match &interruption {
            Interruption::LeaseLost => return Ok(()),
            Interruption::Error(error) if !interruption.is_passing_error() => {
                tracing::error!(%error, "an attempt failed");
                alone = work.fail_whole(&error.to_string(), backoff, now)?;
            }
            // Only a task that is alone has attempts to spend.
            Interruption::Error(error) if work.id.of_task().is_none() => {
                tracing::warn!(%error, "the batch goes back to the backlog");
                if self.uncounted.requests > 0 {
                    alone = work.expire(backoff, now)?;
                } else {
                    work.hand_back()?;
                }
            }
            _ => interruption.apply_to(&mut work, self.uncounted.requests, backoff, now)?,
        }
        let (work, alone) = (&work, &alone);
        let released = retrying_with(&mut self, |lease| async move {
            let released = lease.commit_release(work, alone).await;
            (lease, released)
        });
        if let Err(Interruption::Error(error)) = released.await { Err(error) } else { Ok(()) }
    }

    async fn commit_release(&mut self, work: &Work, alone: &[Work]) -> Result<(), Interruption> {
        let mut step = Step::default();
        step.add_work(alone.to_vec());
        note_if_failed(&self.context.store, &mut step.transaction, work, self.context.now()).await?;
        self.commit(work.clone(), step).await
    }
}

impl Leased for Lease<'_> {
    async fn keep(&mut self) -> bool {
        match self.renew().await {
            Err(Interruption::Error(error)) => tracing::warn!(%error, "a lease was not renewed"),
            Err(_) => self.lost.cancel(),
            Ok(()) => {}
        }
        !self.lost.is_cancelled()
    }
}

fn add_warnings(transaction: &mut Transaction, run: RunId, mut messages: Vec<String>, noted_at: Time) {
    if !messages.is_empty() {
        let source = format!("{}#{:016x}", noted_at.timestamp_millis(), fastrand::u64(..));
        messages.truncate(MAX_WARNINGS_KEPT);
        transaction.insert(RunWarnings { run, source, messages, noted_at });
    }
}
