//! Admins' requests that touch many products.

use crawler_domain::InvalidValue;
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    upgrade::{self, Upgrade},
    values::{Micros, item_numbers, outbox_text, parse_items, parse_optional, parse_outbox, text_of, time_of},
};
use crate::{Job, JobKind, ReplayFilter};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JobRecord {
    id: String,
    kind: JobKindRecord,
    cursor: Option<String>,
    count: u64,
    done: bool,
    lease_until: Micros,
    #[serde(default)]
    started_at: Option<Micros>,
}

impl HasRecord for Job {
    type Record = JobRecord;

    const UPGRADE: Upgrade = upgrade::job;

    fn to_record(&self) -> JobRecord {
        JobRecord {
            id: self.id.to_string(),
            kind: self.kind.to_record(),
            cursor: self.cursor.clone(),
            count: self.count,
            done: self.done,
            lease_until: Micros(self.lease_until),
            started_at: self.started_at.map(Micros),
        }
    }

    fn from_record(record: JobRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            id: record.id.parse()?,
            kind: JobKind::from_record(record.kind)?,
            cursor: record.cursor,
            count: record.count,
            done: record.done,
            lease_until: record.lease_until.0,
            started_at: time_of(record.started_at),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum JobKindRecord {
    Resync(String, u64),
    ConfirmRemovals(String, Option<Micros>),
    ConfirmPrices(String, Option<Micros>, Option<Vec<u64>>),
    Replay(ReplayFilterRecord),
    Retire(String),
    ClearOutbox(Option<String>),
    KeepWaiting(Option<String>),
    Reindex,
}

impl HasRecord for JobKind {
    type Record = JobKindRecord;

    fn to_record(&self) -> JobKindRecord {
        match self {
            Self::Resync { seller_id, min_version } => JobKindRecord::Resync(seller_id.to_string(), *min_version),
            Self::ConfirmRemovals { seller_id, held_by } => {
                JobKindRecord::ConfirmRemovals(seller_id.to_string(), held_by.map(Micros))
            }
            Self::ConfirmPrices { seller_id, held_by, items } => JobKindRecord::ConfirmPrices(
                seller_id.to_string(),
                held_by.map(Micros),
                items.as_deref().map(item_numbers),
            ),
            Self::Replay(filter) => JobKindRecord::Replay(filter.to_record()),
            Self::Retire { seller_id } => JobKindRecord::Retire(seller_id.to_string()),
            Self::ClearOutbox(outbox) => JobKindRecord::ClearOutbox(outbox_text(*outbox)),
            Self::KeepWaiting(outbox) => JobKindRecord::KeepWaiting(outbox_text(*outbox)),
            Self::Reindex => JobKindRecord::Reindex,
        }
    }

    fn from_record(record: JobKindRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            JobKindRecord::Resync(seller, min_version) => Self::Resync { seller_id: seller.parse()?, min_version },
            JobKindRecord::ConfirmRemovals(seller, held_by) => {
                Self::ConfirmRemovals { seller_id: seller.parse()?, held_by: time_of(held_by) }
            }
            JobKindRecord::ConfirmPrices(seller, held_by, items) => Self::ConfirmPrices {
                seller_id: seller.parse()?,
                held_by: time_of(held_by),
                items: items.map(parse_items).transpose()?,
            },
            JobKindRecord::Replay(filter) => Self::Replay(ReplayFilter::from_record(filter)?),
            JobKindRecord::Retire(seller) => Self::Retire { seller_id: seller.parse()? },
            JobKindRecord::ClearOutbox(outbox) => Self::ClearOutbox(parse_outbox(outbox)?),
            JobKindRecord::KeepWaiting(outbox) => Self::KeepWaiting(parse_outbox(outbox)?),
            JobKindRecord::Reindex => Self::Reindex,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReplayFilterRecord {
    status: Option<String>,
    seller_id: Option<String>,
    from: Option<Micros>,
    to: Option<Micros>,
    #[serde(default)]
    outbox: Option<String>,
}

impl HasRecord for ReplayFilter {
    type Record = ReplayFilterRecord;

    fn to_record(&self) -> ReplayFilterRecord {
        ReplayFilterRecord {
            status: text_of(self.status.as_ref()),
            seller_id: text_of(self.seller_id.as_ref()),
            from: self.from.map(Micros),
            to: self.to.map(Micros),
            outbox: outbox_text(self.outbox),
        }
    }

    fn from_record(record: ReplayFilterRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            status: parse_optional(record.status)?,
            seller_id: parse_optional(record.seller_id)?,
            from: time_of(record.from),
            to: time_of(record.to),
            outbox: parse_outbox(record.outbox)?,
        })
    }
}
