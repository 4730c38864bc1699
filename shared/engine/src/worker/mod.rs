//! What happens to one queue message: claim the work, ask the fetcher, apply what it read, and commit.

mod interruption;
mod lease;
mod listing;
mod listing_page;
mod planning;
mod product;
mod products;
mod requests;

use std::sync::Arc;

use crawler_domain::WorkId;
use tracing::Instrument;

use self::{
    interruption::Interruption, lease::Lease, listing::ListingRead, products::read_products, requests::TaskRequests,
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
        let Some(mut lease) = Lease::take(&self.context, id, deadline).await? else { return Ok(()) };
        let span =
            tracing::info_span!("task", sellerId = %lease.work().seller_id, executionId = %id.run(), taskId = %id);
        let run = async {
            match self.read(&mut lease).await {
                Ok(()) => Ok(()),
                Err(interruption) => lease.release(interruption).await,
            }
        };
        Box::pin(run.instrument(span)).await
    }

    async fn read(&self, lease: &mut Lease<'_>) -> Result<(), Interruption> {
        lease.require_open_run()?;
        let Some(listing) = lease.work().listing_task() else {
            return read_products(&self.requests, &self.recorder, lease).await;
        };
        Box::pin(ListingRead::resume(&self.requests, lease, listing).await?.run()).await?;
        tracing::debug!(status = %lease.work().status, "task ended");
        Ok(())
    }
}
