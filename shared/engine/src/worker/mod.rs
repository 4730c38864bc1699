//! What happens to one queue message: claim the task or the batch, ask the fetcher, apply what it read, and commit.

mod batch;
mod batch_product;

mod interruption;
mod lease;
mod listing;
mod listing_page;
mod planning;
mod product;
mod requests;

use std::sync::Arc;

use crawler_domain::{BatchId, TaskId, WorkId};
use tracing::Instrument;

use self::{
    batch::BatchLease, interruption::Interruption, lease::Lease, listing::ListingRead, product::read_product,
    requests::TaskRequests,
};
use crate::{Archive, Context, Deadline, Fetcher, error::Result, evidence::EvidenceArchive, recorder::Recorder};

pub struct Worker {
    context: Context,
    requests: TaskRequests,
    recorder: Recorder,
}

impl Worker {
    pub fn new(context: Context, fetcher: Fetcher, archive: Arc<dyn Archive>) -> Self {
        let evidence = EvidenceArchive { archive, clock: context.clock.clone() };
        let recorder = Recorder { context: context.clone(), evidence: evidence.clone() };
        Self { requests: TaskRequests { context: context.clone(), fetcher, evidence }, context, recorder }
    }

    /// Does the work, if it is there to be done, and stops before `deadline`. After an error, its lease brings it back.
    pub async fn work(&self, id: WorkId, deadline: &Deadline) -> Result<()> {
        match id {
            WorkId::Task(id) => Box::pin(self.work_alone(id, deadline)).await,
            WorkId::Batch(id) => Box::pin(self.work_on_batch(id, deadline)).await,
        }
    }

    async fn work_on_batch(&self, id: BatchId, deadline: &Deadline) -> Result<()> {
        let Some(lease) = BatchLease::take(&self.context, id).await? else { return Ok(()) };
        let span =
            tracing::info_span!("batch", sellerId = %lease.batch().seller_id, executionId = %id.run, batchId = %id);
        lease.run(&self.requests, &self.recorder, deadline).instrument(span).await
    }

    async fn work_alone(&self, id: TaskId, deadline: &Deadline) -> Result<()> {
        let Some(lease) = Lease::take(&self.context, id, deadline).await? else { return Ok(()) };
        let span =
            tracing::info_span!("task", sellerId = %lease.task().seller_id, executionId = %id.run(), taskId = %id);
        self.run(lease).instrument(span).await
    }

    async fn run(&self, mut lease: Lease<'_>) -> Result<()> {
        match self.read(&mut lease).await {
            Ok(()) => {
                tracing::debug!(status = %lease.task().status, "task ended");
                Ok(())
            }
            Err(interruption) => lease.release(interruption).await,
        }
    }

    async fn read(&self, lease: &mut Lease<'_>) -> Result<(), Interruption> {
        lease.require_open_run()?;
        match lease.task().id.item() {
            Some(item) => read_product(&self.requests, &self.recorder, lease, item).await,
            None => Box::pin(ListingRead::resume(&self.requests, lease).await?.run()).await,
        }
    }
}
