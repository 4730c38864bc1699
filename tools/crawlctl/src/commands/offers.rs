//! `crawlctl offers`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crawler_contract::{Offer, OfferPreview, OfferRules, OverridesPatch, PriceMove, StoredProduct};
use crawler_domain::{ItemNo, Won};
use serde_json::Value;

use super::Session;
use crate::cell::{Cells, id, number, optional, optional_number, text, yes_no};
use crate::input_file::read_json;
use crate::output::Output;

const RULES: &str = "/v1/offer-rules";

pub(super) fn offer_lines(offer: Option<&Offer>) -> Cells {
    let Some(offer) = offer else { return vec![("Offer", text("none, without offer rules"))] };
    vec![
        ("Offer", text(offer.withheld.map_or_else(|| "on sale".to_owned(), |why| format!("withheld ({why})")))),
        ("Offer name", text(&offer.name)),
        ("Offer price", optional_number(offer.price)),
        ("Cost", number(offer.cost)),
        ("Profit", optional_number(offer.profit)),
        ("Offer stock", number(offer.total_stock)),
    ]
}

fn override_record(stored: &StoredProduct) -> Cells {
    let mut lines = vec![
        ("Item", id(stored.product.item_no)),
        ("Pinned price", optional_number(stored.overrides.price().map(Won::get))),
        ("Own name", optional(stored.overrides.name())),
        ("Hidden", yes_no(stored.overrides.is_hidden())),
    ];
    lines.extend(offer_lines(stored.product.offer.as_ref()));
    lines
}

fn preview_record(preview: &OfferPreview) -> Cells {
    vec![
        ("Products", number(preview.products)),
        ("Would be on sale", number(preview.on_sale)),
        ("Rise", number(preview.rise)),
        ("Fall", number(preview.fall)),
        ("Appear", number(preview.appear)),
        ("Newly withheld", number(preview.withheld)),
        ("Unchanged", number(preview.unchanged)),
    ]
}

fn move_row(price_move: &PriceMove) -> Cells {
    vec![
        ("ITEM", id(price_move.item_no)),
        ("NAME", text(&price_move.name)),
        ("FROM", number(price_move.from)),
        ("TO", number(price_move.to)),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo '{\"feePercent\": 3.5, \"margins\": [{\"percent\": 10}]}' > rules.json
  crawlctl offers preview rules.json
  crawlctl offers set rules.json
  crawlctl offers override 117005038 --price 1290000")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the rules, as a file that `set` takes (the default)
    Rules,
    /// Count what the rules in a JSON file would do
    Preview { file: PathBuf },
    /// Replace the rules with those in a JSON file, and apply them to every product
    Set { file: PathBuf },
    /// Delete the rules, which ends every offer
    Delete,
    /// Hide a product, pin its price or rename it, whatever the rules say
    Override {
        item: ItemNo,
        #[command(flatten)]
        changes: OverrideArgs,
    },
}

#[derive(clap::Args)]
#[group(required = true)]
struct OverrideArgs {
    #[arg(long, value_name = "true|false")]
    hidden: Option<bool>,
    #[arg(long, value_name = "WON")]
    price: Option<u64>,
    /// Go back to the price that the rules give
    #[arg(long, conflicts_with = "price")]
    no_price: bool,
    #[arg(long)]
    name: Option<String>,
    /// Go back to the name that the rules give
    #[arg(long, conflicts_with = "name")]
    no_name: bool,
}

pub(crate) async fn run(args: Args, session: &Session) -> Result<()> {
    let Session { api, out } = session;
    match args.command.unwrap_or(Command::Rules) {
        Command::Rules => Output::json(&api.get::<OfferRules>(RULES).await?),
        Command::Preview { file } => preview(&rules_in(&file)?, session).await,
        Command::Set { file } => session.report_job(&api.put(RULES, &rules_in(&file)?).await?, "Offers changed"),
        Command::Delete => session.report_job(&api.delete(RULES).await?, "Offers ended"),
        Command::Override { item, changes: OverrideArgs { hidden, price, no_price, name, no_name } } => {
            let patch = OverridesPatch {
                hidden: hidden.map(Some),
                price: (no_price || price.is_some()).then_some(price),
                name: (no_name || name.is_some()).then_some(name),
            };
            out.record(&api.patch(&format!("/v1/products/{item}/offer"), &patch).await?, override_record)
        }
    }
}

/// They are sent as they are, so that the API names a bad field.
fn rules_in(file: &Path) -> Result<Value> {
    read_json(file).with_context(|| format!("cannot use {}", file.display()))
}

async fn preview(rules: &Value, Session { api, out }: &Session) -> Result<()> {
    let mut whole: OfferPreview = api.post(&format!("{RULES}/preview"), rules).await?;
    while let Some(cursor) = &whole.next_cursor {
        whole.append(api.post(&format!("{RULES}/preview?cursor={cursor}"), rules).await?);
    }
    out.record(&whole, preview_record)?;
    out.say("")?;
    if out.is_json() { Ok(()) } else { out.rows(&whole.largest_moves, move_row, "No price would move.") }
}
