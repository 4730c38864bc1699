//! A spreadsheet as a table with named columns, checked whole before anything is done with it.

use std::{collections::BTreeMap, fmt::Display, fs::File, io::Read, path::Path};

use anyhow::{Result, anyhow, bail, ensure};

use crate::{
    output::printable,
    spreadsheet::{DELIMITERS, Row, decode, rows},
};

const MAX_BYTES: u64 = 5 * 1024 * 1024;
const MAX_ERRORS_SHOWN: usize = 20;

/// What one kind of file holds.
pub(crate) struct Layout {
    pub(crate) fields: &'static [&'static str],
    /// The column that tells one row from another.
    pub(crate) key: &'static str,
    /// The header must also have one of these.
    pub(crate) one_of: &'static [&'static str],
    /// What a row is.
    pub(crate) noun: &'static str,
}

pub(crate) struct Sheet {
    layout: &'static Layout,
    header: Row,
    rows: Vec<Row>,
    columns: BTreeMap<&'static str, usize>,
    pub(crate) delimiter: u8,
}

impl Sheet {
    pub(crate) fn open(file: &Path, layout: &'static Layout) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 5 MB");
        let (delimiter, header, mut rows) = layout.header_and_rows(&decode(&bytes)?)?;
        rows.retain(|row| row.cells != header.cells);

        let mut columns = BTreeMap::new();
        for (place, title) in header.cells.iter().enumerate() {
            if let Some(field) = layout.field_named(title)
                && columns.insert(field, place).is_some()
            {
                bail!("row {}: the column {field} appears twice", header.number);
            }
        }
        Ok(Self { layout, header, rows, columns, delimiter })
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.columns.contains_key(field)
    }

    /// Empty, if the file has no such column.
    pub(crate) fn cell<'a>(&self, row: &'a Row, field: &str) -> &'a str {
        self.columns.get(field).and_then(|&place| row.cells.get(place)).map_or("", String::as_str)
    }

    pub(crate) fn column(&self, field: &str) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| self.cell(row, field))
    }

    /// Every row, or what is wrong with each that is bad. No two may have the same key.
    pub(crate) fn records<T, E: Display>(
        &self,
        parse: impl Fn(&Row) -> Result<T, E>,
        key_of: fn(&T) -> String,
    ) -> Result<Vec<T>> {
        let mut records = Vec::new();
        let mut errors = Vec::new();
        let mut first_rows = BTreeMap::new();
        for row in &self.rows {
            let record = self.check_shape(row).and_then(|()| parse(row).map_err(|error| error.to_string()));
            let record = record.and_then(|record| match *first_rows.entry(key_of(&record)).or_insert(row.number) {
                first if first == row.number => Ok(record),
                first => Err(format!("{} {:?} is in row {first} too", self.layout.key, key_of(&record))),
            });
            match record {
                Ok(record) => records.push(record),
                Err(cause) => errors.push(format!("row {}: {cause}", row.number)),
            }
        }
        if !errors.is_empty() {
            let more = errors.len().saturating_sub(MAX_ERRORS_SHOWN);
            errors.truncate(MAX_ERRORS_SHOWN);
            errors.extend((more > 0).then(|| format!("and {more} more rows")));
            bail!("{}", errors.join("\n"));
        }
        ensure!(
            !records.is_empty(),
            "row {} is the header, and no {} follows it",
            self.header.number,
            self.layout.noun
        );
        self.mention_unused_columns();
        Ok(records)
    }

    fn mention_unused_columns(&self) {
        let is_unused = |title: &&str| !title.is_empty() && self.layout.field_named(title).is_none();
        let unused: Vec<_> = self.header.cells.iter().map(String::as_str).filter(is_unused).collect();
        if !unused.is_empty() {
            eprintln!("These columns are not used: {}", printable(&unused.join(", ")));
        }
    }

    fn check_shape(&self, row: &Row) -> Result<(), String> {
        if row.has_open_quote {
            Err("a quotation mark is opened and never closed".to_owned())
        } else if row.cells.iter().skip(self.header.cells.len()).any(|cell| !cell.is_empty()) {
            Err("it has more cells than the header; a value that holds the delimiter needs quotation marks".to_owned())
        } else {
            Ok(())
        }
    }
}

impl Layout {
    /// The header is the first row that names the required columns, under whichever delimiter shows one.
    fn header_and_rows(&self, text: &str) -> Result<(u8, Row, Vec<Row>)> {
        let names = |row: &Row, field: &str| row.cells.iter().any(|title| self.field_named(title) == Some(field));
        let is_header = |row: &Row| names(row, self.key) && self.one_of.iter().any(|field| names(row, field));
        let other = self.one_of.join(" or ");
        let mut complaint = anyhow!("no row is a header with the columns {} and {other}", self.key);
        for delimiter in DELIMITERS {
            let mut rows = rows(text, delimiter)?;
            if let Some(place) = rows.iter().position(is_header) {
                let below = rows.split_off(place + 1);
                return Ok((delimiter, rows.swap_remove(place), below));
            }
            if let Some(row) = rows.iter().find(|row| names(row, self.key)) {
                complaint = anyhow!("row {}: the header has no column called {other}", row.number);
            }
        }
        Err(complaint)
    }

    fn field_named(&self, title: &str) -> Option<&'static str> {
        let bare = title.replace(|c: char| c.is_whitespace() || matches!(c, '_' | '-'), "");
        self.fields.iter().copied().find(|field| field.eq_ignore_ascii_case(&bare))
    }
}
