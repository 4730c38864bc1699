//! Commands that make events, or send them again.

use crawler_domain::{DestinationHealth, EventId, InvalidValue, OutboxId, ProductOutbox, SellerId};
use crawler_store::{Job, JobKind, ReplayFilter};

use crate::{
    Context, EngineError, JobRunner,
    error::{Result, retrying},
    seller_records::SellerRecords,
};

/// Leaves room for later versions below the largest integer that every JSON reader keeps exact.
const MIN_VERSION_LIMIT: u64 = 1_000_000_000_000_000;

pub struct EventCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
}

impl EventCommands {
    /// Announces every product of the seller again, with new ids and with versions above `min_version`.
    pub async fn resync(&self, seller: &SellerId, min_version: u64) -> Result<Job> {
        if min_version > MIN_VERSION_LIMIT {
            return Err(InvalidValue::new("minVersion", format!("must be at most {MIN_VERSION_LIMIT}")).into());
        }
        SellerRecords::load(&self.context.store, seller).await?;
        self.jobs.start(JobKind::Resync { seller_id: seller.clone(), min_version }).await
    }

    pub async fn replay_one(&self, id: EventId) -> Result<ProductOutbox> {
        let entry = retrying(|| async {
            let entry = self.context.store.get::<ProductOutbox>(&(OutboxId::Default, id)).await?;
            let mut entry = entry.ok_or_else(|| EngineError::not_found("event", id))?;
            entry.replay(self.context.now());
            self.context.store.save(&mut entry).await?;
            Ok(entry.into_inner())
        })
        .await?;
        self.context.store.update(&OutboxId::Default, DestinationHealth::mend).await?;
        Ok(entry)
    }

    /// A replay says that the receiver is mended, so it also ends the wait for the next probe.
    pub async fn replay_matching(&self, filter: ReplayFilter) -> Result<Job> {
        if let Some(seller) = &filter.seller_id {
            SellerRecords::load(&self.context.store, seller).await?;
        }
        let outbox = filter.outbox;
        let job = self
            .jobs
            .start(JobKind::Replay(ReplayFilter { to: filter.to.or(Some(self.context.now())), ..filter }))
            .await?;
        self.context.store.update_or(&outbox, || DestinationHealth::of(outbox), DestinationHealth::mend).await?;
        Ok(job)
    }
}
