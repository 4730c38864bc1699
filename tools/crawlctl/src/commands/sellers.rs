//! `crawlctl sellers`.

use anyhow::Result;
use crawler_contract::{Handle, NewSeller, PriceGuard, Resync, Retirement, Seller, SellerPatch};
use crawler_domain::{CrawlMode, ItemNo, ListingKind, SellerId, SellerStatus};

use super::{Session, demand::weight_row, holds, import, runs::shown_status};
use crate::cell::{Cells, number, optional, optional_number, text, time};

fn seller_row(seller: &Seller) -> Cells {
    vec![
        ("SELLER", text(&seller.seller_id)),
        ("NAME", text(&seller.name)),
        ("STATUS", text(seller.status)),
        ("MODE", text(seller.mode)),
        ("PRODUCTS", number(seller.total_product_count)),
        ("SCHEDULE", optional(seller.schedule.as_ref().map(|schedule| schedule.status))),
        ("LATEST RUN", optional(seller.latest_run.as_ref().map(|run| shown_status(run.status, run.cancelled)))),
        ("PRICES AS OF", time(seller.freshness.prices_checked_at)),
    ]
}

fn seller_record(seller: &Seller) -> Cells {
    vec![
        ("Seller", text(&seller.seller_id)),
        ("Name", text(&seller.name)),
        ("Status", text(seller.status)),
        ("Listing", text(seller.listing)),
        ("Mode", text(seller.mode)),
        ("Interval in days", number(seller.interval_days)),
        ("Schedule", optional(seller.schedule.as_ref().map(|schedule| schedule.status))),
        ("Products", number(seller.total_product_count)),
        ("Products not yet read", number(seller.unread_product_count)),
        ("Price guard", optional(seller.price_guard.and_then(describe_guard))),
        ("Held prices", number(seller.held_prices)),
        ("Held removals", number(seller.held_removals)),
        ("Prices as of", time(seller.freshness.prices_checked_at)),
        ("Stock as of, on average", time(seller.freshness.mean_stock_checked_at)),
        ("Requests today", number(seller.requests.today)),
        ("Requests a day", number(seller.requests.daily_allowance)),
        ("Minutes between sweeps", optional_number(seller.requests.sweep_every_minutes)),
        ("Latest run", optional(seller.latest_run.as_ref().map(|run| &run.execution_id))),
    ]
}

fn describe_guard(guard: PriceGuard) -> Option<String> {
    Some(format!(
        "holds more than {} falls of over {}% in one listing",
        guard.allowed_per_listing?, guard.drop_percent?
    ))
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crawlctl sellers add myshop --name '마이샵' --mode adaptive --schedule
  crawlctl sellers update myshop --interval-days 3
  crawlctl sellers import sellers.csv
  crawlctl sellers removals myshop --confirm
  crawlctl sellers held-prices myshop --confirm --expected 12")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List every seller (the default)
    List,
    /// Show one seller, with the age of its data and its use of requests
    Show { seller: SellerId },
    /// Register a seller
    Add {
        seller: SellerId,
        #[command(flatten)]
        fields: Fields,
        /// Also create its schedule, which starts a first run
        #[arg(long)]
        schedule: bool,
    },
    /// Change a seller
    Update {
        seller: SellerId,
        #[command(flatten)]
        fields: Fields,
        /// Return to the default allowance
        #[arg(long, conflicts_with = "daily_requests")]
        default_daily_requests: bool,
        /// Hold no price, however far it falls
        #[arg(long, conflicts_with_all = ["price_drop_percent", "allowed_drops"])]
        no_price_guard: bool,
    },
    /// Let a seller be crawled again
    Activate { seller: SellerId },
    /// Stop crawling a seller, and cancel its open run
    Deactivate { seller: SellerId },
    /// Stop crawling a seller that has left, and remove all its products
    Retire {
        seller: SellerId,
        /// Do nothing unless it has exactly this many products
        #[arg(long, value_name = "N")]
        expected: Option<u32>,
    },
    /// Delete a seller that has no product on sale and no active schedule; its history stays
    Delete { seller: SellerId },
    /// Register the sellers in a spreadsheet: all of them, or none if a row is bad
    Import(import::Args),
    /// List the weights that the shop has given to a seller's products
    Demand { seller: SellerId },
    /// List the removals that are held for an admin, or confirm them
    Removals(holds::Args),
    /// List the steep prices that are held for an admin, or confirm them
    HeldPrices {
        #[command(flatten)]
        args: holds::Args,
        /// Confirm only this product; it may be given several times
        #[arg(long, requires = "confirm")]
        item: Vec<ItemNo>,
    },
    /// Announce every product again, for a new or damaged receiver
    Resync {
        seller: SellerId,
        /// Every new version is above this one
        #[arg(long)]
        min_version: Option<u64>,
    },
}

