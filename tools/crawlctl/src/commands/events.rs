//! `crawlctl events`.

use anyhow::{Result, bail};
use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use crawler_contract::{Change, Event, EventFilter, EventQuery, EventType, SampleOutcome, StoredEvent, shortened};
use crawler_domain::{DeliveryStatus, EventId, EventReason, ProductEventType, SellerId};
use serde_json::Value;

use super::{Session, feed};
use crate::cell::{Cells, grouped, id, number, optional, text, time};

pub(crate) fn change_row(event: &Event) -> Cells {
    vec![
        ("ITEM", id(event.data.product.item_no)),
        ("NAME", text(&event.data.product.name)),
        ("CHANGE", text(what_changed(event))),
    ]
}

pub(super) fn event_row(stored: &StoredEvent) -> Cells {
    vec![
        ("TIME", time(stored.event.timestamp)),
        ("ITEM", id(stored.event.data.product.item_no)),
        ("VERSION", number(stored.event.data.version)),
        ("CHANGE", text(what_changed(&stored.event))),
        ("DELIVERY", text(stored.status)),
        ("EVENT", id(&stored.event.id)),
    ]
}

fn event_record(stored: &StoredEvent) -> Cells {
    vec![
        ("Event", id(&stored.event.id)),
        ("Time", time(stored.event.timestamp)),
        ("Item", id(stored.event.data.product.item_no)),
        ("Name", text(&stored.event.data.product.name)),
        ("Version", number(stored.event.data.version)),
        ("Change", text(what_changed(&stored.event))),
        ("Delivery", text(stored.status)),
        ("Failed attempts", number(stored.retry_count)),
        ("Last error", optional(stored.last_error.as_ref())),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crawlctl events --seller myshop --from 2026-01-05
  crawlctl events --status FAILED
  crawlctl events replay --status FAILED
  crawlctl events pull --cursor-file feed.cursor >> events.jsonl")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List events, newest first (the default)
    List(Listing),
    /// Show one event
    Show { event: EventId },
    /// Print the events since the last pull, oldest first, as JSON Lines
    Pull(feed::PullArgs),
    /// Send one event again, or all that match; ids and versions stay
    Replay {
        #[arg(conflicts_with = "Filter", required_unless_present = "Filter")]
        event: Option<EventId>,
        #[command(flatten)]
        filter: Filter,
    },
}

#[derive(clap::Args)]
struct Listing {
    #[command(flatten)]
    filter: Filter,
    /// PRODUCT_CREATED, PRODUCT_UPDATED or PRODUCT_REMOVED
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<ProductEventType>,
    /// Any of created, removed, price, priceDrop, stock, soldOut, restocked, content, offer
    #[arg(long, value_name = "TOPICS")]
    on: Option<String>,
    #[arg(long, default_value_t = 50)]
    limit: usize,
}

#[derive(clap::Args)]
pub(crate) struct Filter {
    /// WAITING, SENDING, COMPLETED or FAILED
    #[arg(long)]
    status: Option<DeliveryStatus>,
    #[arg(long)]
    seller: Option<SellerId>,
    /// An RFC 3339 time, or a date for its start in UTC
    #[arg(long, value_parser = instant)]
    from: Option<DateTime<Utc>>,
    #[arg(long, value_parser = instant)]
    to: Option<DateTime<Utc>>,
}

impl Filter {
    pub(super) async fn replay(&self, path: &str, session: &Session) -> Result<()> {
        session.start_job(path, &self.to_request(), "Events to be sent again").await
    }

    fn to_request(&self) -> EventFilter {
        EventFilter {
            status: self.status.map(|status| status.to_string()),
            seller_id: self.seller.as_ref().map(SellerId::to_string),
            from: self.from,
            to: self.to,
        }
    }

    fn is_given(&self) -> bool {
        self.status.is_some() || self.seller.is_some() || self.from.is_some() || self.to.is_some()
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum Webhook {
    /// Send one signed sample and show the answer
    Test,
}

pub(crate) async fn run(args: Args, session: &Session) -> Result<()> {
    let Session { api, out } = session;
    let Listing { filter, kind, on, .. } = &args.listing;
    if args.command.is_some() && (filter.is_given() || kind.is_some() || on.is_some()) {
        bail!("put --status, --seller, --from, --to, --type and --on after the subcommand");
    }
    match args.command.unwrap_or(Command::List(args.listing)) {
        Command::List(Listing { filter, kind, on, limit }) => {
            let EventFilter { status, seller_id, from, to } = filter.to_request();
            let kind = kind.map(|kind| kind.to_string());
            let query = EventQuery { status, seller_id, from, to, kind, on, limit: None, cursor: None };
            out.rows(&api.list("/v1/events", &query, limit).await?, event_row, "No such events.")
        }
        Command::Show { event } => out.record(&api.get(&format!("/v1/events/{event}")).await?, event_record),
        Command::Replay { event: Some(event), .. } => {
            out.done(&api.act::<StoredEvent>(&format!("/v1/events/{event}/replay")).await?, "It will be sent again.")
        }
        Command::Replay { filter, .. } => filter.replay("/v1/events/replay", session).await,
        Command::Pull(args) => feed::pull(args, api).await,
    }
}

pub(crate) async fn send_sample(path: &str, Session { api, out }: &Session) -> Result<()> {
    let outcome: SampleOutcome = api.act(path).await?;
    out.done(&outcome, format!("Answer: {}", outcome.answer))?;
    if !outcome.delivered {
        bail!("the sample was not delivered");
    }
    Ok(())
}

fn instant(text: &str) -> Result<DateTime<Utc>, &'static str> {
    let start_of_day = |_| text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN).and_utc());
    text.parse().or_else(start_of_day).map_err(|_| "expected a time such as 2026-01-05T03:00:00Z, or a date")
}

fn what_changed(event: &Event) -> String {
    let label = |name: Option<String>| shortened(name.as_deref().unwrap_or("one size"), 40);
    let describe = |change @ Change { field, from, to }: &Change| match change.of_option(&event.data.product) {
        Some((name, Some(_))) if field.starts_with("offer.") => {
            format!("{} offer.stock {} → {}", label(name), side(from), side(to))
        }
        Some((name, Some(field))) => format!("{} {field} {} → {}", label(name), side(from), side(to)),
        Some((name, None)) => format!("{} {}", label(name), if to.is_null() { "withdrawn" } else { "added" }),
        None => format!("{field} {} → {}", side(from), side(to)),
    };
    match event.kind {
        EventType::ProductCreated if event.data.reason == EventReason::Returned => match event.data.previous_price {
            Some(from) if from != event.data.product.price => {
                format!("returned; price {} → {}", grouped(from), grouped(event.data.product.price))
            }
            _ => "returned".to_owned(),
        },
        EventType::ProductCreated if event.data.reason == EventReason::Resync => "created, announced again".to_owned(),
        EventType::ProductRemoved if event.data.reason == EventReason::Resync => "removed, announced again".to_owned(),
        EventType::ProductRemoved if event.data.reason == EventReason::Retired => "removed with its seller".to_owned(),
        EventType::ProductCreated => "created".to_owned(),
        EventType::ProductRemoved => "removed".to_owned(),
        _ => event.data.changes.iter().map(describe).collect::<Vec<_>>().join("; "),
    }
}

/// A change's old or new value, which may be of any type.
fn side(value: &Value) -> String {
    let whole = match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        other => other.as_u64().map_or_else(|| other.to_string(), grouped),
    };
    shortened(&whole, 40)
}
