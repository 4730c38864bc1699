//! `crawlctl products`.

use anyhow::Result;
use crawler_contract::{Check, CheckRequest, ProductOption, ProductQuery, StoredProduct};
use crawler_domain::{Availability, ItemNo, Language, SellerId};
use crawler_sheets::{ExportLayout, Rows};

use super::offers::offer_lines;
use super::{Session, demand, events::event_row, runs};
use crate::{
    cell::{Cells, id, number, optional, optional_number, text, time, yes_no},
    exit::Failure,
    export::{Format, export},
    output::Output,
};

fn product_row(stored: &StoredProduct) -> Cells {
    vec![
        ("ITEM", id(stored.product.item_no)),
        ("NAME", text(&stored.product.name)),
        ("BRAND", optional(stored.product.brand.as_ref())),
        ("PRICE", number(stored.product.price)),
        ("SOLD OUT", yes_no(stored.product.sold_out)),
        ("VERSION", number(stored.version)),
    ]
}

fn found_row(stored: &StoredProduct) -> Cells {
    let mut cells = product_row(stored);
    cells.insert(1, ("SELLER", text(&stored.product.seller_id)));
    cells
}

fn product_record(stored: &StoredProduct) -> Cells {
    let mut lines = vec![
        ("Item", id(stored.product.item_no)),
        ("Seller", text(&stored.product.seller_id)),
        ("Name", text(&stored.product.name)),
        ("Brand", optional(stored.product.brand.as_ref())),
        ("Brand code", optional(stored.product.brand_code)),
        ("Price in won", number(stored.product.price)),
        ("Price before coupons", optional_number(stored.product.selling_price)),
        ("Original price", optional_number(stored.product.original_price)),
        ("Sold out", yes_no(stored.product.sold_out)),
        ("Total stock", optional_number(stored.product.total_stock)),
        (
            "Listed",
            stored.product.unlisted_reason.map_or_else(|| yes_no(true), |reason| text(format!("no ({reason})"))),
        ),
        ("Removed", yes_no(stored.removed)),
        ("Held price", optional_number(stored.held_price)),
        ("Removal held", yes_no(stored.removal_held)),
        ("Reads failing", yes_no(stored.failing)),
        ("Demand", text(stored.demand)),
        ("Version", number(stored.version)),
        ("Price as of", time(stored.price_checked_at)),
        ("Stock as of", time(stored.stock_checked_at)),
        ("Address", optional(stored.product.url.as_ref())),
        ("Reserved units", number(stored.reserved)),
    ];
    lines.extend(offer_lines(stored.product.offer.as_ref()));
    lines
}

fn check_record(check: &Check) -> Cells {
    vec![
        ("Item", id(check.item_no)),
        ("Availability", text(check.availability)),
        ("Reason", optional(check.message.as_ref())),
        ("Price in won", number(check.price)),
        ("Price before coupons", optional_number(check.selling_price)),
        ("Price held", yes_no(check.price_held)),
        ("Total stock", optional_number(check.total_stock)),
        (
            "Offer price",
            optional_number(check.offer.as_ref().filter(|offer| offer.is_on_sale()).and_then(|offer| offer.price)),
        ),
        ("As of", time(check.checked_at)),
    ]
}

