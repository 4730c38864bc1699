//! `crawlctl sellers import`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use crawler_contract::{ImportResult, ImportedSeller, List, SellerImport};
use crawler_sheets::read_sellers;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::Session;
use crate::{
    cell::{Cells, number, text, yes_no},
    input_file::read_sheet,
};

#[derive(clap::Args)]
#[command(
    after_help = "The file is CSV or a workbook. Columns, by these names or their Korean ones: sellerId; optionally name,
intervalDays, listing, mode, dailyRequests, sweepMinutes, schedule."
)]
pub(super) struct Args {
    file: PathBuf,
    /// Check the file and show what would be done, without doing it
    #[arg(long)]
    dry_run: bool,
    /// Apply the file to sellers that are registered already; a blank cell changes nothing
    #[arg(long)]
    update: bool,
}

/// A seller with its result in words, which scripts get too.
struct Imported(ImportedSeller, &'static str);

impl Serialize for Imported {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = json!(self.0);
        fields["result"] = self.1.into();
        fields.serialize(serializer)
    }
}

fn imported_row(Imported(seller, result): &Imported) -> Cells {
    vec![
        ("SELLER", text(&seller.seller_id)),
        ("NAME", text(&seller.name)),
        ("DAYS", number(seller.interval_days)),
        ("LISTING", text(&seller.listing)),
        ("MODE", text(&seller.mode)),
        ("SCHEDULE", yes_no(seller.schedule)),
        ("RESULT", text(result)),
    ]
}

pub(super) async fn import(Args { file, dry_run, update }: Args, Session { api, out }: &Session) -> Result<()> {
    let list =
        read_sheet(&file, read_sellers).with_context(|| format!("nothing was imported from {}", file.display()))?;
    let worded = |seller: ImportedSeller| {
        let result = match (seller.result, dry_run) {
            (ImportResult::Added, true) => "would be added",
            (ImportResult::Added, false) => "added",
            (ImportResult::Updated, true) => "would be updated",
            (ImportResult::Updated, false) => "updated",
            (ImportResult::Unchanged, _) => "unchanged",
            (ImportResult::RegisteredAlready, _) => "registered already; not changed",
        };
        Imported(seller, result)
    };
    let mut rows = Vec::new();
    // One at a time, so that a refusal can name its seller.
    for row in list {
        let stopped = format!("the import stopped at {}; run it again for the rest", row.seller_id);
        let request = SellerImport { items: vec![row], update, dry_run };
        let reply: List<ImportedSeller> = api.post("/v1/sheets/sellers/import", &request).await.context(stopped)?;
        rows.extend(reply.items.into_iter().map(worded));
    }
    out.rows(&rows, imported_row, "")
}
