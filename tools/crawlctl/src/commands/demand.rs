//! `crawlctl products demand`.

use crawler_sheets::read_weights;
use std::path::PathBuf;

use anyhow::{Context, Result};
use crawler_contract::{Weight, Weights, WeightsSet};
use crawler_domain::SellerId;

use super::Session;
use crate::{
    cell::{Cell, Cells, grouped, id},
    input_file::read_sheet,
};

const MAX_UNKNOWN_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(
    after_help = "The file is CSV or a workbook. Columns, by these names or their Korean ones: itemNo and weight.
 In place of weight, views, orders or demand will do.

Where commas separate the cells, \"1,125\" is over a thousand, unless another cell has a decimal comma."
)]
pub(super) struct Args {
    file: PathBuf,
    /// Set only this seller's products
    #[arg(long)]
    seller: Option<SellerId>,
    /// Check the file and show what it holds, without setting anything
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn weight_row(weight: &Weight) -> Cells {
    vec![("ITEM", id(weight.item_no)), ("WEIGHT", Cell::Number(weight.weight.to_string()))]
}

pub(super) async fn set(Args { file, seller, dry_run }: Args, Session { api, out }: &Session) -> Result<()> {
    let weights =
        read_sheet(&file, read_weights).with_context(|| format!("no weight was set from {}", file.display()))?;
    if dry_run {
        return out.rows(&weights, weight_row, "");
    }
    let path = seller.map_or_else(|| "/v1/demand".to_owned(), |seller| format!("/v1/sellers/{seller}/demand"));
    let mut total = WeightsSet::default();
    for items in weights.chunks(Weights::MAX_ITEMS) {
        let set = api.put::<WeightsSet>(&path, &Weights { items: items.to_vec() }).await;
        let set = set.with_context(|| format!("it stopped after {} weights; run it again", total.updated))?;
        total.updated += set.updated;
        total.unknown.extend(set.unknown);
    }
    out.done(&total, format!("Weights set: {}. They steer sellers in adaptive mode.", grouped(total.updated as u64)))?;
    if !total.unknown.is_empty() {
        let first: Vec<_> = total.unknown.iter().take(MAX_UNKNOWN_SHOWN).map(u64::to_string).collect();
        let rest = if total.unknown.len() > first.len() { " and more; --json lists them" } else { "" };
        eprintln!("Not set, since no listing has shown them: {} ({}{rest})", total.unknown.len(), first.join(", "));
    }
    Ok(())
}
