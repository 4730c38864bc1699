//! Stored things that have no business rules of their own.

use chrono::{NaiveDate, TimeDelta};
use crawler_domain::{CheckResult, DataHash, EventId, ItemNo, OutboxId, RunId, SellerId, Tally, Time};

use crate::ReplayFilter;

/// The newest format that has been written to the table.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct FormatMarker {
    pub(crate) version: u32,
    /// The table's name. A table that was restored from this one has another.
    pub(crate) table: Option<String>,
}

/// How long history is kept, remembered so that a shorter setting takes nothing from under older events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HistoryTerms {
    pub length: TimeDelta,
    /// Events that were written under a longer setting are kept until then.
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReviewTotals {
    /// The sum of every seller's.
    pub planned_requests: i64,
    /// Before an upgrade or a restore is followed by this, the index lacks some sellers that need looking at.
    pub all_reviewed_at: Option<Time>,
}

/// The item numbers on one page of a run's listing.
#[derive(Clone, Debug, PartialEq)]
pub struct ListingPageRecord {
    pub run: RunId,
    pub number: u32,
    pub items: Vec<ItemNo>,
    pub next: Option<DataHash>,
    pub read_at: Time,
}

/// The warnings of one task or listing page.
#[derive(Clone, Debug, PartialEq)]
pub struct RunWarnings {
    pub run: RunId,
    pub source: String,
    pub messages: Vec<String>,
    pub noted_at: Time,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RobotsFile {
    pub text: String,
    pub read_at: Option<Time>,
    /// A worker is fetching it, and the others wait until then.
    pub reading_until: Option<Time>,
    /// When it last could not be fetched, and the stored copy was kept.
    pub failed_at: Option<Time>,
}

/// The runs that a seller started on one UTC day.
#[derive(Clone, Debug, PartialEq)]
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

#[derive(Clone, Debug, PartialEq)]
pub enum JobKind {
    Resync {
        seller_id: SellerId,
        min_version: u64,
    },
    /// `held_by` is the time of the latest hold that the admin saw. Later ones are left alone.
    ConfirmRemovals {
        seller_id: SellerId,
        held_by: Option<Time>,
    },
    ConfirmPrices {
        seller_id: SellerId,
        held_by: Option<Time>,
        items: Option<Vec<ItemNo>>,
    },
    Replay(ReplayFilter),
    /// Removes every product of a seller that has been deactivated or deleted.
    Retire {
        seller_id: SellerId,
    },
    /// Deletes the entries that were waiting for a destination that has been removed.
    ClearOutbox(OutboxId),
    /// Writes an outbox's waiting entries again, without the expiry that format 2 gave them.
    KeepWaiting(OutboxId),
    /// Gives the products of format 1 their search rows, and counts the uses of their descriptions.
    Reindex,
}

/// An admin's request that may outlast one API call. The relay carries on with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub id: EventId,
    pub kind: JobKind,
    pub cursor: Option<String>,
    /// The events written or replayed so far.
    pub count: u64,
    pub done: bool,
    pub lease_until: Time,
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
#[derive(Clone, Debug, PartialEq)]
pub struct SharedCheck {
    pub item: ItemNo,
    /// When its read ended, or the latest that it will.
    pub ends_at: Time,
    /// Nothing while it is being read.
    pub result: Option<CheckResult>,
}

/// A product's latest refresh, so that asking twice makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct LastRefresh {
    pub item: ItemNo,
    pub run: RunId,
    pub started_at: Time,
}
