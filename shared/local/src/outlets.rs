//! Outlets for `serve`, which put an event on the disk before it leaves.

use std::sync::Arc;

use async_trait::async_trait;
use crawler_domain::Time;
use crawler_engine::{Connector, DeliveryError, Message, Outlet, Sent, Settings, Webhook};
use url::Url;

use crate::SqliteTable;

pub(crate) struct LocalConnector {
    pub(crate) settings: Arc<Settings>,
    pub(crate) table: Arc<SqliteTable>,
}

impl LocalConnector {
    pub(crate) fn flushing(&self, webhook: Webhook) -> Arc<dyn Outlet> {
        Arc::new(FlushedWebhook { webhook, table: self.table.clone() })
    }
}

impl Connector for LocalConnector {
    fn webhook(&self, url: Url, secrets: &[String]) -> Result<Arc<dyn Outlet>, String> {
        Ok(self.flushing(Webhook::new(url, secrets, &self.settings)?))
    }

    fn bus(&self, _: &str) -> Option<Arc<dyn Outlet>> {
        None
    }
}

/// Puts an event on the disk before it leaves. Else a power cut could lead to a second, different one of its version.
struct FlushedWebhook {
    webhook: Webhook,
    table: Arc<SqliteTable>,
}

#[async_trait]
impl Outlet for FlushedWebhook {
    async fn send(&self, message: Message<'_>, now: Time) -> Sent {
        // Lets the other deliveries of this moment make their claims, so that one flush serves them all.
        tokio::task::yield_now().await;
        match self.table.flush() {
            Ok(()) => self.webhook.send(message, now).await,
            Err(error) => Err(DeliveryError::Unreachable(error.to_string())).into(),
        }
    }
}
