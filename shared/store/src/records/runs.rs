//! Runs, their warnings, and their sums by day.

use chrono::NaiveDate;
use crawler_domain::{InvalidValue, ListingEnd, ListingReport, Run, RunState, Tally};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    sellers::PriceGuardRecord,
    upgrade::{self, Upgrade},
    values::{Micros, parse_optional, text_of, time_of},
};
use crate::{DailyStats, RunWarnings};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunRecord {
    id: String,
    schedule_id: Option<String>,
    seller_id: String,
    kind: String,
    listing_kind: String,
    listing: Option<ListingReportRecord>,
    status: String,
    skipped_firings: u32,
    started_at: Micros,
    completed_at: Option<Micros>,
    error: Option<String>,
    cancelled: bool,
    price_guard: Option<PriceGuardRecord>,
}

impl HasRecord for Run {
    type Record = RunRecord;

    const UPGRADE: Upgrade = upgrade::run;

    fn to_record(&self) -> RunRecord {
        RunRecord {
            id: self.id.to_string(),
            schedule_id: text_of(self.schedule_id.as_ref()),
            seller_id: self.seller_id.to_string(),
            kind: self.kind.to_string(),
            listing_kind: self.listing_kind.to_string(),
            listing: self.listing.to_record(),
            status: self.status.to_string(),
            skipped_firings: self.skipped_firings,
            started_at: Micros(self.started_at),
            completed_at: self.completed_at.map(Micros),
            error: self.error.clone(),
            cancelled: self.cancelled,
            price_guard: self.price_guard.to_record(),
        }
    }

    fn from_record(record: RunRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(RunState {
            id: record.id.parse()?,
            schedule_id: parse_optional(record.schedule_id)?,
            seller_id: record.seller_id.parse()?,
            kind: record.kind.parse()?,
            listing_kind: record.listing_kind.parse()?,
            listing: Option::from_record(record.listing)?,
            status: record.status.parse()?,
            skipped_firings: record.skipped_firings,
            started_at: record.started_at.0,
            completed_at: time_of(record.completed_at),
            error: record.error,
            cancelled: record.cancelled,
            price_guard: Option::from_record(record.price_guard)?,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListingReportRecord {
    end: ListingEndRecord,
    pages: u32,
    items: u32,
    kind: String,
    #[serde(default)]
    as_of: Option<Micros>,
}

impl HasRecord for ListingReport {
    type Record = ListingReportRecord;

    fn to_record(&self) -> ListingReportRecord {
        ListingReportRecord {
            end: self.end.to_record(),
            pages: self.pages,
            items: self.items,
            as_of: self.as_of.map(Micros),
            kind: self.kind.to_string(),
        }
    }

    fn from_record(record: ListingReportRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            end: ListingEnd::from_record(record.end)?,
            pages: record.pages,
            items: record.items,
            as_of: time_of(record.as_of),
            kind: record.kind.parse()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ListingEndRecord {
    Complete,
    Short(String),
    Broken(String),
}

impl HasRecord for ListingEnd {
    type Record = ListingEndRecord;

    fn to_record(&self) -> ListingEndRecord {
        match self {
            Self::Complete => ListingEndRecord::Complete,
            Self::Short(cause) => ListingEndRecord::Short(cause.clone()),
            Self::Broken(cause) => ListingEndRecord::Broken(cause.clone()),
        }
    }

    fn from_record(record: ListingEndRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            ListingEndRecord::Complete => Self::Complete,
            ListingEndRecord::Short(cause) => Self::Short(cause),
            ListingEndRecord::Broken(cause) => Self::Broken(cause),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RunWarningsRecord {
    run: String,
    source: String,
    messages: Vec<String>,
    noted_at: Micros,
}

impl HasRecord for RunWarnings {
    type Record = RunWarningsRecord;

    fn to_record(&self) -> RunWarningsRecord {
        RunWarningsRecord {
            run: self.run.to_string(),
            source: self.source.clone(),
            messages: self.messages.clone(),
            noted_at: Micros(self.noted_at),
        }
    }

    fn from_record(record: RunWarningsRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            run: record.run.parse()?,
            source: record.source,
            messages: record.messages,
            noted_at: record.noted_at.0,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DailyStatsRecord {
    day: NaiveDate,
    seller_id: String,
    runs: u32,
    failed_runs: u32,
    tally: TallyRecord,
}

impl HasRecord for DailyStats {
    type Record = DailyStatsRecord;

    fn to_record(&self) -> DailyStatsRecord {
        DailyStatsRecord {
            day: self.day,
            seller_id: self.seller_id.to_string(),
            runs: self.runs,
            failed_runs: self.failed_runs,
            tally: self.tally.to_record(),
        }
    }

    fn from_record(record: DailyStatsRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            day: record.day,
            seller_id: record.seller_id.parse()?,
            runs: record.runs,
            failed_runs: record.failed_runs,
            tally: Tally::from_record(record.tally)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TallyRecord {
    total: i64,
    completed: i64,
    failed: i64,
    requests: i64,
    warnings: i64,
    unreadable: i64,
    #[serde(default)]
    cancelled: i64,
    #[serde(default)]
    unconfirmed: i64,
}

impl HasRecord for Tally {
    type Record = TallyRecord;

    fn to_record(&self) -> TallyRecord {
        TallyRecord {
            total: self.total,
            completed: self.completed,
            failed: self.failed,
            requests: self.requests,
            warnings: self.warnings,
            unreadable: self.unreadable,
            cancelled: self.cancelled,
            unconfirmed: self.unconfirmed,
        }
    }

    fn from_record(record: TallyRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            total: record.total,
            completed: record.completed,
            failed: record.failed,
            requests: record.requests,
            warnings: record.warnings,
            unreadable: record.unreadable,
            cancelled: record.cancelled,
            unconfirmed: record.unconfirmed,
        })
    }
}
