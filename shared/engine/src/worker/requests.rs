//! The fetcher as a task uses it: under a lease, counted for the run, and with responses kept as evidence.

use bytes::Bytes;
use crawler_domain::{Run, SellerId, Tally, TaskId};
use crawler_marketplace::Unreadable;
use crawler_store::{Found, Reads, StoreError};
use tokio::sync::oneshot;

use super::lease::{Interruption, Lease};
use crate::{
    Answer, Caller, EngineError, FetchError, Fetcher, Guard, TimeLimit,
    evidence::{Evidence, EvidenceArchive},
    runs::{EarlyEnd, end_early},
    time::as_duration,
};

pub(super) struct TaskRequests {
    pub(super) fetcher: Fetcher,
    pub(super) evidence: EvidenceArchive,
}

impl TaskRequests {
    pub(super) async fn fetch<T>(
        &self,
        lease: &mut Lease<'_>,
        path: &str,
        absent: &[u16],
        parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
    ) -> Result<Answer<T>, Interruption> {
        lease.renew().await?;
        let id = lease.task().id;
        let guard = StillNeeded { task: id, seller: lease.task().seller_id.clone() };
        let caller = Caller {
            id: id.to_string().into(),
            kind: id.kind(),
            class: lease.run().class_of(id.kind()),
            limit: TimeLimit::Work(lease.deadline),
            guard: Some(&guard),
        };
        let fetched = renewing(lease, self.fetcher.fetch(&caller, path, absent, parse)).await;
        lease.count(Tally { requests: fetched.requests.into(), ..Tally::default() });
        match fetched.result {
            Ok(answer) => Ok(answer),
            Err(error) => Err(self.interruption_for(lease, error).await),
        }
    }

    pub(super) async fn archive(&self, lease: &mut Lease<'_>, evidence: Evidence, body: Bytes) {
        let task = lease.task();
        let subject = task.id.item().map_or_else(|| format!("listing-{}", task.seller_id), |item| item.to_string());
        if let Some(warning) = self.evidence.keep(evidence, subject, task.id.kind(), body).await {
            lease.warn(warning);
        }
    }

    async fn interruption_for(&self, lease: &mut Lease<'_>, error: FetchError) -> Interruption {
        match error {
            FetchError::Setback(setback) => Interruption::Setback(setback),
            FetchError::Unreadable(setback, body) => {
                self.archive(lease, Evidence::Unreadable, body).await;
                Interruption::Setback(setback)
            }
            // A disallowed path fails the whole run, unless that has ended already.
            FetchError::Disallowed(cause) => {
                match end_early(lease.context, lease.run().id, EarlyEnd::Failed(&cause)).await {
                    Ok(()) | Err(EngineError::Illegal(_)) => Interruption::Abandoned(cause),
                    Err(error) => error.into(),
                }
            }
            FetchError::OutOfTime => Interruption::POSTPONED,
            FetchError::Withdrawn => lease.reload_run().await.err().unwrap_or(Interruption::Needless),
            FetchError::Engine(error) => error.into(),
        }
    }
}

/// Keeps the lease while a slow answer comes. A lease that is lost meanwhile shows at the next commit.
async fn renewing<T>(lease: &mut Lease<'_>, work: impl Future<Output = T>) -> T {
    let (done, mut finished) = oneshot::channel::<()>();
    let work = async {
        let result = work.await;
        drop(done);
        result
    };
    let heartbeat = async {
        let interval = as_duration(lease.context.settings.lease / 4);
        while tokio::time::timeout(interval, &mut finished).await.is_err() && lease.renew().await.is_ok() {}
    };
    futures::join!(work, heartbeat).0
}

/// No request leaves for a run that has ended, or for a product that is no longer followed.
struct StillNeeded {
    task: TaskId,
    seller: SellerId,
}

impl Guard for StillNeeded {
    fn add_keys(&self, reads: Reads) -> Reads {
        let reads = reads.and::<Run>(&self.task.run());
        match self.task.item() {
            Some(item) => reads.and_entry(&self.seller, item),
            None => reads,
        }
    }

    fn still_wants_it(&self, found: &Found) -> Result<bool, StoreError> {
        let entry = match self.task.item() {
            Some(item) => found.entry(&self.seller, item)?,
            None => None,
        };
        Ok(found.require::<Run>(&self.task.run())?.is_open() && entry.is_none_or(|entry| entry.is_counted()))
    }
}