#[derive(clap::Args)]
struct Fields {
    /// A name for people [default: the seller's id]
    #[arg(long)]
    name: Option<String>,
    /// Days between scheduled runs, 1 to 30
    #[arg(long)]
    interval_days: Option<u32>,
    /// minishop or search
    #[arg(long)]
    listing: Option<ListingKind>,
    /// full or adaptive
    #[arg(long)]
    mode: Option<CrawlMode>,
    /// An adaptive seller's allowance [default: what full would spend]
    #[arg(long)]
    daily_requests: Option<u32>,
    /// Minutes between reads of an adaptive seller's listing, 5 to 1440 [default: 30]
    #[arg(long)]
    sweep_minutes: Option<u32>,
    /// A price that falls by more than this is steep [default: 50]
    #[arg(long, value_name = "PERCENT")]
    price_drop_percent: Option<u32>,
    /// More steep falls than this in one listing are all held [default: 5]
    #[arg(long, value_name = "N")]
    allowed_drops: Option<u32>,
}

impl Fields {
    fn into_patch(self) -> SellerPatch {
        let guard = PriceGuard {
            drop_percent: self.price_drop_percent.map(i64::from),
            allowed_per_listing: self.allowed_drops.map(i64::from),
        };
        SellerPatch {
            price_guard: guard.drop_percent.or(guard.allowed_per_listing).map(|_| Some(guard)),
            name: self.name,
            interval_days: self.interval_days.map(i64::from),
            listing: self.listing.map(|listing| listing.to_string()),
            mode: self.mode.map(|mode| mode.to_string()),
            daily_requests: self.daily_requests.map(Some),
            sweep_minutes: self.sweep_minutes.map(i64::from),
            ..SellerPatch::default()
        }
    }

    fn into_new_seller(self, seller: &SellerId, schedule: bool) -> NewSeller {
        let SellerPatch { name, interval_days, listing, mode, daily_requests, sweep_minutes, price_guard, .. } =
            self.into_patch();
        NewSeller {
            seller_id: Handle::Text(seller.to_string()),
            name: name.unwrap_or_else(|| seller.to_string()),
            interval_days,
            listing,
            mode,
            daily_requests: daily_requests.flatten(),
            sweep_minutes,
            price_guard,
            schedule: Some(schedule),
        }
    }
}

fn status_patch(status: SellerStatus) -> SellerPatch {
    SellerPatch { status: Some(status.to_string()), ..SellerPatch::default() }
}

pub(crate) async fn run(args: Args, session: &Session) -> Result<()> {
    let Session { api, out } = session;
    let change = async |seller: SellerId, body: SellerPatch| {
        out.record(&api.patch(&format!("/v1/sellers/{seller}"), &body).await?, seller_record)
    };
    match args.command.unwrap_or(Command::List) {
        Command::List => out.rows(
            &api.all("/v1/sellers").await?,
            seller_row,
            "No sellers yet. Add one with: crawlctl sellers add SELLER",
        ),
        Command::Show { seller } => out.record(&api.get(&format!("/v1/sellers/{seller}")).await?, seller_record),
        Command::Add { seller, fields, schedule } => {
            let added: Seller = api.post("/v1/sellers", &fields.into_new_seller(&seller, schedule)).await?;
            let next = if schedule { "Its first run has started; follow it with" } else { "Crawl it with" };
            out.done(&added, format!("Added {seller}. {next}: crawlctl crawl {seller} --wait"))
        }
        Command::Update { seller, fields, default_daily_requests, no_price_guard } => {
            let mut body = fields.into_patch();
            if default_daily_requests {
                body.daily_requests = Some(None);
            }
            if no_price_guard {
                body.price_guard = Some(None);
            }
            change(seller, body).await
        }
        Command::Activate { seller } => change(seller, status_patch(SellerStatus::Active)).await,
        Command::Deactivate { seller } => change(seller, status_patch(SellerStatus::Inactive)).await,
        Command::Retire { seller, expected } => {
            session
                .start_job(&format!("/v1/sellers/{seller}/retire"), &Retirement { expected }, "Products removed")
                .await
        }
        Command::Delete { seller } => {
            out.done(&api.delete::<Seller>(&format!("/v1/sellers/{seller}")).await?, format!("Deleted {seller}."))
        }
        Command::Import(args) => import::import(args, session).await,
        Command::Demand { seller } => {
            out.rows(&api.all(&format!("/v1/sellers/{seller}/demand")).await?, weight_row, "Every weight is 1.")
        }
        Command::Removals(args) => holds::removals(session, args).await,
        Command::HeldPrices { args, item } => holds::prices(session, args, item).await,
        Command::Resync { seller, min_version } => {
            session
                .start_job(&format!("/v1/sellers/{seller}/resync"), &Resync { min_version }, "Products announced")
                .await
        }
    }
}
