//! Tasks, and the pages of a listing.

use crawler_domain::{
    InvalidValue, ItemNo, ListingWalk, ListingWalkState, PageCursor, ReadPurpose, RequestUrl, Task, TaskState,
};
use serde::{Deserialize, Serialize};

use super::{
    codec::HasRecord,
    runs::ListingEndRecord,
    values::{Micros, parse_optional, text_of, time_of},
};
use crate::ListingPageRecord;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskRecord {
    id: String,
    seller_id: String,
    request_url: String,
    status: String,
    priority: String,
    place: i64,
    suspect: bool,
    retry_count: u32,
    failed_probes: u32,
    error: Option<String>,
    review_at: Micros,
    lease_until: Micros,
    walk: Option<ListingWalkRecord>,
    #[serde(default)]
    deferrals: u32,
    #[serde(default)]
    cancelled: bool,
}

impl HasRecord for Task {
    type Record = TaskRecord;

    fn to_record(&self) -> TaskRecord {
        TaskRecord {
            id: self.id.to_string(),
            seller_id: self.seller_id.to_string(),
            request_url: self.request_url.as_str().to_owned(),
            status: self.status.to_string(),
            priority: self.priority.to_string(),
            place: self.place,
            suspect: self.purpose == ReadPurpose::ConfirmAbsence,
            retry_count: self.retry_count,
            failed_probes: self.failed_probes,
            error: self.error.clone(),
            review_at: Micros(self.review_at),
            lease_until: Micros(self.lease_until),
            walk: self.walk.to_record(),
            deferrals: self.deferrals,
            cancelled: self.cancelled,
        }
    }

    fn from_record(record: TaskRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(TaskState {
            id: record.id.parse()?,
            seller_id: record.seller_id.parse()?,
            request_url: RequestUrl::restore(record.request_url),
            status: record.status.parse()?,
            priority: record.priority.parse()?,
            place: record.place,
            purpose: if record.suspect { ReadPurpose::ConfirmAbsence } else { ReadPurpose::Update },
            retry_count: record.retry_count,
            failed_probes: record.failed_probes,
            error: record.error,
            review_at: record.review_at.0,
            lease_until: record.lease_until.0,
            walk: Option::from_record(record.walk)?,
            deferrals: record.deferrals,
            cancelled: record.cancelled,
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListingWalkRecord {
    cursor: PageCursorRecord,
    pages: u32,
    barren_pages: u32,
    nameless: u32,
    announced_total: Option<u32>,
    end: Option<ListingEndRecord>,
    planned_through: Option<u64>,
    reopened: bool,
    #[serde(default)]
    missing_paths: Vec<String>,
    #[serde(default)]
    wasted_pages: u32,
    #[serde(default)]
    as_of: Option<Micros>,
}

impl HasRecord for ListingWalk {
    type Record = ListingWalkRecord;

    fn to_record(&self) -> ListingWalkRecord {
        ListingWalkRecord {
            cursor: self.cursor.to_record(),
            pages: self.pages,
            barren_pages: self.pages_without_news,
            nameless: self.entries_without_id,
            announced_total: self.announced_total,
            end: self.end.to_record(),
            planned_through: self.planned_through.map(ItemNo::get),
            reopened: self.reopened,
            missing_paths: self.missing_paths.clone(),
            wasted_pages: self.wasted_pages,
            as_of: self.as_of.map(Micros),
        }
    }

    fn from_record(record: ListingWalkRecord) -> Result<Self, InvalidValue> {
        Ok(Self::from(ListingWalkState {
            cursor: PageCursor::from_record(record.cursor)?,
            pages: record.pages,
            pages_without_news: record.barren_pages,
            entries_without_id: record.nameless,
            announced_total: record.announced_total,
            end: Option::from_record(record.end)?,
            planned_through: record.planned_through.map(ItemNo::new).transpose()?,
            reopened: record.reopened,
            missing_paths: record.missing_paths,
            wasted_pages: record.wasted_pages,
            as_of: time_of(record.as_of),
        }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum PageCursorRecord {
    Minishop(u32),
    Search(Option<String>),
}

impl HasRecord for PageCursor {
    type Record = PageCursorRecord;

    fn to_record(&self) -> PageCursorRecord {
        match self {
            Self::Minishop(page) => PageCursorRecord::Minishop(*page),
            Self::Search(next) => PageCursorRecord::Search(next.clone()),
        }
    }

    fn from_record(record: PageCursorRecord) -> Result<Self, InvalidValue> {
        Ok(match record {
            PageCursorRecord::Minishop(page) => Self::Minishop(page),
            PageCursorRecord::Search(next) => Self::Search(next),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PageRecord {
    run: String,
    number: u32,
    steps: Vec<u64>,
    next: Option<String>,
    read_at: Micros,
}

impl HasRecord for ListingPageRecord {
    type Record = PageRecord;

    fn to_record(&self) -> PageRecord {
        PageRecord {
            run: self.run.to_string(),
            number: self.number,
            steps: to_steps(&self.items),
            next: text_of(self.next.as_ref()),
            read_at: Micros(self.read_at),
        }
    }

    fn from_record(record: PageRecord) -> Result<Self, InvalidValue> {
        Ok(Self {
            run: record.run.parse()?,
            number: record.number,
            items: from_steps(record.steps)?,
            next: parse_optional(record.next)?,
            read_at: record.read_at.0,
        })
    }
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
