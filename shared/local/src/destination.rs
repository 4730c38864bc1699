use async_trait::async_trait;
use crawler_contract::Event;
use crawler_domain::Time;
use crawler_engine::{DeliveryError, Destination, Webhook};

use crate::Database;

/// Puts an event on the disk before it leaves. Else a power cut could lead to a second, different one of its version.
pub(crate) struct FlushedWebhook {
    pub(crate) webhook: Webhook,
    pub(crate) database: Database,
}

#[async_trait]
impl Destination for FlushedWebhook {
    async fn deliver(&self, event: &Event, now: Time) -> Result<String, DeliveryError> {
        // Lets the other deliveries of this moment make their claims, so that one flush serves them all.
        tokio::task::yield_now().await;
        self.database.flush().map_err(|error| DeliveryError::Unreachable(error.to_string()))?;
        self.webhook.deliver(event, now).await
    }
}
