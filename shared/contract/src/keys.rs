//! API keys, and who is calling.

use chrono::{DateTime, Utc};
use crawler_domain::{ApiKey, Role};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    #[schema(pattern = "^[A-Za-z0-9._-]{1,40}$")]
    pub name: String,
    /// `read` may GET all but a backup; `shop` may also check, refresh, set demand, reserve, pay and cancel; `admin` may do all.
    #[schema(pattern = "^(read|shop|admin)$")]
    pub role: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub name: String,
    #[schema(value_type = String)]
    pub role: Role,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedKey {
    #[serde(flatten)]
    pub about: Key,
    /// It is shown this once.
    pub key: String,
}

/// Whose key a request carried.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Identity {
    /// Null for the key in the settings.
    pub name: Option<String>,
    #[schema(value_type = String)]
    pub role: Role,
}

impl From<&ApiKey> for Key {
    fn from(key: &ApiKey) -> Self {
        Self { name: key.name.to_string(), role: key.role, created_at: key.created_at }
    }
}
