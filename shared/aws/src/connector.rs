//! Makes the outlets of added destinations. Only here can one be a bus.

use std::sync::Arc;

use crawler_engine::{Connector, Outlet, Settings, Webhook};
use url::Url;

use crate::EventBus;

pub(crate) struct AwsConnector {
    pub(crate) settings: Arc<Settings>,
    pub(crate) event_bridge: aws_sdk_eventbridge::Client,
    /// Where an event that is too large for a bus can be read.
    pub(crate) api_url: String,
}

impl Connector for AwsConnector {
    fn webhook(&self, url: Url, secrets: &[String]) -> Result<Arc<dyn Outlet>, String> {
        Ok(Arc::new(Webhook::new(url, secrets, &self.settings)?))
    }

    fn bus(&self, name: &str) -> Option<Arc<dyn Outlet>> {
        Some(Arc::new(EventBus::new(self.event_bridge.clone(), name, &self.api_url)))
    }
}
