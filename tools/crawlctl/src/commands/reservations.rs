//! `crawlctl reservations` and `crawlctl purchases`.

use anyhow::{Result, bail};
use crawler_contract::{
    Basket, BasketLine, BasketStatus, Purchase, PurchaseRequest, Reservation, ReservationLine, ReservationQuery,
};
use crawler_domain::{ItemNo, ReservationId, ReservationStatus};

use super::Session;
use crate::cell::{Cells, id, number, optional, optional_number, text, time, yes_no};
use crate::exit::Failure;
use crate::output::Output;

fn reservation_row(reservation: &Reservation) -> Cells {
    vec![
        ("RESERVATION", id(&reservation.id)),
        ("STATUS", text(reservation.status)),
        ("LINES", number(reservation.lines.len() as u64)),
        ("CREATED", time(reservation.created_at)),
        ("LAPSES", time(reservation.expires_at)),
    ]
}

fn line_row(line: &ReservationLine) -> Cells {
    vec![
        ("ITEM", id(line.item_no)),
        ("OPTION", optional(line.option_no)),
        ("QUANTITY", number(line.quantity)),
        ("UNIT PRICE", optional_number(line.unit_price)),
        ("PURCHASED", yes_no(line.purchased)),
        ("REASON", optional(line.reason.as_ref())),
    ]
}

fn purchase_row(purchase: &Purchase) -> Cells {
    vec![
        ("SELLER", text(&purchase.seller_id)),
        ("RESERVATION", id(&purchase.reservation_id)),
        ("ITEM", id(purchase.item_no)),
        ("SIZE", optional(purchase.option.as_ref())),
        ("QUANTITY", number(purchase.quantity)),
        ("COST", number(purchase.cost)),
        ("PROFIT", optional_number(purchase.profit)),
        ("AT RISK", optional(purchase.risk)),
        ("LINK", id(purchase.url.as_deref().unwrap_or("-"))),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crawlctl reservations hold order-1042 117005038/468100231@1290000 117005099x2
  crawlctl reservations pay order-1042
  crawlctl reservations purchase order-1042 --item 117005038
  crawlctl reservations list --status PAID")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List reservations
    List {
        /// HELD, PAID, PURCHASED, EXPIRED or CANCELLED
        #[arg(long)]
        status: Option<ReservationStatus>,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Show one with its lines
    Show { id: ReservationId },
    /// Check a basket live and reserve it; exit with code 1 if it is refused, and 3 if that stays unknown
    Hold {
        id: ReservationId,
        /// ITEM[/OPTION][xQUANTITY][@UNIT_PRICE]
        #[arg(required = true, value_name = "LINE", value_parser = line)]
        lines: Vec<BasketLine>,
        /// Let it lapse after this long [default: 15]
        #[arg(long)]
        minutes: Option<u32>,
        /// Give up after this long [default: 10]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<f64>,
    },
    /// Record that the customer has paid
    Pay { id: ReservationId },
    /// Give its units back
    Cancel { id: ReservationId },
    /// Record that staff have bought it from the seller
    Purchase {
        id: ReservationId,
        /// Only this item's lines; may be repeated
        #[arg(long = "item", value_name = "ITEM")]
        items: Vec<ItemNo>,
    },
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    let reservation = match args.command {
        Command::List { status, limit } => {
            let query =
                ReservationQuery { status: status.map(|status| status.to_string()), ..ReservationQuery::default() };
            return out.rows(
                &api.list("/v1/reservations", &query, limit).await?,
                reservation_row,
                "No such reservations.",
            );
        }
        Command::Show { id } => api.get(&format!("/v1/reservations/{id}")).await?,
        Command::Hold { id, lines, minutes, timeout } => {
            let basket = Basket { lines, hold_minutes: minutes, timeout_seconds: timeout };
            api.put(&format!("/v1/reservations/{id}"), &basket).await?
        }
        Command::Pay { id } => api.act(&format!("/v1/reservations/{id}/pay")).await?,
        Command::Cancel { id } => api.act(&format!("/v1/reservations/{id}/cancel")).await?,
        Command::Purchase { id, items } => {
            let item_nos = (!items.is_empty()).then(|| items.into_iter().map(ItemNo::get).collect());
            api.post(&format!("/v1/reservations/{id}/purchase"), &PurchaseRequest { item_nos }).await?
        }
    };
    show(&reservation, *out)
}

pub(crate) async fn show_purchases(Session { api, out }: &Session) -> Result<()> {
    out.rows(&api.all("/v1/purchases").await?, purchase_row, "There is nothing to buy.")
}

fn show(reservation: &Reservation, out: Output) -> Result<()> {
    out.done(reservation, format!("{} is {}.", reservation.id, reservation.status))?;
    if !out.is_json() {
        out.rows(&reservation.lines, line_row, "")?;
    }
    match reservation.status {
        BasketStatus::Refused => bail!("the basket was refused, and nothing was reserved"),
        BasketStatus::Unknown => {
            Err(Failure::PersonNeeded("it could not be checked, so nothing was reserved".to_owned()).into())
        }
        _ => Ok(()),
    }
}

fn line(text: &str) -> Result<BasketLine, &'static str> {
    const FORM: &str = "expected ITEM[/OPTION][xQUANTITY][@UNIT_PRICE], such as 117005038/468100231x2@1290000";
    let mut rest = text;
    let mut number_after = |mark| match rest.rsplit_once(mark) {
        Some((before, number)) => {
            rest = before;
            number.parse::<u64>().map(Some).map_err(|_| FORM)
        }
        None => Ok(None),
    };
    let (unit_price, quantity, option_no) = (number_after('@')?, number_after('x')?, number_after('/')?);
    let quantity = quantity.unwrap_or(1).try_into().map_err(|_| FORM)?;
    Ok(BasketLine { item_no: rest.parse().map_err(|_| FORM)?, option_no, quantity, unit_price })
}
