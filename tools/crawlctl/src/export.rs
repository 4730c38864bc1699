//! `crawlctl products export`: products on standard output, a page at a time.

use std::io::{self, BufWriter, IsTerminal};

use anyhow::{Result, ensure};
use crawler_contract::{ExportFormat, List, ProductQuery, StoredProduct};
use crawler_sheets::{Export, ExportLayout};

use crate::client::Api;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// One row a product, for programs; Excel would turn a size such as 3-4 into a date
    Csv,
    /// The same as a workbook, in which text stays text
    Xlsx,
    /// One whole product a line, description included
    Jsonl,
}

impl From<Format> for ExportFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Csv => Self::Csv,
            Format::Xlsx => Self::Xlsx,
            Format::Jsonl => Self::Jsonl,
        }
    }
}

pub(crate) async fn export(api: &Api, query: &ProductQuery, layout: ExportLayout) -> Result<()> {
    let would_garble = layout.format == ExportFormat::Xlsx && io::stdout().is_terminal();
    ensure!(!would_garble, "a workbook is not for a terminal; send it to a file, as with > products.xlsx");
    // A whole seller has a list of its own, which is quicker than a search and refuses an unknown id.
    let others = ProductQuery { seller_id: None, ..query.clone() };
    let (path, query) = match &query.seller_id {
        Some(seller) if others == ProductQuery::default() => (format!("/v1/sellers/{seller}/products"), &others),
        _ => ("/v1/products".to_owned(), query),
    };
    // Asked first, so that a refusal leaves no header behind.
    api.get_with::<List<StoredProduct>>(&path, &ProductQuery { limit: Some(1), ..query.clone() }).await?;

    let mut export = Export::new(layout, BufWriter::new(io::stdout()));
    export.write_titles()?;
    api.each(&path, query, usize::MAX, |product| Ok(export.write(&product)?)).await?;
    export.finish()?;
    Ok(())
}
