//! A task or a batch, where the scheduler treats them alike.

use crawler_domain::{Batch, IllegalTransition, Tally, Task, TaskStatus, Time, WorkId};
use crawler_store::{Reader, Reads, Revision, Stored, Transaction};

use crate::error::Result;

#[derive(Clone)]
pub(super) enum StoredWork {
    Task(Stored<Task>),
    Batch(Stored<Batch>),
}

impl StoredWork {
    /// Those of `ids` that exist, in the same order.
    pub(super) async fn load(store: &Reader, ids: &[WorkId]) -> Result<Vec<Self>> {
        let reads = ids.iter().fold(Reads::default(), |reads, id| match id {
            WorkId::Task(id) => reads.and::<Task>(id),
            WorkId::Batch(id) => reads.and::<Batch>(id),
        });
        let found = store.fetch(reads).await?;
        let mut work = Vec::new();
        for id in ids {
            work.extend(match id {
                WorkId::Task(id) => found.get(id)?.map(Self::Task),
                WorkId::Batch(id) => found.get(id)?.map(Self::Batch),
            });
        }
        Ok(work)
    }

    pub(super) fn id(&self) -> WorkId {
        match self {
            Self::Task(task) => task.id.into(),
            Self::Batch(batch) => batch.id.into(),
        }
    }

    pub(super) fn unfinished_tasks(&self) -> usize {
        match self {
            Self::Task(_) => 1,
            Self::Batch(batch) => batch.unfinished().count(),
        }
    }

    pub(super) fn is_ready(&self, now: Time) -> bool {
        match self {
            Self::Task(task) => task.is_ready(now),
            Self::Batch(batch) => batch.status == TaskStatus::Waiting,
        }
    }

    pub(super) fn publish(&mut self, lease_until: Time) -> Result<(), IllegalTransition> {
        match self {
            Self::Task(task) => task.publish(lease_until),
            Self::Batch(batch) => batch.publish(lease_until),
        }
    }

    pub(super) fn hand_back(&mut self) -> Result<(), IllegalTransition> {
        match self {
            Self::Task(task) => task.hand_back(),
            Self::Batch(batch) => batch.hand_back(),
        }
    }

    /// Returns what that adds to the run's tally.
    pub(super) fn cancel(&mut self) -> Result<Tally, IllegalTransition> {
        match self {
            Self::Task(task) => task.cancel().map(|()| task.ending()),
            Self::Batch(batch) => batch.cancel(),
        }
    }

    pub(super) fn write_to(&self, transaction: &mut Transaction) {
        match self {
            Self::Task(task) => transaction.put(task),
            Self::Batch(batch) => transaction.put(batch),
        }
    }

    pub(super) fn committed(&mut self, revision: Revision) {
        match self {
            Self::Task(task) => task.committed(revision),
            Self::Batch(batch) => batch.committed(revision),
        }
    }
}
