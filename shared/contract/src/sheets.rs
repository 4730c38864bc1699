//! Spreadsheets: what was read from one, what is wrong with one, and how to ask for one.

use crawler_domain::{InvalidValue, Rule};
use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};

const MB: usize = 1024 * 1024;

/// What a file holds. Reading it has changed nothing.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SheetContent<T> {
    pub items: Vec<T>,
    pub left_out: Vec<LeftOutRow>,
    pub unused_columns: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct LeftOutRow {
    /// As the spreadsheet numbers it.
    pub row: usize,
    pub why: LeftOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum LeftOut {
    #[display("a total")]
    Total,
    #[display("a note")]
    Note,
    #[display("no weight")]
    NoWeight,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RowFault {
    /// None, if it is about the whole file.
    pub row: Option<usize>,
    pub fault: FileFault,
}

#[derive(Clone, Debug, Display, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FileFault {
    #[display("it is larger than {} MB", max_bytes / MB)]
    #[serde(rename_all = "camelCase")]
    TooLarge { max_bytes: usize },
    #[display("the workbook unpacks to more than {} MB; delete the sheets and columns that are not needed", max_bytes / MB)]
    #[serde(rename_all = "camelCase")]
    TooLargeUnpacked { max_bytes: usize },
    #[display("the workbook is damaged, has a password or is not Excel's; save it again as .xlsx, without one")]
    DamagedWorkbook,
    #[display("it is not UTF-8, UTF-16 or CP949 text; save the file as CSV UTF-8")]
    UnknownEncoding,
    #[display("the sheets {} each hold such a table; keep one, and delete or hide the others", names.join(" and "))]
    SeveralSheets { names: Vec<String> },
    #[display("no row is a header with the column {column}")]
    NoHeader { column: String },
    #[display("the header has no column called {}", any_of.join(" or "))]
    #[serde(rename_all = "camelCase")]
    MissingColumn { any_of: Vec<String> },
    #[display("the column {column} appears twice")]
    ColumnTwice { column: String },
    #[display("it has the columns {}; call the one to use weight", columns.join(" and "))]
    SeveralWeights { columns: Vec<String> },
    #[display("it is the header, and no record follows it")]
    NoRecords,
    #[display("a quotation mark is opened and never closed")]
    OpenQuote,
    #[display("it has more cells than the header; a value that holds the delimiter needs quotation marks")]
    TooManyCells,
    #[display("{column} {value:?} is in row {first_row} too")]
    #[serde(rename_all = "camelCase")]
    Repeated { column: String, value: String, first_row: usize },
    #[display("{field} {rule}")]
    Invalid { field: String, rule: Rule },
}

impl From<InvalidValue> for FileFault {
    fn from(InvalidValue { field, rule }: InvalidValue) -> Self {
        Self::Invalid { field: field.into(), rule }
    }
}

/// A seller as a file gives it. What is left out is the default for a new seller, and stays as it is for another.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SellerRow {
    pub seller_id: String,
    /// For a new seller, its id by default.
    pub name: Option<String>,
    pub interval_days: Option<i64>,
    pub listing: Option<String>,
    pub mode: Option<String>,
    pub daily_requests: Option<u32>,
    pub sweep_minutes: Option<i64>,
    pub schedule: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SellerImport {
    #[schema(max_items = 25)]
    pub items: Vec<SellerRow>,
    /// Applies the rows to sellers that are registered already.
    #[serde(default)]
    pub update: bool,
    /// Says what would be done, without doing it.
    #[serde(default)]
    pub dry_run: bool,
}

impl SellerImport {
    pub const MAX_ITEMS: usize = 25;
}

/// A seller as the import leaves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportedSeller {
    pub seller_id: String,
    pub name: String,
    pub interval_days: i64,
    pub listing: String,
    pub mode: String,
    pub daily_requests: Option<u32>,
    pub sweep_minutes: i64,
    pub schedule: bool,
    pub result: ImportResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum ImportResult {
    Added,
    Updated,
    Unchanged,
    /// And `update` was not asked for.
    RegisteredAlready,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    #[default]
    Xlsx,
    Csv,
    Jsonl,
}

/// The filters are those of a search.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExportQuery {
    #[param(inline)]
    pub format: Option<ExportFormat>,
    /// One row for each size.
    pub by_size: Option<bool>,
    /// Of the columns' titles.
    #[param(pattern = "^(en|ko)$", default = "en")]
    pub language: Option<String>,
    #[param(max_length = 500)]
    pub q: Option<String>,
    pub seller_id: Option<String>,
    pub brand: Option<String>,
    pub sold_out: Option<bool>,
    #[param(maximum = 9_007_199_254_740_991_u64)]
    pub min_price: Option<u64>,
    #[param(maximum = 9_007_199_254_740_991_u64)]
    pub max_price: Option<u64>,
    pub removed: Option<bool>,
    /// The `Next-Cursor` header of the part before.
    pub cursor: Option<String>,
}
