//! `crawlctl destinations`.

use anyhow::Result;
use crawler_contract::{
    Delivery, DeliveryQuery, Destination, DestinationFilter, DestinationPatch, FilterPreview, FilterPreviewRequest,
    NewDestination, SecretRotation,
};
use crawler_domain::{DeliveryStatus, DestinationKind, DestinationName, Language, SellerId, Topic};

use super::{Session, events};
use crate::cell::{Cells, grouped, id, number, optional, text, time};

fn destination_row(destination: &Destination) -> Cells {
    vec![
        ("NAME", id(&destination.name)),
        ("TYPE", text(destination.kind)),
        ("STATUS", text(status_text(destination))),
        ("WAITING", number(destination.lag.waiting as u64)),
        ("FAILED", number(destination.lag.failed as u64)),
        ("GETS", text(filter_text(&destination.filter))),
    ]
}

fn destination_record(destination: &Destination) -> Cells {
    let mut lines = vec![
        ("Name", id(&destination.name)),
        ("Type", text(destination.kind)),
        ("Address", optional(destination.url.as_ref().or(destination.bus.as_ref()))),
        ("Gets", text(filter_text(&destination.filter))),
        ("Status", text(status_text(destination))),
        ("Down since", time(destination.health.down_since)),
        ("Last error", optional(destination.health.last_error.as_ref())),
        ("Waiting", number(destination.lag.waiting as u64)),
        ("Waiting since", time(destination.lag.waiting_since)),
        ("Failed", number(destination.lag.failed as u64)),
    ];
    lines.extend(destination.language.map(|language| ("Language", text(language))));
    lines.extend(destination.health.waiting_until.map(|until| ("Nothing is sent until", time(until))));
    lines.extend(destination.previous_secret_until.map(|until| ("Old secret signs until", time(until))));
    lines
}

fn delivery_row(delivery: &Delivery) -> Cells {
    let attempts = delivery.attempts.iter().map(|attempt| {
        let answer = if attempt.delivered { "accepted" } else { "no answer" };
        let answer = attempt.status.map_or_else(|| answer.to_owned(), |status| status.to_string());
        format!("{answer} in {} ms", attempt.duration_ms)
    });
    vec![
        ("TIME", time(delivery.created_at)),
        ("ITEM", id(delivery.item_no)),
        ("VERSION", number(delivery.version)),
        ("DELIVERY", text(delivery.status)),
        ("ATTEMPTS", text(attempts.collect::<Vec<_>>().join(", "))),
        ("EVENT", id(&delivery.event_id)),
    ]
}

fn status_text(Destination { health, .. }: &Destination) -> String {
    health
        .waiting_until
        .map_or_else(|| health.status.to_string(), |_| format!("{}, but asked for a wait", health.status))
}

