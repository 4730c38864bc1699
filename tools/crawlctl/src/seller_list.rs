//! A spreadsheet of sellers, checked whole before any is registered.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use crawler_contract::{Handle, NewSeller};
use crawler_domain::{CrawlMode, Interval, InvalidValue, ListingKind, Seller, Time};
use serde::Serialize;

use crate::spreadsheet::{DELIMITERS, Row, decode, rows};

const FIELDS: [&str; 7] = ["sellerId", "name", "intervalDays", "listing", "mode", "dailyRequests", "schedule"];
const MAX_ERRORS_SHOWN: usize = 20;

/// One row, with the defaults filled in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListedSeller {
    pub(crate) seller_id: String,
    pub(crate) name: String,
    pub(crate) interval_days: u8,
    pub(crate) listing: String,
    pub(crate) mode: String,
    pub(crate) daily_requests: Option<u32>,
    pub(crate) schedule: bool,
}

impl ListedSeller {
    pub(crate) fn to_request(&self) -> NewSeller {
        NewSeller {
            seller_id: Handle::Text(self.seller_id.clone()),
            name: self.name.clone(),
            interval_days: Some(self.interval_days.into()),
            listing: Some(self.listing.clone()),
            mode: Some(self.mode.clone()),
            daily_requests: self.daily_requests,
            price_guard: None,
            schedule: Some(self.schedule),
        }
    }
}

pub(crate) struct SellerList {
    pub(crate) sellers: Vec<ListedSeller>,
    pub(crate) ignored_columns: Vec<String>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<SellerList> {
    let (header, rows) = header_and_rows(&decode(bytes)?)?;
    let mut columns = BTreeMap::new();
    for (place, field) in
        header.cells.iter().enumerate().filter_map(|(place, title)| Some((place, field_named(title)?)))
    {
        if columns.insert(field, place).is_some() {
            bail!("row {}: the column {field} appears twice", header.number);
        }
    }
    let (mut sellers, mut errors, mut first_rows) = (Vec::new(), Vec::new(), BTreeMap::new());
    for row in rows.iter().filter(|row| row.cells != header.cells) {
        let seller =
            check_shape(row, &header).and_then(|()| seller(row, &columns).map_err(|invalid| invalid.to_string()));
        match seller.map(|seller| (*first_rows.entry(seller.seller_id.clone()).or_insert(row.number), seller)) {
            Ok((first, seller)) if first == row.number => sellers.push(seller),
            Ok((first, seller)) => {
                errors.push(format!("row {}: sellerId {:?} is in row {first} too", row.number, seller.seller_id));
            }
            Err(cause) => errors.push(format!("row {}: {cause}", row.number)),
        }
    }
    if !errors.is_empty() {
        let more = errors.len().saturating_sub(MAX_ERRORS_SHOWN);
        errors.truncate(MAX_ERRORS_SHOWN);
        errors.extend((more > 0).then(|| format!("and {more} more rows")));
        bail!("{}", errors.join("\n"));
    }
    if sellers.is_empty() {
        bail!("row {} is the header, and no seller follows it", header.number);
    }
    let ignored = header.cells.into_iter().filter(|title| !title.is_empty() && field_named(title).is_none());
    Ok(SellerList { sellers, ignored_columns: ignored.collect() })
}

/// The header is the first row that names both required columns, under whichever delimiter shows one.
fn header_and_rows(text: &str) -> Result<(Row, Vec<Row>)> {
    let names = |row: &Row, field| row.cells.iter().any(|title| field_named(title) == Some(field));
    let mut complaint = anyhow!("no row is a header with the columns sellerId and name");
    for delimiter in DELIMITERS {
        let mut rows = rows(text, delimiter)?;
        if let Some(place) = rows.iter().position(|row| names(row, "sellerId") && names(row, "name")) {
            let below = rows.split_off(place + 1);
            return Ok((rows.swap_remove(place), below));
        }
        if let Some(row) = rows.iter().find(|row| names(row, "sellerId")) {
            complaint = anyhow!("row {}: the header has no column called name", row.number);
        }
    }
    Err(complaint)
}

fn field_named(title: &str) -> Option<&'static str> {
    let bare = title.replace(|c: char| c.is_whitespace() || matches!(c, '_' | '-'), "");
    FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(&bare))
}

fn check_shape(row: &Row, header: &Row) -> Result<(), String> {
    if row.has_open_quote {
        Err("a quotation mark is opened and never closed".to_owned())
    } else if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
        Err("it has more cells than the header; a name that holds the delimiter needs quotation marks".to_owned())
    } else {
        Ok(())
    }
}

fn seller(row: &Row, columns: &BTreeMap<&str, usize>) -> Result<ListedSeller, InvalidValue> {
    let cell = |field| columns.get(field).and_then(|&place| row.cells.get(place)).map_or("", String::as_str);
    let given = |field| Some(cell(field).to_lowercase()).filter(|text| !text.is_empty());
    let mut seller = Seller::register(cell("sellerId").parse()?, cell("name").parse()?, Time::UNIX_EPOCH);
    // A number that cannot be read becomes 0, which every rule refuses in its own words.
    let number = |field| given(field).map(|text| whole_number(&text).unwrap_or(0));
    seller.configure(
        number("intervalDays").map_or(Ok(Interval::DAILY), |days| Interval::of_days(days.into()))?,
        given("listing").map_or(Ok(ListingKind::Minishop), |text| text.parse())?,
        given("mode").map_or(Ok(CrawlMode::Full), |text| text.parse())?,
        number("dailyRequests"),
        Time::UNIX_EPOCH,
    )?;
    let schedule = match given("schedule").as_deref() {
        None | Some("false" | "no" | "n" | "0") => false,
        Some("true" | "yes" | "y" | "1") => true,
        Some(_) => return Err(InvalidValue::new("schedule", "must be true or false")),
    };
    Ok(ListedSeller {
        seller_id: seller.id.to_string(),
        name: seller.name.to_string(),
        interval_days: seller.interval.days(),
        listing: seller.listing.to_string(),
        mode: seller.mode.to_string(),
        daily_requests: seller.daily_requests,
        schedule,
    })
}

/// `7`, `7.0`, `7,00`, `7.00e+00`, `12,000` or `12 000`. `12.000` could be either of two numbers, so it is neither.
fn whole_number(text: &str) -> Option<u32> {
    if text.contains('e') {
        return text
            .parse::<f64>()
            .ok()
            .filter(|number| number.fract() == 0.0)
            .and_then(|number| number.to_string().parse().ok());
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros)).unwrap_or(text);
    let groups: Vec<_> = whole.split(|c: char| c == ',' || c.is_whitespace()).collect();
    groups.iter().skip(1).all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
}
