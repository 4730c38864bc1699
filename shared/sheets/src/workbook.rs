//! Workbooks: `.xlsx`, and the `.xls` that older tools save. Not `.ods`, whose reader can be given no limit.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx};
use crawler_contract::FileFault;
use zip::ZipArchive;

use crate::row::Row;

/// It holds for the parts of the archive, and again for the cells, many of which can share one long text.
const MAX_UNPACKED_BYTES: usize = 50 * 1024 * 1024;
const TOO_LARGE: FileFault = FileFault::TooLargeUnpacked { max_bytes: MAX_UNPACKED_BYTES };
/// Of an `.xls`, whose sheets are read whole, with the empty cells between the others.
const MAX_CELLS: usize = MAX_UNPACKED_BYTES / size_of::<Data>();
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// The name and the rows of each sheet that is not hidden.
pub(crate) fn sheets(bytes: &[u8]) -> Result<Vec<(String, Vec<Row>)>, FileFault> {
    let mut workbook = open(bytes)?;
    let shown = workbook.sheets_metadata().iter();
    let shown = shown.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let names: Vec<_> = shown.map(|sheet| sheet.name.clone()).collect();
    let mut text_bytes = 0;
    names.into_iter().map(|name| rows(&mut workbook, &name, &mut text_bytes).map(|rows| (name, rows))).collect()
}

fn open(bytes: &[u8]) -> Result<Sheets<Cursor<&[u8]>>, FileFault> {
    if bytes.starts_with(ZIP) {
        check_unpacked_size(bytes)?;
        return Xlsx::new(Cursor::new(bytes)).map(Sheets::Xlsx).map_err(damaged);
    }
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    match Xls::new_with_options(Cursor::new(bytes), options) {
        Err(XlsError::CellLimitExceeded { .. }) => Err(TOO_LARGE),
        opened => opened.map(Sheets::Xls).map_err(damaged),
    }
}

/// The sizes that an archive states may be false, so its parts are unpacked and counted.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), FileFault> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = MAX_UNPACKED_BYTES as u64;
    for part in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(part).map_err(damaged)?.take(left + 1), &mut io::sink());
        left = left.checked_sub(size.map_err(damaged)?).ok_or(TOO_LARGE)?;
    }
    Ok(())
}

fn rows(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str, text_bytes: &mut usize) -> Result<Vec<Row>, FileFault> {
    let mut rows: Vec<Row> = Vec::new();
    let mut add = |row: usize, column: usize, value: &Data| {
        let text = text_of(value);
        *text_bytes += text.len();
        if rows.last().is_none_or(|last| last.number != row + 1) {
            rows.push(Row::numbered(row + 1));
        }
        rows.last_mut().into_iter().for_each(|last| last.push(column, &text));
        if *text_bytes > MAX_UNPACKED_BYTES { Err(TOO_LARGE) } else { Ok(()) }
    };
    // Cell by cell where that is possible, so that a stray one in a far corner does not cost the space between.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            add(row as usize, column as usize, &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            add(top as usize + row, left as usize + column, value)?;
        }
    }
    rows.retain(|row| !row.cells.is_empty());
    Ok(rows)
}

/// A date is stored as a number. Written as a date, it cannot be mistaken for an id or a count.
fn text_of(value: &Data) -> String {
    match value {
        Data::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year}/{month:02}/{day:02}")
        }
        Data::DateTimeIso(time) => time.replace('-', "/"),
        other => other.to_string(),
    }
}

fn damaged<Cause>(_: Cause) -> FileFault {
    FileFault::DamagedWorkbook
}
