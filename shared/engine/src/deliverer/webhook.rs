//! One signed POST an event, as in Standard Webhooks.

use async_trait::async_trait;
use crawler_contract::Event;
use crawler_domain::Time;
use crawler_marketplace::{describe, http_client};
use url::Url;

use crate::{BadSetting, DeliveryError, Destination, Environment, Settings, time::as_duration};

const URL: &str = "CRAWLER_WEBHOOK_URL";
const SECRET: &str = "CRAWLER_WEBHOOK_SECRET";

pub struct Webhook {
    url: Url,
    signer: standardwebhooks::Webhook,
    client: reqwest::Client,
}

impl Webhook {
    /// The webhook that the settings name, if any.
    pub fn read(env: &Environment, settings: &Settings) -> Result<Option<Self>, BadSetting> {
        let Some(url) = env.url(URL)? else { return Ok(None) };
        let has_a_key = |secret: &&str| secret.strip_prefix("whsec_").is_some_and(|key| !key.is_empty());
        let signer = env.get(SECRET).filter(has_a_key).and_then(|secret| standardwebhooks::Webhook::new(secret).ok());
        let signer = signer.ok_or_else(|| {
            BadSetting::new(SECRET, "must be whsec_ followed by base64, such as whsec_$(openssl rand -base64 32)")
        })?;
        let timeout = as_duration(settings.delivery_timeout);
        // Connecting gives up first, which tells a receiver that is down from one that is slow.
        let client =
            http_client(&url).user_agent("mustit-seller-crawler").timeout(timeout).connect_timeout(timeout / 2);
        let client = client.build().map_err(|error| BadSetting::new(URL, describe(error)))?;
        Ok(Some(Self { url, signer, client }))
    }
}

#[async_trait]
impl Destination for Webhook {
    async fn deliver(&self, event: &Event, now: Time) -> Result<String, DeliveryError> {
        let body = serde_json::to_vec(event).map_err(|error| DeliveryError::Refused(error.to_string()))?;
        let signature = (self.signer.sign(&event.id, now.timestamp(), &body))
            .map_err(|error| DeliveryError::Refused(error.to_string()))?;
        let request = (self.client.post(self.url.clone()))
            .header("content-type", "application/json")
            .header("webhook-id", &event.id)
            .header("webhook-timestamp", now.timestamp())
            .header("webhook-signature", signature);
        match request.body(body).send().await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(format!("HTTP {status}")),
            Ok(status) if status.is_redirection() => {
                Err(DeliveryError::Refused(format!("HTTP {status}; redirects are not followed")))
            }
            Ok(status) => Err(DeliveryError::Refused(format!("HTTP {status}"))),
            Err(error) if error.is_connect() => Err(DeliveryError::Unreachable(describe(error))),
            Err(error) => Err(DeliveryError::Refused(describe(error))),
        }
    }
}
