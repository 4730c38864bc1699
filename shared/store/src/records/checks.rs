//! Checks and their queue, and a product's latest refresh.

use crawler_domain::{CheckQueue, CheckResult, InvalidValue, ItemNo, Won};
use serde::{Deserialize, Serialize};

use super::{codec::HasRecord, values::Micros};
use crate::{LastRefresh, SharedCheck};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SharedCheckRecord {
    item: u64,
    ends_at: Micros,
    result: Option<CheckResultRecord>,
}

impl HasRecord for SharedCheck {
    type Record = SharedCheckRecord;

    fn to_record(&self) -> SharedCheckRecord {
        SharedCheckRecord { item: self.item.get(), ends_at: Micros(self.ends_at), result: self.result.to_record() }
    }

    fn from_record(record: SharedCheckRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            item: ItemNo::new(record.item)?,
            ends_at: record.ends_at.0,
            result: Option::from_record(record.result)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum CheckResultRecord {
    Confirmed { price: u64, at: Micros },
    Not { reason: String, message: String },
}

impl HasRecord for CheckResult {
    type Record = CheckResultRecord;

    fn to_record(&self) -> CheckResultRecord {
        match self {
            Self::Confirmed { price, at } => CheckResultRecord::Confirmed { price: price.get(), at: Micros(*at) },
            Self::Not(reason, message) => {
                CheckResultRecord::Not { reason: reason.to_string(), message: message.clone() }
            }
        }
    }

    fn from_record(record: CheckResultRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            CheckResultRecord::Confirmed { price, at } => Self::Confirmed { price: Won::new(price)?, at: at.0 },
            CheckResultRecord::Not { reason, message } => Self::Not(reason.parse()?, message),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LastRefreshRecord {
    item: u64,
    run: String,
    started_at: Micros,
}

impl HasRecord for LastRefresh {
    type Record = LastRefreshRecord;

    fn to_record(&self) -> LastRefreshRecord {
        LastRefreshRecord { item: self.item.get(), run: self.run.to_string(), started_at: Micros(self.started_at) }
    }

    fn from_record(record: LastRefreshRecord) -> Result<Self, InvalidValue> {
        Ok(Self { item: ItemNo::new(record.item)?, run: record.run.parse()?, started_at: record.started_at.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckQueueRecord {
    booked_until: Micros,
}

impl HasRecord for CheckQueue {
    type Record = CheckQueueRecord;

    fn to_record(&self) -> CheckQueueRecord {
        CheckQueueRecord { booked_until: Micros(self.booked_until) }
    }

    fn from_record(record: CheckQueueRecord) -> Result<Self, InvalidValue> {
        Ok(Self { booked_until: record.booked_until.0 })
    }
}
