//! Takes back tasks and batches that have outlived their lease.

use crawler_domain::{Batch, Pool, Task, Time, WorkId};
use crawler_store::{RobotsFile, Stored, Transaction};

use super::work::StoredWork;
use crate::{
    Context,
    error::{Result, unless_conflict},
    products::note_if_failed,
};

const MAX_PER_TICK: usize = 1_000;

pub struct LeaseRecovery {
    pub(super) context: Context,
}

impl LeaseRecovery {
    pub async fn recover_expired(&self) -> Result<()> {
        self.recover_ending_by(self.context.now()).await
    }

    /// For a process that knows it is the only one: whoever held a lease is gone.
    pub async fn recover_all(&self) -> Result<()> {
        self.context.store.update(&(), Pool::release_turns).await?;
        self.context.store.update(&(), |file: &mut RobotsFile| file.reading_until = None).await?;
        self.recover_ending_by(Time::MAX_UTC).await
    }

    async fn recover_ending_by(&self, time: Time) -> Result<()> {
        let tasks = self.context.store.tasks();
        let mut ids: Vec<_> = tasks.leased(time, MAX_PER_TICK).await?.into_iter().map(WorkId::from).collect();
        ids.extend(tasks.leased_batches(time, MAX_PER_TICK).await?.iter().map(|work| work.id));
        for work in StoredWork::load(&self.context.store, &ids).await? {
            match work {
                StoredWork::Task(task) if task.is_leased() && task.lease_until <= time => self.take_back(task).await?,
                StoredWork::Batch(batch) if batch.is_leased() && batch.lease_until <= time => {
                    self.take_back_batch(batch).await?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn take_back_batch(&self, mut batch: Stored<Batch>) -> Result<()> {
        let mut transaction = Transaction::default();
        batch.expire()?.into_iter().for_each(|task| transaction.insert(task));
        transaction.put(&batch);
        if unless_conflict(self.context.store.commit(transaction).await)?.is_some() {
            tracing::warn!(sellerId = %batch.seller_id, batchId = %batch.id, "a lease ran out");
        }
        Ok(())
    }

    async fn take_back(&self, mut task: Stored<Task>) -> Result<()> {
        task.expire(self.context.settings.task_backoff, self.context.now())?;
        let mut transaction = Transaction::default();
        transaction.put(&task);
        if task.has_ended() {
            transaction.count(task.id.run(), task.ending());
        }
        note_if_failed(&self.context.store, &mut transaction, &task, self.context.now()).await?;
        if unless_conflict(self.context.store.commit(transaction).await)?.is_some() {
            tracing::warn!(sellerId = %task.seller_id, taskId = %task.id, status = %task.status, "a lease ran out");
        }
        Ok(())
    }
}
