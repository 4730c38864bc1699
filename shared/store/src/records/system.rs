//! The record of the table itself.

use crawler_domain::InvalidValue;
use serde::{Deserialize, Serialize};

use super::{codec::HasRecord, values::Micros};
use crate::{Restoration, bookkeeping::FormatMarker};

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
pub(crate) struct RestorationRecord {
    at: Micros,
}

impl HasRecord for Restoration {
    type Record = RestorationRecord;

    fn to_record(&self) -> RestorationRecord {
        RestorationRecord { at: Micros(self.at) }
    }

    fn from_record(record: RestorationRecord) -> Result<Self, InvalidValue> {
        Ok(Self { at: record.at.0 })
    }
}
