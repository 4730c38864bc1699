//! An EventBridge bus as the destination.

use async_trait::async_trait;
use aws_sdk_eventbridge::{Client, error::ProvideErrorMetadata, types::PutEventsRequestEntry};
use chrono::TimeDelta;
use crawler_domain::Time;
use crawler_engine::{DeliveryError, Message, Outlet, Sent};
use serde_json::json;
use tokio::sync::Mutex;

use crate::describe;

const SOURCE: &str = "mustit.crawler";
/// Under EventBridge's 256 KB, with room for the entry's other fields.
const MAX_DETAIL_BYTES: usize = 250_000;
/// The bus is busy or out of order, whatever the event.
const PASSING_CODES: [&str; 4] = ["InternalException", "InternalFailure", "ServiceUnavailable", "ThrottlingException"];
const TRUSTED_FOR: TimeDelta = TimeDelta::seconds(10);

pub struct EventBus {
    client: Client,
    name: String,
    api_url: String,
    seen_at: Mutex<Option<Time>>,
}

impl EventBus {
    pub fn new(client: Client, name: &str, api_url: &str) -> Self {
        let api_url = api_url.trim_end_matches('/').to_owned();
        Self { client, name: name.to_owned(), api_url, seen_at: Mutex::new(None) }
    }

    /// `PutEvents` to a bus that does not exist succeeds, and the event is gone.
    async fn require_bus(&self, now: Time) -> Result<(), DeliveryError> {
        let mut seen_at = self.seen_at.lock().await;
        if seen_at.is_none_or(|seen_at| now - seen_at > TRUSTED_FOR) {
            let described = self.client.describe_event_bus().name(&self.name).send().await;
            described
                .map_err(|error| DeliveryError::Unreachable(format!("bus {}: {}", self.name, describe(&error))))?;
            *seen_at = Some(now);
        }
        Ok(())
    }

    fn detail(&self, message: Message<'_>) -> String {
        let whole = json!(message).to_string();
        let (Message::Event(event), true) = (message, whole.len() > MAX_DETAIL_BYTES) else { return whole };
        let product = &event.data.product;
        let pointer = json!({
            "version": event.data.version,
            "product": {"productId": product.product_id, "itemNo": product.item_no, "sellerId": product.seller_id},
            "href": format!("{}/v1/events/{}", self.api_url, event.id),
        });
        json!({"id": event.id, "type": event.kind, "timestamp": event.timestamp, "data": pointer}).to_string()
    }

    async fn publish(&self, message: Message<'_>, now: Time) -> Result<String, DeliveryError> {
        self.require_bus(now).await?;
        let (_, kind) = message.id_and_type().unwrap_or_default();
        let entry = PutEventsRequestEntry::builder().event_bus_name(&self.name).source(SOURCE).detail_type(kind);
        let reply = self.client.put_events().entries(entry.detail(self.detail(message)).build()).send().await;
        let reply = reply.map_err(|error| failure(error.code(), describe(&error)))?;
        if reply.failed_entry_count > 0 {
            let code = reply.entries().first().and_then(|entry| entry.error_code());
            return Err(failure(code, format!("PutEvents failed: {}", code.unwrap_or_default())));
        }
        Ok(format!("accepted by the bus {}", self.name))
    }
}

fn failure(code: Option<&str>, cause: String) -> DeliveryError {
    if code.is_none_or(|code| PASSING_CODES.contains(&code)) {
        DeliveryError::Unreachable(cause)
    } else {
        DeliveryError::Refused(cause)
    }
}

#[async_trait]
impl Outlet for EventBus {
    async fn send(&self, message: Message<'_>, now: Time) -> Sent {
        self.publish(message, now).await.into()
    }
}
