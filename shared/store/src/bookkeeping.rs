//! Stored things that have no business rules of their own.

use chrono::{NaiveDate, TimeDelta};
use crawler_domain::{
    CheckResult, DataHash, EventId, InvalidValue, ItemNo, Micros, OutboxId, RunId, SellerId, Tally, Time,
};
use serde::{Deserialize, Serialize};
use serde_with::{serde_as, serde_conv};

use crate::ReplayFilter;

serde_conv!(InDays, TimeDelta, TimeDelta::num_days, |days: u16| Ok::<_, InvalidValue>(TimeDelta::days(days.into())));
serde_conv!(AsSteps, Vec<ItemNo>, to_steps, from_steps);

/// The newest format that has been written to the table.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FormatMarker {
    #[serde(default)]
    pub(crate) version: u32,
    /// The table's name. A table that was restored from this one has another.
    pub(crate) table: Option<String>,
}

/// How long history is kept, remembered so that a shorter setting takes nothing from under older events.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryTerms {
    #[serde(with = "InDays")]
    #[serde(rename = "days")]
    pub length: TimeDelta,
    /// Events that were written under a longer setting are kept until then.
    #[serde_as(as = "Micros")]
    pub longer_until: Time,
}

impl HistoryTerms {
    pub const DEFAULT: TimeDelta = TimeDelta::days(365);

    pub fn of(length: TimeDelta) -> Self {
        Self { length, longer_until: Time::UNIX_EPOCH }
    }

    pub fn change_to(&mut self, length: TimeDelta, now: Time) {
        if length < self.length {
            self.longer_until = self.longer_until.max(now + self.length);
        }
        self.length = length;
    }
}

/// What the sellers' reviews add up to.
#[serde_as]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewTotals {
    /// The sum of every seller's.
    pub planned_requests: i64,
    /// Before an upgrade or a restore is followed by this, the index lacks some sellers that need looking at.
    #[serde_as(as = "Option<Micros>")]
    pub all_reviewed_at: Option<Time>,
}

/// The item numbers on one page of a run's listing.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListingPageRecord {
    pub run: RunId,
    pub number: u32,
    #[serde(with = "AsSteps")]
    #[serde(rename = "steps")]
    pub items: Vec<ItemNo>,
    pub next: Option<DataHash>,
    #[serde_as(as = "Micros")]
    pub read_at: Time,
}

/// The warnings of one task or listing page.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunWarnings {
    pub run: RunId,
    pub source: String,
    pub messages: Vec<String>,
    #[serde_as(as = "Micros")]
    pub noted_at: Time,
}

#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RobotsFile {
    pub text: String,
    #[serde_as(as = "Option<Micros>")]
    pub read_at: Option<Time>,
    /// A worker is fetching it, and the others wait until then.
    #[serde_as(as = "Option<Micros>")]
    pub reading_until: Option<Time>,
    /// When it last could not be fetched, and the stored copy was kept.
    #[serde_as(as = "Option<Micros>")]
    pub failed_at: Option<Time>,
}

/// The runs that a seller started on one UTC day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DailyStats {
    pub day: NaiveDate,
    pub seller_id: SellerId,
    pub runs: u32,
    pub failed_runs: u32,
    pub tally: Tally,
}

impl DailyStats {
    pub fn empty(day: NaiveDate, seller_id: SellerId) -> Self {
        Self { day, seller_id, runs: 0, failed_runs: 0, tally: Tally::default() }
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum JobKind {
    Resync {
        seller_id: SellerId,
        min_version: u64,
    },
    /// `held_by` is the time of the latest hold that the admin saw. Later ones are left alone.
    ConfirmRemovals {
        seller_id: SellerId,
        #[serde_as(as = "Option<Micros>")]
        held_by: Option<Time>,
    },
    ConfirmPrices {
        seller_id: SellerId,
        #[serde_as(as = "Option<Micros>")]
        held_by: Option<Time>,
        items: Option<Vec<ItemNo>>,
    },
    Replay(ReplayFilter),
    /// Removes every product of a seller that has been deactivated or deleted.
    Retire {
        seller_id: SellerId,
    },
    /// Brings the offers of one seller, or of all, up to date with the selling terms.
    ApplyTerms {
        seller_id: Option<SellerId>,
    },
    /// Deletes the entries that were waiting for a destination that has been removed.
    ClearOutbox(OutboxId),
    /// Writes an outbox's waiting entries again, without the expiry that format 2 gave them.
    KeepWaiting(OutboxId),
    /// Gives the products of format 1 their search rows, and counts the uses of their descriptions.
    Reindex,
}

/// An admin's request that may outlast one API call. The relay carries on with it.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: EventId,
    pub kind: JobKind,
    pub cursor: Option<String>,
    /// The events written or replayed so far.
    pub count: u64,
    pub done: bool,
    #[serde_as(as = "Micros")]
    pub lease_until: Time,
    #[serde_as(as = "Option<Micros>")]
    pub started_at: Option<Time>,
}

impl Job {
    pub fn new(id: EventId, kind: JobKind, now: Time) -> Self {
        Self { id, kind, cursor: None, count: 0, done: false, lease_until: now, started_at: Some(now) }
    }

    pub fn reindex_id() -> EventId {
        EventId::derive("job/reindex")
    }
}

/// A product's latest check, through which checks at one moment share a read.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedCheck {
    pub item: ItemNo,
    /// When its read ended, or the latest that it will.
    #[serde_as(as = "Micros")]
    pub ends_at: Time,
    /// Nothing while it is being read.
    pub result: Option<CheckResult>,
}

/// A product's latest refresh, so that asking twice makes one.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastRefresh {
    pub item: ItemNo,
    pub run: RunId,
    #[serde_as(as = "Micros")]
    pub started_at: Time,
}

/// The sorted item numbers as steps from one to the next, which takes far fewer write units.
fn to_steps(items: &[ItemNo]) -> Vec<u64> {
    let mut numbers: Vec<_> = items.iter().map(|item| item.get()).collect();
    numbers.sort_unstable();
    numbers.iter().scan(0, |last, &number| Some(number - std::mem::replace(last, number))).collect()
}

fn from_steps(steps: Vec<u64>) -> Result<Vec<ItemNo>, InvalidValue> {
    let mut number = 0u64;
    let next = |step| {
        number = number.saturating_add(step);
        ItemNo::new(number)
    };
    steps.into_iter().map(next).collect()
}
