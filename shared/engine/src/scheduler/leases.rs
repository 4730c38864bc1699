//! Takes back work that has outlived its lease.

use crawler_domain::{Pool, Time, Work};
use crawler_store::{RobotsFile, Stored, Transaction};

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
        let store = &self.context.store;
        let ids: Vec<_> = store.tasks().leased(time, MAX_PER_TICK).await?.iter().map(|work| work.id).collect();
        for work in store.get_many::<Work>(&ids).await? {
            if work.is_leased() && work.lease_until <= time {
                self.take_back(work).await?;
            }
        }
        Ok(())
    }

    async fn take_back(&self, mut work: Stored<Work>) -> Result<()> {
        let (ended_before, now) = (work.ended(), self.context.now());
        let mut transaction = Transaction::default();
        work.expire(self.context.settings.task_backoff, now)?.into_iter().for_each(|alone| transaction.insert(alone));
        transaction.put(&work);
        transaction.count(work.id.run(), work.ended() - ended_before);
        note_if_failed(&self.context.store, &mut transaction, &work, now).await?;
        if unless_conflict(self.context.store.commit(transaction).await)?.is_some() {
            tracing::warn!(sellerId = %work.seller_id, taskId = %work.id, status = %work.status, "a lease ran out");
        }
        Ok(())
    }
}
