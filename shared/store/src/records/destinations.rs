//! Destinations, their health, and the problems that they know of.

use crawler_domain::{
    Destination, DestinationHealth, DestinationHealthState, Destinations, Filter, InvalidValue, ItemNo, Outage, Sealed,
    SigningSecrets, Target,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    values::{Micros, outbox_text, parse_all, parse_outbox, texts_of, time_of},
};
use crate::ToldProblems;

#[derive(Serialize, Deserialize)]
pub(crate) struct DestinationsRecord {
    destinations: Vec<DestinationRecord>,
}

impl HasRecord for Destinations {
    type Record = DestinationsRecord;

    fn to_record(&self) -> DestinationsRecord {
        DestinationsRecord { destinations: self.iter().map(Destination::to_record).collect() }
    }

    fn from_record(record: DestinationsRecord) -> Result<Self, InvalidValue> {
        Vec::from_record(record.destinations).map(Self::from)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DestinationRecord {
    outbox: Option<String>,
    name: String,
    target: TargetRecord,
    filter: FilterRecord,
    created_at: Micros,
}

impl HasRecord for Destination {
    type Record = DestinationRecord;

    fn to_record(&self) -> DestinationRecord {
        DestinationRecord {
            outbox: outbox_text(self.outbox),
            name: self.name.to_string(),
            target: self.target.to_record(),
            filter: self.filter.to_record(),
            created_at: Micros(self.created_at),
        }
    }

    fn from_record(record: DestinationRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            outbox: parse_outbox(record.outbox)?,
            name: record.name.parse()?,
            target: Target::from_record(record.target)?,
            filter: Filter::from_record(record.filter)?,
            created_at: record.created_at.0,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TargetRecord {
    Webhook { url: String, password: Option<String>, secret: String, previous: Option<(String, Micros)> },
    Slack { url: String },
    Bus { name: String },
}

impl HasRecord for Target {
    type Record = TargetRecord;

    fn to_record(&self) -> TargetRecord {
        match self.clone() {
            Self::Webhook { url, password, secrets } => TargetRecord::Webhook {
                url,
                password: password.map(|password| password.0),
                secret: secrets.current.0,
                previous: secrets.previous.map(|(secret, until)| (secret.0, Micros(until))),
            },
            Self::Slack { url } => TargetRecord::Slack { url: url.0 },
            Self::Bus { name } => TargetRecord::Bus { name },
        }
    }

    fn from_record(record: TargetRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            TargetRecord::Webhook { url, password, secret, previous } => {
                let previous = previous.map(|(secret, until)| (Sealed(secret), until.0));
                Self::Webhook {
                    url,
                    password: password.map(Sealed),
                    secrets: SigningSecrets { current: Sealed(secret), previous },
                }
            }
            TargetRecord::Slack { url } => Self::Slack { url: Sealed(url) },
            TargetRecord::Bus { name } => Self::Bus { name },
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FilterRecord {
    sellers: Option<Vec<String>>,
    topics: Option<Vec<String>>,
    min_drop_percent: Option<u8>,
}

impl HasRecord for Filter {
    type Record = FilterRecord;

    fn to_record(&self) -> FilterRecord {
        FilterRecord {
            sellers: self.sellers().map(texts_of),
            topics: self.topics().map(texts_of),
            min_drop_percent: self.min_drop_percent(),
        }
    }

    fn from_record(record: FilterRecord) -> Result<Self, InvalidValue> {
        Self::new(
            record.sellers.as_deref().map(parse_all).transpose()?,
            record.topics.as_deref().map(parse_all).transpose()?,
            record.min_drop_percent.map(i64::from),
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DestinationHealthRecord {
    paused_by_admin: bool,
    refused: Vec<u64>,
    outage: Option<OutageRecord>,
    last_error: Option<String>,
    #[serde(default)]
    outbox: Option<String>,
    #[serde(default)]
    is_gone: bool,
    #[serde(default)]
    pauses_all: bool,
    #[serde(default)]
    vouched_until: Option<Micros>,
    #[serde(default)]
    quiet_until: Option<Micros>,
}

impl HasRecord for DestinationHealth {
    type Record = DestinationHealthRecord;

    fn to_record(&self) -> DestinationHealthRecord {
        DestinationHealthRecord {
            paused_by_admin: self.paused_by_admin,
            refused: self.refused.iter().map(|item| item.get()).collect(),
            outage: self.outage.to_record(),
            last_error: self.last_error.clone(),
            outbox: outbox_text(self.outbox),
            is_gone: self.is_gone,
            pauses_all: self.pauses_all,
            vouched_until: self.vouched_until.map(Micros),
            quiet_until: self.quiet_until.map(Micros),
        }
    }

    fn from_record(record: DestinationHealthRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(DestinationHealthState {
            paused_by_admin: record.paused_by_admin,
            refused: record.refused.into_iter().map(ItemNo::new).collect::<Result<_, _>>()?,
            outage: Option::from_record(record.outage)?,
            last_error: record.last_error,
            outbox: parse_outbox(record.outbox)?,
            is_gone: record.is_gone,
            pauses_all: record.pauses_all,
            vouched_until: time_of(record.vouched_until),
            quiet_until: time_of(record.quiet_until),
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OutageRecord {
    since: Micros,
    failed_probes: u32,
    next_probe_at: Micros,
}

impl HasRecord for Outage {
    type Record = OutageRecord;

    fn to_record(&self) -> OutageRecord {
        OutageRecord {
            since: Micros(self.since),
            failed_probes: self.failed_probes,
            next_probe_at: Micros(self.next_probe_at),
        }
    }

    fn from_record(record: OutageRecord) -> Result<Self, InvalidValue> {
        Ok(Self { since: record.since.0, failed_probes: record.failed_probes, next_probe_at: record.next_probe_at.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToldProblemsRecord {
    outbox: Option<String>,
    problems: Vec<String>,
    busy_until: Micros,
}

impl HasRecord for ToldProblems {
    type Record = ToldProblemsRecord;

    fn to_record(&self) -> ToldProblemsRecord {
        ToldProblemsRecord {
            outbox: outbox_text(self.outbox),
            problems: self.problems.clone(),
            busy_until: Micros(self.busy_until),
        }
    }

    fn from_record(record: ToldProblemsRecord) -> Result<Self, InvalidValue> {
        Ok(Self { outbox: parse_outbox(record.outbox)?, problems: record.problems, busy_until: record.busy_until.0 })
    }
}
