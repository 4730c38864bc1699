//! Agents and the pool's state.

use chrono::TimeDelta;
use crawler_domain::{
    AgentUsage, Health, InvalidValue, KnownGood, Meter, Pause, Pool, PoolState, RequesterId, SealedToken, Usage,
    UsageState, UserAgent, UserAgentState,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    values::{Micros, text_of, time_of},
};
use crate::RobotsFile;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct UserAgentRecord {
    id: String,
    token: Option<SealedTokenRecord>,
    health: i64,
    status: String,
    suspended_until: Option<Micros>,
    created_at: Micros,
    updated_at: Micros,
}

impl HasRecord for UserAgent {
    type Record = UserAgentRecord;

    fn to_record(&self) -> UserAgentRecord {
        UserAgentRecord {
            id: self.id.to_string(),
            token: self.token.to_record(),
            health: self.health.get().into(),
            status: self.status.to_string(),
            suspended_until: self.suspended_until.map(Micros),
            created_at: Micros(self.created_at),
            updated_at: Micros(self.updated_at),
        }
    }

    fn from_record(record: UserAgentRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(UserAgentState {
            id: record.id.parse()?,
            token: Option::from_record(record.token)?,
            health: Health::clamped(record.health),
            status: record.status.parse()?,
            suspended_until: time_of(record.suspended_until),
            created_at: record.created_at.0,
            updated_at: record.updated_at.0,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SealedTokenRecord {
    ciphertext: String,
    issued_at: Micros,
    expires_at: Micros,
}

impl HasRecord for SealedToken {
    type Record = SealedTokenRecord;

    fn to_record(&self) -> SealedTokenRecord {
        SealedTokenRecord {
            ciphertext: self.ciphertext.clone(),
            issued_at: Micros(self.issued_at),
            expires_at: Micros(self.expires_at),
        }
    }

    fn from_record(record: SealedTokenRecord) -> Result<Self, InvalidValue> {
        Ok(Self { ciphertext: record.ciphertext, issued_at: record.issued_at.0, expires_at: record.expires_at.0 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PoolRecord {
    paused_by_admin: bool,
    pause: Option<PauseRecord>,
    failing: Vec<String>,
    #[serde(default)]
    known_good: Option<KnownGoodRecord>,
    #[serde(default)]
    outage_test: Option<(String, Micros)>,
    #[serde(default)]
    vouched_until: Option<Micros>,
    #[serde(default)]
    crawl_delay: i64,
}

impl HasRecord for Pool {
    type Record = PoolRecord;

    fn to_record(&self) -> PoolRecord {
        PoolRecord {
            paused_by_admin: self.paused_by_admin,
            pause: self.pause.to_record(),
            failing: self.failing.iter().map(RequesterId::to_string).collect(),
            known_good: self.known_good.to_record(),
            outage_test: self.outage_test.as_ref().map(|(tester, until)| (tester.to_string(), Micros(*until))),
            vouched_until: self.vouched_until.map(Micros),
            crawl_delay: self.crawl_delay.num_microseconds().unwrap_or(i64::MAX),
        }
    }

    fn from_record(record: PoolRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(PoolState {
            paused_by_admin: record.paused_by_admin,
            pause: Option::from_record(record.pause)?,
            failing: record.failing.into_iter().map(RequesterId::from).collect(),
            known_good: Option::from_record(record.known_good)?,
            outage_test: record.outage_test.map(|(tester, until)| (tester.into(), until.0)),
            vouched_until: time_of(record.vouched_until),
            crawl_delay: TimeDelta::microseconds(record.crawl_delay),
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PauseRecord {
    since: Micros,
    until: Micros,
    backoff: i64,
    cause: String,
    prober: Option<String>,
    probing_until: Option<Micros>,
}

impl HasRecord for Pause {
    type Record = PauseRecord;

    fn to_record(&self) -> PauseRecord {
        PauseRecord {
            since: Micros(self.since),
            until: Micros(self.until),
            backoff: self.backoff.num_microseconds().unwrap_or(i64::MAX),
            cause: self.cause.clone(),
            prober: text_of(self.prober.as_ref()),
            probing_until: self.probing_until.map(Micros),
        }
    }

    fn from_record(record: PauseRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            since: record.since.0,
            until: record.until.0,
            backoff: TimeDelta::microseconds(record.backoff),
            cause: record.cause,
            prober: record.prober.map(RequesterId::from),
            probing_until: time_of(record.probing_until),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RobotsFileRecord {
    text: String,
    read_at: Option<Micros>,
    reading_until: Option<Micros>,
    #[serde(default)]
    failed_at: Option<Micros>,
}

impl HasRecord for RobotsFile {
    type Record = RobotsFileRecord;

    fn to_record(&self) -> RobotsFileRecord {
        RobotsFileRecord {
            text: self.text.clone(),
            read_at: self.read_at.map(Micros),
            reading_until: self.reading_until.map(Micros),
            failed_at: self.failed_at.map(Micros),
        }
    }

    fn from_record(record: RobotsFileRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            text: record.text,
            read_at: time_of(record.read_at),
            reading_until: time_of(record.reading_until),
            failed_at: time_of(record.failed_at),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct UsageRecord {
    as_of: Micros,
    agents: Vec<AgentUsageRecord>,
    hours: Vec<(Micros, u32)>,
}

impl HasRecord for Usage {
    type Record = UsageRecord;

    fn to_record(&self) -> UsageRecord {
        UsageRecord {
            as_of: Micros(self.as_of),
            agents: self.agents.to_record(),
            hours: self.hours.iter().map(|(&hour, &requests)| (Micros(hour), requests)).collect(),
        }
    }

    fn from_record(record: UsageRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(UsageState {
            as_of: record.as_of.0,
            agents: Vec::from_record(record.agents)?,
            hours: record.hours.into_iter().map(|(hour, requests)| (hour.0, requests)).collect(),
        }))
    }
}

/// Health, barred until, last used at, used in the hour, requests ever, requests today. Fifty of these are written
/// every minute, so they are bare arrays.
#[derive(Serialize, Deserialize)]
pub(crate) struct AgentUsageRecord(i64, Micros, Option<Micros>, u32, u64, u32);

impl HasRecord for AgentUsage {
    type Record = AgentUsageRecord;

    fn to_record(&self) -> AgentUsageRecord {
        let Meter { health, barred_until, last_used_at, used_in_hour, requests_ever } = self.meter;
        AgentUsageRecord(
            health.get().into(),
            Micros(barred_until),
            last_used_at.map(Micros),
            used_in_hour,
            requests_ever,
            self.requests_today,
        )
    }

    fn from_record(record: AgentUsageRecord) -> Result<Self, InvalidValue> {
        let AgentUsageRecord(health, barred_until, last_used_at, used_in_hour, requests_ever, requests_today) = record;
        let meter = Meter {
            health: Health::clamped(health),
            barred_until: barred_until.0,
            last_used_at: time_of(last_used_at),
            used_in_hour,
            requests_ever,
        };
        Ok(Self { meter, requests_today })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct KnownGoodRecord {
    path: String,
    kind: String,
    at: Micros,
}

impl HasRecord for KnownGood {
    type Record = KnownGoodRecord;

    fn to_record(&self) -> KnownGoodRecord {
        KnownGoodRecord { path: self.path.clone(), kind: self.kind.to_string(), at: Micros(self.at) }
    }

    fn from_record(record: KnownGoodRecord) -> Result<Self, InvalidValue> {
        Ok(Self { path: record.path, kind: record.kind.parse()?, at: record.at.0 })
    }
}
