//! How one value is shown in a table.

use chrono::{DateTime, Utc};

pub(crate) enum Cell {
    Text(String),
    /// It is never wrapped, so that it can be copied.
    Id(String),
    Number(String),
}

/// A row of a table, or the lines of one record: each title with its value.
pub(crate) type Cells = Vec<(&'static str, Cell)>;

impl Cell {
    pub(crate) fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Id(text) | Self::Number(text)) = self;
        text
    }
}

pub(crate) fn text(value: impl ToString) -> Cell {
    Cell::Text(value.to_string())
}

pub(crate) fn optional(value: Option<impl ToString>) -> Cell {
    value.map_or_else(|| text("-"), text)
}

pub(crate) fn id(value: impl ToString) -> Cell {
    Cell::Id(value.to_string())
}

pub(crate) fn yes_no(flag: bool) -> Cell {
    text(if flag { "yes" } else { "no" })
}

pub(crate) fn number(value: impl Into<i128>) -> Cell {
    Cell::Number(grouped(value))
}

pub(crate) fn optional_number(value: Option<impl Into<i128>>) -> Cell {
    value.map_or_else(|| Cell::Number("-".to_owned()), number)
}

pub(crate) fn decimal(value: f64) -> Cell {
    Cell::Number(format!("{value:.1}"))
}

pub(crate) fn time(value: impl Into<Option<DateTime<Utc>>>) -> Cell {
    optional(value.into().map(timestamp))
}

pub(crate) fn timestamp(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d %H:%M:%SZ").to_string()
}

/// With commas between the thousands.
pub(crate) fn grouped(value: impl Into<i128>) -> String {
    let value = value.into();
    u64::try_from(value).map_or_else(|_| value.to_string(), |count| indicatif::HumanCount(count).to_string())
}
