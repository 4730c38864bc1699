//! Products as a file. Excel retypes every cell of a CSV, quoted or not, so only a workbook keeps a size `3-4` as text.

use std::io::{self, Write};

use crawler_contract::{ExportFormat, StoredProduct, shortened};
use crawler_domain::Language;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use serde_json::{Map, Value, json};

use crate::columns::{Column, Line, OF_OFFER, OF_PRODUCT, OF_SIZE};

/// Excel's limit is 32,767 UTF-16 units, and a character may take two.
const MAX_CELL_CHARS: usize = 16_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    ByProduct,
    /// The columns of one option take the place of `options`. A product with none has one row.
    BySize,
}

#[derive(Clone, Copy)]
pub struct ExportLayout {
    pub format: ExportFormat,
    pub rows: Rows,
    /// Of the columns' titles.
    pub language: Language,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("the export cannot be written")]
    Output(#[from] io::Error),
    #[error("the workbook cannot be written")]
    Workbook(#[from] XlsxError),
}

/// Text formats go to `out` as they come, and a workbook when it is finished.
pub struct Export<W> {
    layout: ExportLayout,
    columns: Vec<&'static Column>,
    out: W,
    sheet: Worksheet,
    rows: u32,
    text_bytes: usize,
}

impl<W: Write> Export<W> {
    pub fn new(layout: ExportLayout, out: W) -> Self {
        let columns = match layout.rows {
            Rows::ByProduct => OF_PRODUCT.iter().chain(OF_OFFER).collect(),
            Rows::BySize => {
                OF_PRODUCT.iter().filter(|column| column.name != "options").chain(OF_SIZE).chain(OF_OFFER).collect()
            }
        };
        Self { layout, columns, out, sheet: Worksheet::new(), rows: 0, text_bytes: 0 }
    }

    pub fn write_titles(&mut self) -> Result<(), ExportError> {
        let titles: Vec<_> = self.columns.iter().map(|column| json!(column.title(self.layout.language))).collect();
        match self.layout.format {
            ExportFormat::Jsonl => Ok(()),
            ExportFormat::Csv => {
                // Without the byte order mark, Excel reads UTF-8 as the system's code page.
                self.out.write_all("\u{feff}".as_bytes())?;
                self.write_line(&csv_line(titles)?)
            }
            ExportFormat::Xlsx => {
                self.sheet.set_row_format(0, &Format::new().set_bold())?.set_freeze_panes(1, 0)?;
                self.write_cells(titles)
            }
        }
    }

    pub fn write(&mut self, stored: &StoredProduct) -> Result<(), ExportError> {
        let sizes = if self.layout.rows == Rows::BySize { &stored.product.options[..] } else { &[] };
        for option in sizes.iter().map(Some).chain(sizes.is_empty().then_some(None)) {
            let line = Line { stored, option };
            let cells = self.columns.iter().map(|column| (column.value)(line));
            match self.layout.format {
                ExportFormat::Jsonl => self.write_line(json_line(line, self.layout.rows).as_bytes())?,
                ExportFormat::Csv => self.write_line(&csv_line(cells.collect())?)?,
                ExportFormat::Xlsx => self.write_cells(cells.collect())?,
            }
        }
        Ok(())
    }

    /// How much has been written, before any compression.
    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub fn finish(mut self) -> Result<W, ExportError> {
        if self.layout.format == ExportFormat::Xlsx {
            let last_column = self.columns.len() as u16 - 1;
            self.sheet.autofilter(0, 0, self.rows.saturating_sub(1), last_column)?.set_autofit_max_width(400).autofit();
            let mut workbook = Workbook::new();
            workbook.push_worksheet(self.sheet);
            self.out.write_all(&workbook.save_to_buffer()?)?;
        }
        self.out.flush()?;
        Ok(self.out)
    }

    fn write_line(&mut self, line: &[u8]) -> Result<(), ExportError> {
        self.text_bytes += line.len();
        Ok(self.out.write_all(line)?)
    }

    fn write_cells(&mut self, cells: Vec<Value>) -> Result<(), ExportError> {
        // Excel's general format would show an option's number as 4.68E+11.
        let whole = Format::new().set_num_format_index(1);
        for (column, cell) in (0..).zip(cells) {
            self.text_bytes += cell.as_str().map_or(size_of::<f64>(), str::len);
            match cell {
                Value::String(text) => self.sheet.write_string(self.rows, column, shortened(&text, MAX_CELL_CHARS))?,
                Value::Bool(flag) => self.sheet.write_boolean(self.rows, column, flag)?,
                other => self.sheet.write_with_format(self.rows, column, other.as_f64(), &whole)?,
            };
        }
        self.rows += 1;
        Ok(())
    }
}

fn json_line(line: Line<'_>, rows: Rows) -> String {
    let mut fields: Map<_, _> = serde_json::from_value(json!(line.stored)).unwrap_or_default();
    if rows == Rows::BySize {
        fields.remove("options");
        fields.extend(OF_SIZE.iter().map(|column| (column.name.to_owned(), (column.value)(line))));
    }
    format!("{}\n", Value::Object(fields))
}

/// Every cell that is not a number is quoted, so that a spreadsheet set to split on semicolons starts no new one.
fn csv_line(cells: Vec<Value>) -> io::Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer =
        builder.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    writer.write_record(cells.into_iter().map(csv_cell))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A leading apostrophe keeps a spreadsheet from running a text as a formula.
fn csv_cell(value: Value) -> String {
    let is_formula = |text: &str| {
        text.starts_with(['\t', '\r', '\n'])
            || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) if is_formula(&text) => format!("'{text}"),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
