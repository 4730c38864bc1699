//! The record of the table itself.

use crawler_domain::InvalidValue;
use serde::{Deserialize, Serialize};

use super::codec::HasRecord;
use crate::bookkeeping::FormatMarker;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FormatMarkerRecord {
    #[serde(default)]
    version: u32,
}

impl HasRecord for FormatMarker {
    type Record = FormatMarkerRecord;

    fn to_record(&self) -> FormatMarkerRecord {
        FormatMarkerRecord { version: self.version }
    }

    fn from_record(record: FormatMarkerRecord) -> Result<Self, InvalidValue> {
        Ok(Self { version: record.version })
    }
}
