//! Destinations and their deliveries, as the API takes and shows them.

use chrono::{DateTime, Utc};
use crawler_domain::{DeliveryStatus, DestinationKind, Language};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema, openapi::ArrayBuilder};

use crate::schemas::{nullable_list, seller_id, text_like};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Destination {
    /// The one in the settings is `default`.
    pub name: String,
    /// `webhook`, `slack` or `bus`.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: DestinationKind,
    /// A webhook's, without its password. A chat's is never shown, nor is that in the settings.
    pub url: Option<String>,
    pub bus: Option<String>,
    pub filter: DestinationFilter,
    /// A chat's: `en` or `ko`.
    #[schema(value_type = Option<String>)]
    pub language: Option<Language>,
    /// By an admin, or because it answered 410.
    pub paused: bool,
    pub health: DestinationHealth,
    pub lag: DestinationLag,
    /// Secrets from before a rotation sign too, the last of them until then.
    pub previous_secret_until: Option<DateTime<Utc>>,
    pub created_at: Option<DateTime<Utc>>,
    /// A webhook's signing secret. Only the replies to creating it and to rotating it have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

/// An event must match every field that is given.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DestinationFilter {
    #[schema(schema_with = sellers_schema)]
    pub sellers: Option<Vec<String>>,
    /// Any of `created`, `removed`, `price`, `priceDrop`, `stock`, `soldOut`, `restocked`, `content`, `offer` and `problem`.
    /// Without it, all but `problem`.
    #[schema(schema_with = topics_schema)]
    pub on: Option<Vec<String>>,
    /// The smallest fall that counts as a `priceDrop`.
    #[schema(minimum = 0, maximum = 99)]
    pub min_drop_percent: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum DestinationStatus {
    Up,
    Down,
    Paused,
    /// It answered 410, and is paused until an admin resumes it.
    Gone,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DestinationHealth {
    pub status: DestinationStatus,
    pub down_since: Option<DateTime<Utc>>,
    /// It has asked for time with `Retry-After`. Nothing is sent until then, unless an admin resumes it.
    pub waiting_until: Option<DateTime<Utc>>,
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DestinationLag {
    /// Counted up to 1,000, as is `failed`.
    pub waiting: usize,
    pub failed: usize,
    /// Events that have not been put through its filter yet.
    pub unfiltered: u64,
    /// It began with the catalogue, and not all of that is lined up yet.
    pub is_reading_catalogue: bool,
    /// When the event at the front of its line happened.
    pub waiting_since: Option<DateTime<Utc>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewDestination {
    #[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
    pub name: String,
    #[serde(rename = "type")]
    #[schema(pattern = "^(webhook|slack|bus)$", default = "webhook")]
    pub kind: Option<String>,
    pub url: Option<String>,
    /// An EventBridge bus's name, in place of `url`.
    pub bus: Option<String>,
    pub filter: Option<DestinationFilter>,
    /// For a chat.
    #[schema(pattern = "^(en|ko)$")]
    pub language: Option<String>,
    /// `catalogue` first sends each product as it stands, to this destination only.
    #[schema(pattern = "^(now|catalogue)$", default = "now")]
    pub start: Option<String>,
}

/// What is not given stays as it is. `default` takes only `paused`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DestinationPatch {
    pub url: Option<String>,
    pub bus: Option<String>,
    /// It replaces the whole filter, for events from now on. `{}` lets everything but problems through.
    pub filter: Option<DestinationFilter>,
    /// For a chat.
    #[schema(pattern = "^(en|ko)$")]
    pub language: Option<String>,
    pub paused: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretRotation {
    /// How long the old secret signs too.
    #[schema(minimum = 0, maximum = 720, default = 24)]
    pub overlap_hours: Option<i64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterPreviewRequest {
    pub filter: Option<DestinationFilter>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FilterPreview {
    pub count: u64,
}

/// One event on its way to one destination.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    pub event_id: String,
    pub item_no: u64,
    pub seller_id: String,
    pub version: u64,
    /// `WAITING`, `SENDING`, `COMPLETED` or `FAILED`.
    #[schema(value_type = String)]
    pub status: DeliveryStatus,
    pub retry_count: u32,
    pub last_error: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    pub sent_at: Option<DateTime<Utc>>,
    /// The last ten, oldest first.
    pub attempts: Vec<DeliveryAttempt>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryAttempt {
    pub at: DateTime<Utc>,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    pub delivered: bool,
    pub duration_ms: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DeliveryQuery {
    #[param(pattern = "^(WAITING|SENDING|COMPLETED|FAILED)$")]
    pub status: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 50)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

fn sellers_schema() -> ArrayBuilder {
    nullable_list(seller_id()).min_items(Some(1))
}

fn topics_schema() -> ArrayBuilder {
    let topic = text_like("^(created|removed|price|priceDrop|stock|soldOut|restocked|content|offer|problem)$");
    nullable_list(topic).min_items(Some(1)).description(Some("Without it, all but `problem`."))
}
