//! A spreadsheet of sellers.

use std::path::Path;

use anyhow::Result;
use crawler_contract::SellerPatch;
use crawler_domain::{CrawlTerms, Interval, InvalidValue, Seller, SweepInterval, Time};

use crate::{
    numbers::whole_number,
    sheet::{Layout, Sheet},
    spreadsheet::Row,
};

const LAYOUT: Layout = Layout {
    fields: &["sellerId", "name", "intervalDays", "listing", "mode", "dailyRequests", "sweepMinutes", "schedule"],
    key: "sellerId",
    one_of: &["name"],
    noun: "seller",
};

/// One row.
pub(crate) struct ListedSeller {
    /// With the defaults for what the row leaves blank.
    pub(crate) as_new: Seller,
    /// Only what the row gives.
    pub(crate) given: SellerPatch,
    pub(crate) schedule: Option<bool>,
}

pub(crate) fn read(file: &Path) -> Result<Vec<ListedSeller>> {
    let sheet = Sheet::open(file, &LAYOUT)?;
    sheet.records(|row| seller(&sheet, row), |listed| listed.as_new.id.to_string())
}

fn seller(sheet: &Sheet, row: &Row) -> Result<ListedSeller, InvalidValue> {
    let cell = |field| sheet.cell(row, field);
    let text = |field| Some(cell(field).to_lowercase()).filter(|text| !text.is_empty());
    // A number that cannot be read becomes 0, which every rule refuses in its own words.
    let number =
        |field| text(field).map(|text| whole_number(&text).and_then(|number| u32::try_from(number).ok()).unwrap_or(0));
    let mut as_new = Seller::register(cell("sellerId").parse()?, cell("name").parse()?, Time::UNIX_EPOCH);
    let given = SellerPatch {
        name: Some(as_new.name.to_string()),
        interval_days: number("intervalDays").map(i64::from),
        listing: text("listing"),
        mode: text("mode"),
        daily_requests: number("dailyRequests").map(Some),
        sweep_minutes: number("sweepMinutes").map(i64::from),
        ..SellerPatch::default()
    };
    let terms = CrawlTerms {
        interval: given.interval_days.map_or(Ok(as_new.interval), Interval::of_days)?,
        listing: given.listing.as_deref().map_or(Ok(as_new.listing), str::parse)?,
        mode: given.mode.as_deref().map_or(Ok(as_new.mode), str::parse)?,
        daily_requests: given.daily_requests.flatten(),
        sweep: given.sweep_minutes.map_or(Ok(as_new.sweep), SweepInterval::of_minutes)?,
    };
    as_new.configure(terms, Time::UNIX_EPOCH)?;
    let schedule = match text("schedule").as_deref() {
        None => None,
        Some("false" | "no" | "n" | "0") => Some(false),
        Some("true" | "yes" | "y" | "1") => Some(true),
        Some(_) => return Err(InvalidValue::new("schedule", "must be true or false")),
    };
    Ok(ListedSeller { as_new, given, schedule })
}