fn filter_text(filter: &DestinationFilter) -> String {
    let topics = filter.on.as_ref().map_or_else(|| "every product event".to_owned(), |topics| topics.join(", "));
    let drop = filter.min_drop_percent.map(|percent| format!(" (drops of {percent}% or more)"));
    let sellers = filter.sellers.as_ref().map(|sellers| format!(" of {}", sellers.join(", ")));
    [Some(topics), drop, sellers].into_iter().flatten().collect()
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  crawlctl destinations add shop https://shop.example/hooks/mustit --start catalogue
  crawlctl destinations add alerts \"$SLACK_URL\" --type slack --on soldOut,priceDrop,problem --min-drop-percent 20
  crawlctl destinations deliveries shop --status FAILED")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the destinations (the default)
    List,
    /// Add a destination; a webhook's secret is shown this once
    Add {
        name: DestinationName,
        #[arg(required_unless_present = "bus")]
        url: Option<String>,
        /// webhook, slack or bus [default: webhook, or bus with --bus]
        #[arg(long = "type", value_name = "TYPE")]
        kind: Option<DestinationKind>,
        /// An EventBridge bus's name, in place of the URL
        #[arg(long, conflicts_with = "url")]
        bus: Option<String>,
        #[command(flatten)]
        filter: FilterArgs,
        /// A chat's language: en or ko
        #[arg(long)]
        language: Option<Language>,
        /// With catalogue, it first gets each product as it stands
        #[arg(long, value_parser = ["now", "catalogue"], default_value = "now")]
        start: String,
    },
    /// Show a destination's health and lag
    Show { name: DestinationName },
    /// Change a destination's address, or the parts of its filter that are given
    Update {
        name: DestinationName,
        #[arg(long)]
        url: Option<String>,
        #[arg(long, conflicts_with = "url")]
        bus: Option<String>,
        #[command(flatten)]
        filter: FilterArgs,
        /// A chat's language: en or ko
        #[arg(long)]
        language: Option<Language>,
        /// Start from a filter that lets every product event through
        #[arg(long)]
        no_filter: bool,
    },
    /// Stop sending to a destination; its events wait
    Pause { name: DestinationName },
    /// Carry on after a pause or a 410
    Resume { name: DestinationName },
    /// Remove a destination; what waits for it is not sent
    Remove { name: DestinationName },
    /// Send one sample and show the answer
    Test { name: DestinationName },
    /// Send the events that match again; ids and versions stay
    Replay {
        name: DestinationName,
        #[command(flatten)]
        filter: events::Filter,
    },
    /// Give a webhook a new secret
    RotateSecret {
        name: DestinationName,
        /// How long the old secret signs too [default: 24]
        #[arg(long, value_name = "HOURS")]
        overlap_hours: Option<i64>,
    },
    /// List a destination's deliveries, with their attempts
    Deliveries {
        name: DestinationName,
        /// WAITING, SENDING, COMPLETED or FAILED
        #[arg(long)]
        status: Option<DeliveryStatus>,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
}

#[derive(clap::Args)]
struct FilterArgs {
    /// Only this seller's events; may be repeated
    #[arg(long = "seller", value_name = "SELLER", value_delimiter = ',')]
    sellers: Vec<SellerId>,
    /// Any of created, removed, price, priceDrop, stock, soldOut, restocked, content, offer, problem
    #[arg(long, value_name = "TOPICS", value_delimiter = ',')]
    on: Vec<Topic>,
    /// The smallest fall that counts as a priceDrop
    #[arg(long, value_name = "PERCENT")]
    min_drop_percent: Option<i64>,
}

impl FilterArgs {
    fn over(&self, base: DestinationFilter) -> DestinationFilter {
        let keeps_drops = self.on.is_empty() || self.on.contains(&Topic::PriceDrop);
        DestinationFilter {
            sellers: texts(&self.sellers).or(base.sellers),
            on: texts(&self.on).or(base.on),
            min_drop_percent: self.min_drop_percent.or(base.min_drop_percent.filter(|_| keeps_drops)),
        }
    }
}

fn texts(values: &[impl ToString]) -> Option<Vec<String>> {
    (!values.is_empty()).then(|| values.iter().map(ToString::to_string).collect())
}

pub(crate) async fn run(args: Args, session: &Session) -> Result<()> {
    let Session { api, out } = session;
    let path = |name: &DestinationName| format!("/v1/destinations/{name}");
    let patch = async |name, patch: DestinationPatch| show(&api.patch(&path(&name), &patch).await?, session);
    let pausing = |paused| DestinationPatch { paused: Some(paused), ..DestinationPatch::default() };
    match args.command.unwrap_or(Command::List) {
        Command::List => out.rows(&api.all("/v1/destinations").await?, destination_row, "No destinations yet."),
        Command::Add { name, url, kind, bus, filter, language, start } => {
            let kind = kind.or(bus.as_ref().map(|_| DestinationKind::Bus)).map(|kind| kind.to_string());
            let filter = Some(filter.over(DestinationFilter::default()));
            let language = language.map(|language| language.to_string());
            if start == "catalogue" {
                let preview: FilterPreview =
                    api.post("/v1/filters/preview", &FilterPreviewRequest { filter: filter.clone() }).await?;
                out.say(format!("Products that it gets first: {}", grouped(preview.count)))?;
            }
            let new = NewDestination { name: name.to_string(), kind, url, bus, filter, language, start: Some(start) };
            show(&api.post("/v1/destinations", &new).await?, session)
        }
        Command::Show { name } => show(&api.get(&path(&name)).await?, session),
        Command::Update { name, url, bus, filter, language, no_filter } => {
            let current = api.get::<Destination>(&path(&name)).await?.filter;
            let filter = filter.over(if no_filter { DestinationFilter::default() } else { current.clone() });
            let language = language.map(|language| language.to_string());
            patch(
                name,
                DestinationPatch { url, bus, filter: (filter != current).then_some(filter), language, paused: None },
            )
            .await
        }
        Command::Pause { name } => patch(name, pausing(true)).await,
        Command::Resume { name } => patch(name, pausing(false)).await,
        Command::Remove { name } => {
            out.done(&api.delete::<Destination>(&path(&name)).await?, format!("Removed {name}."))
        }
        Command::Test { name } => events::send_sample(&format!("{}/test", path(&name)), session).await,
        Command::Replay { name, filter } => filter.replay(&format!("{}/replay", path(&name)), session).await,
        Command::RotateSecret { name, overlap_hours } => show(
            &api.post(&format!("{}/rotate-secret", path(&name)), &SecretRotation { overlap_hours }).await?,
            session,
        ),
        Command::Deliveries { name, status, limit } => {
            let query = DeliveryQuery { status: status.map(|status| status.to_string()), ..DeliveryQuery::default() };
            let deliveries = api.list(&format!("{}/deliveries", path(&name)), &query, limit).await?;
            out.rows(&deliveries, delivery_row, "No such deliveries.")
        }
    }
}

/// The secret stands outside the table, which could wrap it.
fn show(destination: &Destination, Session { out, .. }: &Session) -> Result<()> {
    out.record(destination, destination_record)?;
    let Some(secret) = &destination.secret else { return Ok(()) };
    out.say(format!("Its secret, which is not shown again: {secret}"))
}
