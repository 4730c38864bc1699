//! Commands that make events, or send them again.

use std::sync::Arc;

use crawler_contract as contract;
use crawler_domain::{DestinationHealth, EventId, IllegalTransition, InvalidValue, ProductOutbox, SellerId};
use crawler_store::{Job, JobKind, ReplayFilter};

use crate::{
    Context, DeliveryError, Destination, EngineError, JobRunner,
    error::{Result, retrying},
    seller_records::SellerRecords,
};

/// Leaves room for later versions below the largest integer that every JSON reader keeps exact.
const MIN_VERSION_LIMIT: u64 = 1_000_000_000_000_000;

pub struct EventCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
    pub(super) destination: Option<Arc<dyn Destination>>,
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
            let entry = self.context.store.get::<ProductOutbox>(&id).await?;
            let mut entry = entry.ok_or_else(|| EngineError::not_found("event", id))?;
            entry.replay(self.context.now());
            self.context.store.save(&mut entry).await?;
            Ok(entry.into_inner())
        })
        .await?;
        self.context.store.update(&(), DestinationHealth::recover).await?;
        Ok(entry)
    }

    /// A replay says that the receiver is mended, so it also ends the wait for the next probe.
    pub async fn replay_matching(&self, filter: ReplayFilter) -> Result<Job> {
        if let Some(seller) = &filter.seller_id {
            SellerRecords::load(&self.context.store, seller).await?;
        }
        let job = self
            .jobs
            .start(JobKind::Replay(ReplayFilter { to: filter.to.or(Some(self.context.now())), ..filter }))
            .await?;
        self.context.store.update(&(), DestinationHealth::recover).await?;
        Ok(job)
    }

    /// Sends one signed sample, of a type that no real event has, and returns the destination's answer.
    pub async fn test_destination(&self) -> Result<Result<String, DeliveryError>> {
        let Some(destination) = &self.destination else {
            let reason = "there is no destination; set CRAWLER_WEBHOOK_URL and CRAWLER_WEBHOOK_SECRET";
            return Err(IllegalTransition::new("send a sample", reason).into());
        };
        let now = self.context.now();
        let product = contract::Product {
            name: "샘플 상품 (sample product)".to_owned(),
            seller_id: "sample".to_owned(),
            currency: "KRW".to_owned(),
            price: 39_000,
            ..contract::Product::default()
        };
        let sample = contract::Event {
            id: EventId::derive(format_args!("sample/{}", now.timestamp_micros())).to_string(),
            kind: contract::EventType::WebhookTest,
            timestamp: now,
            data: contract::EventData { version: 0, changes: Vec::new(), product },
        };
        Ok(destination.deliver(&sample, now).await)
    }
}
