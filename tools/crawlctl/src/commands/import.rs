//! `crawlctl sellers import`.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use crawler_contract::Seller;
use serde::Serialize;

use super::Session;
use crate::{
    cell::{Cells, number, text, yes_no},
    output::printable,
    seller_list::{self, ListedSeller},
};

const MAX_LIST_BYTES: u64 = 5 * 1024 * 1024;

#[derive(Serialize)]
struct Imported {
    #[serde(flatten)]
    seller: ListedSeller,
    result: &'static str,
}

fn imported_row(Imported { seller, result }: &Imported) -> Cells {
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

/// Sellers that are registered already are left as they are, so an import that was cut short can be run again.
pub(super) async fn import(file: &Path, dry_run: bool, Session { api, out }: &Session) -> Result<()> {
    let list = read_list(file).with_context(|| format!("nothing was imported from {}", file.display()))?;
    if !list.ignored_columns.is_empty() {
        eprintln!("These columns are not used: {}", printable(&list.ignored_columns.join(", ")));
    }
    let registered: Vec<Seller> = api.all("/v1/sellers").await?;
    let mut rows = Vec::new();
    for seller in list.sellers {
        let result = if registered.iter().any(|known| known.seller_id == seller.seller_id) {
            "registered already; not changed"
        } else if dry_run {
            "would be added"
        } else {
            let stopped = || format!("the import stopped at {}; run it again for the rest", seller.seller_id);
            api.post::<Seller>("/v1/sellers", &seller.to_request()).await.with_context(stopped)?;
            "added"
        };
        rows.push(Imported { seller, result });
    }
    out.rows(&rows, imported_row, "")
}

fn read_list(file: &Path) -> Result<seller_list::SellerList> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_LIST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_LIST_BYTES, "it is larger than 5 MB");
    seller_list::read(&bytes)
}
