//! A spreadsheet as a table with named columns.

use std::{cmp::Reverse, collections::BTreeMap};

use crawler_contract::{FileFault, LeftOut, LeftOutRow, SheetContent};

use crate::{
    BadFile, delimited,
    header::Layout,
    numbers::Notation,
    row::{Row, bare_word},
    workbook,
};

pub const MAX_FILE_BYTES: usize = 5 * 1024 * 1024;
const TOTALS: [&str; 14] = [
    "합계",
    "총합계",
    "총합",
    "총계",
    "소계",
    "누계",
    "계",
    "전체",
    "평균",
    "total",
    "grandtotal",
    "subtotal",
    "sum",
    "average",
];

/// What decides how a file writes its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Workbook,
    Delimited(u8),
}

/// What a row turns out to be.
pub(crate) enum Parsed<T> {
    Record(T),
    LeftOut(LeftOut),
}

pub(crate) struct Sheet {
    layout: &'static Layout,
    source: Source,
    pub(crate) header: Row,
    rows: Vec<Row>,
    columns: BTreeMap<&'static str, usize>,
}

impl Sheet {
    pub(crate) fn read(bytes: &[u8], layout: &'static Layout) -> Result<Self, BadFile> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FileFault::TooLarge { max_bytes: MAX_FILE_BYTES }.into());
        }
        let found = if workbook::is_workbook(bytes) { in_workbook(bytes, layout)? } else { in_text(bytes, layout)? };
        let (source, mut rows, place) = found.ok_or_else(|| FileFault::NoHeader { column: layout.key().to_owned() })?;
        let mut below = rows.split_off(place + 1);
        let header = rows.swap_remove(place);
        below.retain(|row| row.cells != header.cells);
        Ok(Self { layout, source, columns: layout.columns(&header)?, header, rows: below })
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.columns.contains_key(field)
    }

    /// Empty, if the file has no such column.
    pub(crate) fn cell<'a>(&self, row: &'a Row, field: &str) -> &'a str {
        self.columns.get(field).map_or("", |&column| row.cell(column))
    }

    /// Nothing, if the column could be written in either.
    pub(crate) fn notation_of(&self, field: &str) -> Option<Notation> {
        if self.source == Source::Workbook {
            return Some(Notation::Point);
        }
        // In Korean, and wherever commas separate the cells, a point comes before the decimals.
        let is_korean = self.header.cells.iter().any(|(_, title)| title.contains(|c| matches!(c, '가'..='힣')));
        let usual = (is_korean || self.source == Source::Delimited(b',')).then_some(Notation::Point);
        Notation::shown_by(self.rows.iter().map(|row| self.cell(row, field))).or(usual)
    }

    /// Every record, or what is wrong with each row that is bad. No two may have the same key.
    pub(crate) fn records<T>(
        &self,
        parse: impl Fn(&Row) -> Result<Parsed<T>, FileFault>,
        key_of: fn(&T) -> String,
    ) -> Result<SheetContent<T>, BadFile> {
        let mut content =
            SheetContent { items: Vec::new(), left_out: Vec::new(), unused_columns: self.unused_columns() };
        let mut refusal = BadFile::default();
        let mut first_rows = BTreeMap::new();
        for row in &self.rows {
            let parsed = self.check_shape(row).and_then(|()| parse(row));
            // Above the last row, "total" may be a seller's id.
            let is_last = self.rows.last().is_some_and(|last| last.number == row.number);
            let is_record = matches!(parsed, Ok(Parsed::Record(_))) && !is_last;
            match self.remark_in(row).filter(|_| !is_record).map_or(parsed, |why| Ok(Parsed::LeftOut(why))) {
                Ok(Parsed::LeftOut(why)) => content.left_out.push(LeftOutRow { row: row.number, why }),
                Ok(Parsed::Record(record)) => match *first_rows.entry(key_of(&record)).or_insert(row.number) {
                    first_row if first_row == row.number => content.items.push(record),
                    first_row => {
                        let (column, value) = (self.layout.key().to_owned(), key_of(&record));
                        refusal.add(row.number, FileFault::Repeated { column, value, first_row });
                    }
                },
                Err(fault) => refusal.add(row.number, fault),
            }
        }
        if refusal.faults.is_empty() && content.items.is_empty() {
            refusal.add(self.header.number, FileFault::NoRecords);
        }
        if refusal.faults.is_empty() { Ok(content) } else { Err(refusal) }
    }

    /// A total or a footnote has its label in the key's place, or has no key.
    fn remark_in(&self, row: &Row) -> Option<LeftOut> {
        let key = Some(self.cell(row, self.layout.key())).filter(|key| !key.is_empty());
        let label = key.or(row.cells.first().map(|(_, text)| text.as_str())).filter(|_| !row.has_open_quote)?;
        if TOTALS.contains(&bare_word(label).as_str()) {
            return Some(LeftOut::Total);
        }
        (row.cells.len() == 1 && label.starts_with(['※', '*', '#'])).then_some(LeftOut::Note)
    }

    fn unused_columns(&self) -> Vec<String> {
        let is_unused = |(column, _): &&(usize, String)| !self.columns.values().any(|used| used == column);
        self.header.cells.iter().filter(is_unused).map(|(_, title)| title.clone()).collect()
    }

    fn check_shape(&self, row: &Row) -> Result<(), FileFault> {
        let is_too_wide = row.cells.last().is_some_and(|&(column, _)| column >= self.header.width);
        if row.has_open_quote {
            Err(FileFault::OpenQuote)
        } else if is_too_wide && self.source != Source::Workbook {
            Err(FileFault::TooManyCells)
        } else {
            Ok(())
        }
    }
}

/// The rows, and the header's place among them.
type Found = Option<(Source, Vec<Row>, usize)>;

fn in_workbook(bytes: &[u8], layout: &Layout) -> Result<Found, FileFault> {
    let with_header = |(name, rows): (String, Vec<Row>)| {
        let (place, _) = layout.find_header(&rows).filter(|&(place, _)| place + 1 < rows.len())?;
        Some((name, (Source::Workbook, rows, place)))
    };
    let (names, mut found): (Vec<_>, Vec<_>) = workbook::sheets(bytes)?.into_iter().filter_map(with_header).unzip();
    if names.len() > 1 { Err(FileFault::SeveralSheets { names }) } else { Ok(found.pop()) }
}

/// The delimiter is the one that shows the best header.
fn in_text(bytes: &[u8], layout: &Layout) -> Result<Found, BadFile> {
    let text = delimited::decode(bytes)?;
    let with_header = |delimiter| {
        let rows = delimited::rows(&text, delimiter);
        let (place, named) = layout.find_header(&rows)?;
        Some((named, (Source::Delimited(delimiter), rows, place)))
    };
    let best = delimited::DELIMITERS.into_iter().filter_map(with_header).min_by_key(|&(named, _)| Reverse(named));
    Ok(best.map(|(_, found)| found))
}
