use anyhow::{Result, bail};
use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use crawler_contract::{Change, Event, EventFilter, EventType, SampleOutcome, StoredEvent};
use crawler_domain::{DeliveryStatus, EventId, SellerId};
use serde_json::Value;

use super::Session;
use crate::{
    cell::{Cells, grouped, id, number, optional, text, time},
    output::shortened,
};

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
  crawlctl events replay --status FAILED")]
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
    #[arg(long, default_value_t = 50)]
    limit: usize,
}

#[derive(clap::Args)]
struct Filter {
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
    if args.command.is_some() && args.listing.filter.is_given() {
        bail!("put --status, --seller, --from and --to after the subcommand");
    }
    match args.command.unwrap_or(Command::List(args.listing)) {
        Command::List(Listing { filter, limit }) => {
            out.rows(&api.list("/v1/events", &filter.to_request(), limit).await?, event_row, "No such events.")
        }
        Command::Show { event } => out.record(&api.get(&format!("/v1/events/{event}")).await?, event_record),
        Command::Replay { event: Some(event), .. } => {
            out.done(&api.act::<StoredEvent>(&format!("/v1/events/{event}/replay")).await?, "It will be sent again.")
        }
        Command::Replay { filter, .. } => {
            session.start_job("/v1/events/replay", &filter.to_request(), "Events to be sent again").await
        }
    }
}

pub(crate) async fn test_webhook(Session { api, out }: &Session) -> Result<()> {
    let outcome: SampleOutcome = api.act("/v1/webhook/test").await?;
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
    let describe = |Change { field, from, to }: &Change| format!("{field} {} → {}", side(from), side(to));
    match event.kind {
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
