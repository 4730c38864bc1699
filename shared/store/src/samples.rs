//! Golden samples of each record, as each released format stored it and as it is stored now.
//!
//! A sample's `stored` is never edited. If its `now` differs, a name or a form in the stored format has changed: data in
//! the current format then needs a new format and a step in `upgrade.rs`.

use crawler_domain::{
    ApiKeys, CheckQueue, DestinationHealth, Destinations, EventSummary, FeedReaders, LogHead, LogPage, Pool,
    ProductEvent, ProductOutbox, Reservation, Run, Schedule, SchedulerOutbox, SearchRow, Seller, SellerActivity,
    SellingTerms, Usage, UserAgent, Work,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Backfill, CatalogueEvent, DailyStats, DamagedEvents, Entity, EventPosition, FORMAT_VERSION, HistoryTerms, Job,
    LastEntry, LastRefresh, ListingPageRecord, LogPosition, LogStart, Restoration, ReviewTotals, RobotsFile,
    RunWarnings, SharedCheck, ToldProblems,
    bookkeeping::FormatMarker,
    entity::decode,
    product_items::{EntryItem, LineageItem, PartsItem},
};

#[derive(Deserialize)]
struct Sample {
    record: String,
    stored: Value,
    now: Value,
}

type Rewrite = fn(&Value, u32) -> serde_json::Result<Value>;

fn rewrite<T: Entity>(stored: &Value, format: u32) -> serde_json::Result<Value> {
    serde_json::from_str(&serde_json::to_string(&decode::<T>(&stored.to_string(), format)?)?)
}

macro_rules! records {
    ($($record:ident)*) => { [$((stringify!($record), rewrite::<$record> as Rewrite)),*] };
}

const RECORDS: &[(&str, Rewrite)] = &records!(
    ApiKeys Backfill CatalogueEvent CheckQueue DailyStats DamagedEvents DestinationHealth Destinations EntryItem EventPosition
    EventSummary FeedReaders FormatMarker HistoryTerms Job LastEntry LastRefresh LineageItem ListingPageRecord LogHead LogPage LogPosition
    LogStart PartsItem Pool ProductEvent ProductOutbox Reservation Restoration ReviewTotals RobotsFile Run RunWarnings Schedule
    SchedulerOutbox SearchRow Seller SellerActivity SellingTerms SharedCheck ToldProblems Usage UserAgent Work
);

fn samples(format: u32) -> Vec<Sample> {
    let lines =
        std::fs::read_to_string(format!("{}/samples/format-{format}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_sample_is_read_and_stored_as_expected() {
    for format in 1..=FORMAT_VERSION {
        for Sample { record, stored, now } in samples(format) {
            let (_, rewrite) = RECORDS.iter().find(|(name, _)| *name == record).unwrap();
            for (data, format) in [(&stored, format), (&now, FORMAT_VERSION)] {
                let rewritten = rewrite(data, format).unwrap_or_else(|error| error.to_string().into());
                assert_eq!(rewritten, now, "a {record} of format {format}: {data}");
            }
        }
    }
}

#[test]
fn each_record_has_a_sample() {
    let all: Vec<_> = (1..=FORMAT_VERSION).flat_map(samples).map(|sample| sample.record).collect();
    let missing: Vec<_> =
        RECORDS.iter().map(|(name, _)| name).filter(|name| !all.iter().any(|own| own == *name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
