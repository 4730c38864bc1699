//! One POST a message, signed as in Standard Webhooks under each secret.

use async_trait::async_trait;
use crawler_domain::Time;
use crawler_marketplace::{RetryAfter, describe, http_client};
use reqwest::{RequestBuilder, Response, StatusCode};
use url::Url;

use crate::{BadSetting, DeliveryError, Environment, Message, Outlet, Sent, Settings, time::as_duration};

const URL: &str = "CRAWLER_WEBHOOK_URL";
const SECRET: &str = "CRAWLER_WEBHOOK_SECRET";
const SECRET_RULE: &str =
    "must be whsec_ followed by base64, such as whsec_$(openssl rand -base64 32), or two of those with a space between";

pub struct Webhook {
    url: Url,
    signers: Vec<standardwebhooks::Webhook>,
    client: reqwest::Client,
}

impl Webhook {
    /// With no secret, as for a chat, nothing is signed.
    pub fn new(url: Url, secrets: &[String], settings: &Settings) -> Result<Self, String> {
        let signers = secrets.iter().map(|secret| signer(secret)).collect::<Option<_>>().ok_or(SECRET_RULE)?;
        let timeout = as_duration(settings.delivery_timeout);
        // Connecting gives up first, which tells a receiver that is down from one that is slow.
        let client =
            http_client(&url).user_agent("mustit-seller-crawler").timeout(timeout).connect_timeout(timeout / 2);
        Ok(Self { url, signers, client: client.build().map_err(describe)? })
    }

    /// The webhook that the settings name, if any.
    pub fn read(env: &Environment, settings: &Settings) -> Result<Option<Self>, BadSetting> {
        let Some(url) = env.url(URL)? else { return Ok(None) };
        let secrets: Vec<_> = env.get(SECRET).unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        if !(1..=2).contains(&secrets.len()) || secrets.iter().any(|secret| signer(secret).is_none()) {
            return Err(BadSetting::new(SECRET, SECRET_RULE));
        }
        Self::new(url, &secrets, settings).map(Some).map_err(|cause| BadSetting::new(URL, cause))
    }

    fn request(&self, message: Message<'_>, now: Time) -> Result<RequestBuilder, String> {
        let body = serde_json::to_vec(&message).map_err(|error| error.to_string())?;
        let mut request = self.client.post(self.url.clone()).header("content-type", "application/json");
        if let Some((id, _)) = message.id_and_type() {
            let signatures = self.signers.iter().map(|signer| signer.sign(id, now.timestamp(), &body));
            let signatures = signatures.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
            request = request
                .header("webhook-id", id)
                .header("webhook-timestamp", now.timestamp())
                .header("webhook-signature", signatures.join(" "));
        }
        Ok(request.body(body))
    }
}

#[async_trait]
impl Outlet for Webhook {
    async fn send(&self, message: Message<'_>, now: Time) -> Sent {
        let error = match self.request(message, now) {
            Err(cause) => DeliveryError::Refused(cause),
            Ok(request) => match request.send().await {
                Ok(response) => {
                    return Sent { status: Some(response.status().as_u16()), outcome: outcome_of(&response, now) };
                }
                Err(error) if error.is_connect() => DeliveryError::Unreachable(describe(error)),
                Err(error) => DeliveryError::Refused(describe(error)),
            },
        };
        Err(error).into()
    }
}

fn signer(secret: &str) -> Option<standardwebhooks::Webhook> {
    secret.strip_prefix("whsec_").filter(|key| !key.is_empty())?;
    standardwebhooks::Webhook::new(secret).ok()
}

fn outcome_of(response: &Response, now: Time) -> Result<String, DeliveryError> {
    let status = response.status();
    let answer = format!("HTTP {status}");
    match (status, RetryAfter::from_headers(response.headers()).delay(now)) {
        _ if status.is_success() => Ok(answer),
        _ if status.is_redirection() => Err(DeliveryError::Refused(format!("{answer}; redirects are not followed"))),
        (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, Some(wait)) => {
            Err(DeliveryError::Busy { answer, wait })
        }
        (StatusCode::GONE, _) => Err(DeliveryError::Gone),
        _ => Err(DeliveryError::Refused(answer)),
    }
}
