//! What the relay has been left to do.

use crawler_domain::{SchedulerOutbox, Time};

use crate::{Job, StoreError, Stored, layout, pager::Pager, records_by_key::RecordsByKey};

#[derive(Clone, Copy)]
pub struct DueLists<'a>(pub(crate) &'a RecordsByKey);

impl DueLists<'_> {
    pub async fn rule_changes(&self, now: Time, limit: usize) -> Result<Vec<Stored<SchedulerOutbox>>, StoreError> {
        Pager(self.0)
            .due(layout::OPEN_RULE_ENTRIES, now, limit, |entry: &SchedulerOutbox| entry.delivery.is_due(now))
            .await
    }

    pub async fn jobs(&self, now: Time, limit: usize) -> Result<Vec<Stored<Job>>, StoreError> {
        Pager(self.0).due(layout::OPEN_JOBS, now, limit, |job: &Job| !job.done && job.lease_until <= now).await
    }
}