fn option_row(option: &ProductOption) -> Cells {
    vec![
        ("OPTION", text(option.option_no)),
        ("COLOUR", optional(option.color.as_ref())),
        ("SIZE", optional(option.size.as_ref())),
        ("STOCK", number(option.stock)),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crawlctl products list myshop
  crawlctl products search 막스마라 코트 --max-price 2000000
  crawlctl products refresh 117005038 --wait
  crawlctl products check 117005038
  crawlctl products demand views.csv
  crawlctl products export myshop --format xlsx > myshop.xlsx")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List a seller's products
    List {
        seller: SellerId,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Find products by words of their name or brand, an item number or an address
    Search {
        words: Vec<String>,
        #[arg(long)]
        seller: Option<SellerId>,
        #[command(flatten)]
        filters: Filters,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Show a product with its options
    Show { item: ItemNo },
    /// List a product's events, newest first
    History {
        item: ItemNo,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Read a product's detail and options next, ahead of the backlog
    Refresh {
        item: ItemNo,
        /// Wait until it has been read
        #[arg(long)]
        wait: bool,
    },
    /// Read a product's price and stock now; exit with code 3 if they stay unknown
    Check {
        item: ItemNo,
        /// Accept values that were confirmed this recently [default: 0]
        #[arg(long, value_name = "SECONDS")]
        max_age: Option<f64>,
        /// Give up after this long [default: 5]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<f64>,
    },
    /// Set the shop's weights from a spreadsheet: all of them, or none if a row is bad
    Demand(demand::Args),
    /// Write the products of one seller, or of all, to standard output
    Export {
        seller: Option<SellerId>,
        #[arg(long, value_enum, default_value = "csv")]
        format: Format,
        /// Only what a search for these words finds
        #[arg(long, value_name = "WORDS")]
        query: Option<String>,
        #[command(flatten)]
        filters: Filters,
        /// One row for each size
        #[arg(long)]
        by_size: bool,
        /// Of the columns' titles: en or ko
        #[arg(long, default_value_t)]
        language: Language,
    },
}

#[derive(clap::Args)]
struct Filters {
    /// Either of a brand's names, or its code
    #[arg(long)]
    brand: Option<String>,
    #[arg(long, value_name = "true|false")]
    sold_out: Option<bool>,
    #[arg(long, value_name = "WON")]
    min_price: Option<u64>,
    #[arg(long, value_name = "WON")]
    max_price: Option<u64>,
    /// Removed products instead
    #[arg(long)]
    removed: bool,
}

impl Filters {
    fn into_query(self, q: Option<String>, seller: Option<SellerId>) -> ProductQuery {
        let Self { brand, sold_out, min_price, max_price, removed } = self;
        let seller_id = seller.map(|seller| seller.to_string());
        ProductQuery {
            q,
            seller_id,
            brand,
            sold_out,
            min_price,
            max_price,
            removed: removed.then_some(true),
            ..ProductQuery::default()
        }
    }
}

pub(crate) async fn run(args: Args, session: &Session) -> Result<()> {
    let Session { api, out } = session;
    match args.command {
        Command::List { seller, limit } => out.rows(
            &api.list(&format!("/v1/sellers/{seller}/products"), &(), limit).await?,
            product_row,
            "No products yet.",
        ),
        Command::Show { item } => {
            let stored: StoredProduct = api.get(&format!("/v1/products/{item}")).await?;
            out.record(&stored, product_record)?;
            show_options(&stored.product.options, *out)
        }
        Command::Check { item, max_age, timeout } => {
            let request = CheckRequest { max_age_seconds: max_age, timeout_seconds: timeout };
            let check: Check = api.post(&format!("/v1/products/{item}/check"), &request).await?;
            out.record(&check, check_record)?;
            show_options(&check.options, *out)?;
            match check.availability {
                Availability::Unknown => Err(Failure::PersonNeeded(format!(
                    "these are stored values: {}",
                    check.message.unwrap_or_default()
                ))
                .into()),
                _ => Ok(()),
            }
        }
        Command::Demand(args) => demand::set(args, session).await,
        Command::History { item, limit } => {
            out.rows(&api.list(&format!("/v1/products/{item}/events"), &(), limit).await?, event_row, "No events yet.")
        }
        Command::Refresh { item, wait } => {
            runs::report(api.act(&format!("/v1/products/{item}/refresh")).await?, wait, session).await
        }
        Command::Search { words, seller, filters, limit } => {
            let query = filters.into_query(Some(words.join(" ")), seller);
            out.rows(&api.list("/v1/products", &query, limit).await?, found_row, "No such products.")
        }
        Command::Export { seller, format, query, filters, by_size, language } => {
            let rows = if by_size { Rows::BySize } else { Rows::ByProduct };
            export(api, &filters.into_query(query, seller), ExportLayout { format: format.into(), rows, language })
                .await
        }
    }
}

fn show_options(options: &[ProductOption], out: Output) -> Result<()> {
    out.say("")?;
    if out.is_json() { Ok(()) } else { out.rows(options, option_row, "It has no options.") }
}
