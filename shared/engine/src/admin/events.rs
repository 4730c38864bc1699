//! Commands that make events, or send them again.

use crawler_domain::{
    DeliveryStatus, DestinationHealth, EventId, InvalidValue, OutboxId, ProductOutbox, Rule, SellerId, Subject,
};
use crawler_store::{Job, JobKind, ReplayFilter};

use super::destinations::MAX_WAIT_FOR_LOG;
use crate::{
    Context, Deadline, EngineError, JobRunner,
    deliverer::{DueEntries, FanOut},
    error::{Result, retrying},
    log::{Progress, Sequencer},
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
            return Err(InvalidValue::new("minVersion", Rule::AtMost { max: MIN_VERSION_LIMIT }).into());
        }
        SellerRecords::load(&self.context.store, seller).await?;
        self.jobs.start(JobKind::Resync { seller_id: seller.clone(), min_version }).await
    }

    /// Gives the latest events their entries in an outbox now, and not at the relay's next tick.
    pub async fn catch_up(&self, outbox: OutboxId) -> Result<()> {
        let (deadline, due) = (Deadline::At(self.context.now() + MAX_WAIT_FOR_LOG), DueEntries::default());
        Sequencer::new(self.context.clone()).catch_up(&deadline).await?;
        while FanOut::new(&self.context, outbox, &due).take_turn(&deadline).await? == Progress::MoreToDo {}
        Ok(())
    }

    pub async fn replay_one(&self, id: EventId) -> Result<ProductOutbox> {
        let entry = retrying(|| async {
            let entry = self.context.store.outboxes().of_default(&[id]).await?.pop();
            let mut entry = entry.ok_or_else(|| EngineError::not_found(Subject::Event, id))?;
            // One that has yet to reach the outbox goes out anyway.
            if !entry.is_new() {
                entry.replay(self.context.now());
                self.context.store.save(&mut entry).await?;
            }
            Ok(entry.into_inner())
        })
        .await?;
        self.end_outage(OutboxId::Default).await?;
        Ok(entry)
    }

    pub async fn replay_matching(&self, filter: ReplayFilter) -> Result<Job> {
        if let Some(seller) = &filter.seller_id {
            SellerRecords::load(&self.context.store, seller).await?;
        }
        let outbox = filter.outbox;
        // It must not run on into new events. Failures are few, and a clock that was put back leaves some in the future.
        let end = (filter.status != Some(DeliveryStatus::Failed)).then(|| self.context.now());
        let job = self.jobs.start(JobKind::Replay(ReplayFilter { to: filter.to.or(end), ..filter })).await?;
        self.end_outage(outbox).await?;
        Ok(job)
    }

    /// A replay says that the receiver works again. It ends no pause and no wait that the receiver asked for: only resuming does.
    async fn end_outage(&self, outbox: OutboxId) -> Result<()> {
        let now = self.context.now();
        Ok(self
            .context
            .store
            .update_or(&outbox, || DestinationHealth::of(outbox), |health| health.recover(now))
            .await?)
    }
}
