//! The records of the table itself, and the API's keys.

use chrono::TimeDelta;
use crawler_domain::{ApiKey, ApiKeys, InvalidValue};
use serde::{Deserialize, Serialize};

use super::{codec::HasRecord, values::Micros};
use crate::{HistoryTerms, bookkeeping::FormatMarker};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FormatMarkerRecord {
    #[serde(default)]
    version: u32,
    #[serde(default)]
    table: Option<String>,
}

impl HasRecord for FormatMarker {
    type Record = FormatMarkerRecord;

    fn to_record(&self) -> FormatMarkerRecord {
        FormatMarkerRecord { version: self.version, table: self.table.clone() }
    }

    fn from_record(record: FormatMarkerRecord) -> Result<Self, InvalidValue> {
        Ok(Self { version: record.version, table: record.table })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HistoryTermsRecord {
    days: u16,
    longer_until: Micros,
}

impl HasRecord for HistoryTerms {
    type Record = HistoryTermsRecord;

    fn to_record(&self) -> HistoryTermsRecord {
        HistoryTermsRecord { days: self.length.num_days() as u16, longer_until: Micros(self.longer_until) }
    }

    fn from_record(record: HistoryTermsRecord) -> Result<Self, InvalidValue> {
        Ok(Self { length: TimeDelta::days(record.days.into()), longer_until: record.longer_until.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApiKeysRecord {
    keys: Vec<ApiKeyRecord>,
}

impl HasRecord for ApiKeys {
    type Record = ApiKeysRecord;

    fn to_record(&self) -> ApiKeysRecord {
        ApiKeysRecord { keys: self.iter().map(ApiKey::to_record).collect() }
    }

    fn from_record(record: ApiKeysRecord) -> Result<Self, InvalidValue> {
        Vec::from_record(record.keys).map(Self::from)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApiKeyRecord {
    name: String,
    role: String,
    digest: String,
    created_at: Micros,
}

impl HasRecord for ApiKey {
    type Record = ApiKeyRecord;

    fn to_record(&self) -> ApiKeyRecord {
        ApiKeyRecord {
            name: self.name.to_string(),
            role: self.role.to_string(),
            digest: self.digest.clone(),
            created_at: Micros(self.created_at),
        }
    }

    fn from_record(record: ApiKeyRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            name: record.name.parse()?,
            role: record.role.parse()?,
            digest: record.digest,
            created_at: record.created_at.0,
        })
    }
}
