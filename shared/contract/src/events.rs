//! Events, as receivers get them and as the API shows them.

use chrono::{DateTime, Utc};
use crawler_domain::{DeliveryStatus, EventReason};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

use crate::Product;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// The same on every attempt and every replay.
    pub id: String,
    /// `PRODUCT_CREATED`, `PRODUCT_UPDATED` or `PRODUCT_REMOVED`.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: EventType,
    pub timestamp: DateTime<Utc>,
    pub data: EventData,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::AsRefStr)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum EventType {
    ProductCreated,
    ProductUpdated,
    ProductRemoved,
    /// A sample that an admin asked for.
    WebhookTest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EventData {
    /// Rises with each event of the product, usually by one.
    pub version: u64,
    /// `new`, `returned`, `changed`, `gone`, `retired` or `resync`. More may be added.
    #[schema(value_type = String)]
    pub reason: EventReason,
    pub changes: Vec<Change>,
    /// For a product that has `returned`, the price at which it was removed.
    #[serde(default, rename = "previousPrice", skip_serializing_if = "Option::is_none")]
    pub previous_price: Option<u64>,
    pub product: Product,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

/// An event as the receiver gets it, and how its delivery stands.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoredEvent {
    #[serde(flatten)]
    pub event: Event,
    /// `WAITING`, `SENDING`, `COMPLETED` or `FAILED`.
    #[schema(value_type = String)]
    pub status: DeliveryStatus,
    pub retry_count: u32,
    pub last_error: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    pub sent_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EventQuery {
    #[param(pattern = "^(WAITING|SENDING|COMPLETED|FAILED)$")]
    pub status: Option<String>,
    pub seller_id: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
    #[serde(rename = "type")]
    #[param(pattern = "^PRODUCT_(CREATED|UPDATED|REMOVED)$")]
    pub kind: Option<String>,
    /// Any of a filter's topics, separated by commas, such as `priceDrop,soldOut`.
    #[param(
        pattern = "^(created|removed|price|priceDrop|stock|soldOut|restocked|content|offer|problem)(,(created|removed|price|priceDrop|stock|soldOut|restocked|content|offer|problem))*$"
    )]
    pub on: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// An event must match every field that is given, and at least one must be.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EventFilter {
    #[schema(pattern = "^(WAITING|SENDING|COMPLETED|FAILED)$")]
    pub status: Option<String>,
    #[schema(pattern = "^[A-Za-z0-9._-]{1,49}$")]
    pub seller_id: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Resync {
    /// Every new version is above this one.
    #[schema(maximum = 1_000_000_000_000_000_u64)]
    pub min_version: Option<u64>,
}

/// Work on many products. What is not done within ten seconds goes on in the background.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Job {
    /// The events written or replayed so far.
    pub count: u64,
    pub done: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SampleOutcome {
    pub delivered: bool,
    pub answer: String,
}

impl Change {
    /// If it is about one of `product`'s options: that option's name if it has one, and the field unless the whole option came or went.
    pub fn of_option(&self, product: &Product) -> Option<(Option<String>, Option<&str>)> {
        let path = self.field.trim_start_matches("offer.").strip_prefix("options.")?;
        let Some((number, field)) = path.split_once('.') else {
            let option = if self.to.is_null() { &self.from } else { &self.to };
            return Some((option_name(option["color"].as_str(), option["size"].as_str()), None));
        };
        let option = product.options.iter().find(|option| number.parse() == Ok(option.option_no));
        let (color, size) = option.map_or((None, None), |option| (option.color.as_deref(), option.size.as_deref()));
        Some((option_name(color, size), Some(field)))
    }
}

fn option_name(color: Option<&str>, size: Option<&str>) -> Option<String> {
    let names: Vec<_> = color.into_iter().chain(size).collect();
    (!names.is_empty()).then(|| names.join(" / "))
}
