use crawler_domain::InvalidValue;
use serde::{Serialize, de::DeserializeOwned};

use super::upgrade::{self, Upgrade};
use crate::FORMAT_VERSION;

/// A value that has a record type.
pub(crate) trait HasRecord: Sized {
    type Record: Serialize + DeserializeOwned;

    /// What brings the record of an older format up to date.
    const UPGRADE: Upgrade = upgrade::unchanged;

    fn to_record(&self) -> Self::Record;

    fn from_record(record: Self::Record) -> Result<Self, InvalidValue>;
}

/// To and from the JSON in an item's `data` attribute.
pub trait Codec: Sized {
    fn encode(&self) -> Result<String, String>;

    /// `format` is the version that the item was written in.
    fn decode(data: &str, format: u32) -> Result<Self, String>;
}

impl<T: HasRecord> Codec for T {
    fn encode(&self) -> Result<String, String> {
        serde_json::to_string(&self.to_record()).map_err(|error| error.to_string())
    }

    fn decode(data: &str, format: u32) -> Result<Self, String> {
        let record = if format == FORMAT_VERSION {
            serde_json::from_str(data)
        } else {
            serde_json::from_str(data).and_then(|mut json| {
                Self::UPGRADE(format, &mut json);
                serde_json::from_value(json.into())
            })
        };
        Self::from_record(record.map_err(|error| error.to_string())?).map_err(|invalid| invalid.to_string())
    }
}

impl<T: HasRecord> HasRecord for Option<T> {
    type Record = Option<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.as_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Result<Self, InvalidValue> {
        record.map(T::from_record).transpose()
    }
}

impl<T: HasRecord> HasRecord for Vec<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, InvalidValue> {
        record.into_iter().map(T::from_record).collect()
    }
}
