//! Products on standard output, a page at a time.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, Utc};
use crawler_contract::{List, ProductOption, ProductQuery, StoredProduct};
use serde_json::{Value, json};

use crate::client::Api;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// One row a product, for spreadsheets
    Csv,
    /// One whole product a line, description included
    Jsonl,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    ByProduct,
    /// The columns of one option take the place of `options`. A product with none has one row.
    BySize,
}

const SIZE_COLUMNS: [&str; 4] = ["optionNo", "color", "size", "stock"];

/// A column's title, and how its cell is filled.
type Column = (&'static str, fn(&StoredProduct) -> String);

const COLUMNS: &[Column] = &[
    ("itemNo", |row| row.product.item_no.to_string()),
    ("sellerId", |row| row.product.seller_id.clone()),
    ("name", |row| row.product.name.clone()),
    ("brand", |row| or_blank(row.product.brand.as_ref())),
    ("price", |row| row.product.price.to_string()),
    ("originalPrice", |row| or_blank(row.product.original_price)),
    ("discountRate", |row| or_blank(row.product.discount_rate)),
    ("currency", |row| row.product.currency.clone()),
    ("soldOut", |row| row.product.sold_out.to_string()),
    ("listed", |row| row.product.listed.to_string()),
    ("totalStock", |row| or_blank(row.product.total_stock)),
    ("options", |row| row.product.options.iter().map(option).collect::<Vec<_>>().join(" | ")),
    ("categories", categories),
    ("origin", |row| or_blank(row.product.origin.as_ref())),
    ("condition", |row| or_blank(row.product.condition.as_ref())),
    ("shippingType", |row| or_blank(row.product.shipping.kind.as_ref())),
    ("shippingFee", |row| or_blank(row.product.shipping.fee)),
    ("url", |row| or_blank(row.product.url.as_ref())),
    ("images", |row| row.product.images.join(" ")),
    ("version", |row| row.version.to_string()),
    ("priceCheckedAt", |row| time(row.price_checked_at)),
    ("stockCheckedAt", |row| time(row.stock_checked_at)),
    ("brandCode", |row| or_blank(row.product.brand_code)),
    ("brandNameKr", |row| or_blank(row.product.brand_name_kr.as_ref())),
    ("sellingPrice", |row| or_blank(row.product.selling_price)),
    ("shippingFeeType", |row| or_blank(row.product.shipping.fee_type.as_ref())),
    ("customsDuty", |row| or_blank(row.product.shipping.customs_duty)),
];

pub(crate) async fn export(api: &Api, query: &ProductQuery, format: Format, rows: Rows) -> Result<()> {
    // A whole seller has a list of its own, which is quicker than a search and refuses an unknown id.
    let others = ProductQuery { seller_id: None, ..query.clone() };
    let (path, query) = match &query.seller_id {
        Some(seller) if others == ProductQuery::default() => (format!("/v1/sellers/{seller}/products"), &others),
        _ => ("/v1/products".to_owned(), query),
    };
    // Asked first, so that a refusal leaves no header behind.
    api.get_with::<List<StoredProduct>>(&path, &ProductQuery { limit: Some(1), ..query.clone() }).await?;

    let columns: Vec<_> = COLUMNS.iter().filter(|&&(title, _)| rows == Rows::ByProduct || title != "options").collect();
    let mut out = BufWriter::new(io::stdout());
    if let Format::Csv = format {
        // Without the byte order mark, Excel reads UTF-8 as the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        let titles =
            columns.iter().map(|&&(title, _)| title).chain(SIZE_COLUMNS.into_iter().filter(|_| rows == Rows::BySize));
        out.write_all(&csv_line(titles.map(str::to_owned))?)?;
    }
    let write = |product: StoredProduct| {
        let sizes = size_cells(&product, rows);
        match format {
            Format::Csv => {
                let cells: Vec<_> = columns.iter().map(|(_, cell)| cell(&product)).collect();
                sizes.into_iter().try_for_each(|size| {
                    Ok(out
                        .write_all(&csv_line(cells.iter().cloned().chain(size.into_iter().map(plain)).map(as_text))?)?)
                })
            }
            Format::Jsonl => {
                let mut line: serde_json::Map<_, _> = serde_json::from_value(json!(product))?;
                line.retain(|key, _| rows == Rows::ByProduct || key != "options");
                sizes.into_iter().try_for_each(|size| {
                    line.extend(SIZE_COLUMNS.map(str::to_owned).into_iter().zip(size));
                    Ok(writeln!(out, "{}", serde_json::to_string(&line)?)?)
                })
            }
        }
    };
    api.each(&path, query, usize::MAX, write).await?;
    Ok(out.flush()?)
}

/// For each of the product's rows, its values for [`SIZE_COLUMNS`].
fn size_cells(StoredProduct { product, .. }: &StoredProduct, rows: Rows) -> Vec<Vec<Value>> {
    let cells = |option: &ProductOption| {
        vec![json!(option.option_no), json!(option.color), json!(option.size), json!(option.stock)]
    };
    match rows {
        Rows::ByProduct => vec![Vec::new()],
        Rows::BySize if product.options.is_empty() => {
            vec![vec![Value::Null, Value::Null, Value::Null, json!(product.total_stock)]]
        }
        Rows::BySize => product.options.iter().map(cells).collect(),
    }
}

fn plain(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Every cell that is not a number is quoted, so that a spreadsheet set to split on semicolons starts no new one.
fn csv_line(cells: impl Iterator<Item = String>) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer =
        builder.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    writer.write_record(cells)?;
    Ok(writer.into_inner()?)
}

fn categories(row: &StoredProduct) -> String {
    let names: Vec<_> = row.product.categories.iter().map(|category| or_blank(category.name.as_ref())).collect();
    names.join(" > ")
}

fn option(option: &ProductOption) -> String {
    let labels: Vec<_> = [option.color.as_deref(), option.size.as_deref()].into_iter().flatten().collect();
    let label = if labels.is_empty() { option.option_no.to_string() } else { labels.join(" ") };
    format!("{label}: {}", option.stock)
}

fn time(time: Option<DateTime<Utc>>) -> String {
    or_blank(time.map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)))
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A leading apostrophe keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: String) -> String {
    let is_formula = cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}") } else { cell }
}
