//! `crawlctl status`, `pause` and `resume`.

use anyhow::Result;
use crawler_contract::{Selling, Status, StatusPatch};

use super::Session;
use crate::{
    cell::{Cells, grouped, text, timestamp},
    exit::Failure,
    output::Output,
    progress::waiting_text,
};

/// The API counts no further.
const MAX_COUNTED: usize = 1_000;

fn status_record(status: &Status) -> Cells {
    vec![
        ("Crawling", text(crawling(status))),
        ("Budget", text(budget(status))),
        ("Backlog", text(backlog(status))),
        ("Deliveries", text(deliveries(status))),
        ("Selling", text(selling(&status.selling))),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  crawlctl status --check || echo 'a person is needed'")]
pub(crate) struct Args {
    /// Exit with code 3 if a person is needed
    #[arg(long)]
    check: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl pause\n  crawlctl resume --delivery")]
pub(crate) struct Switches {
    /// Only requests to the marketplace
    #[arg(long)]
    crawl: bool,
    /// Only product events, to every destination; `destinations pause` stops one
    #[arg(long)]
    delivery: bool,
}

pub(crate) async fn show(Args { check }: Args, Session { api, out }: &Session) -> Result<()> {
    let status: Status = api.get("/v1/status").await?;
    let printed = print(&status, *out);
    match status.problems.first() {
        Some(first) if check => Err(Failure::PersonNeeded(format!("{}; next: {}", first.message, first.action)).into()),
        _ => printed,
    }
}

pub(crate) async fn set_paused(
    Switches { crawl, delivery }: Switches,
    paused: bool,
    Session { api, out }: &Session,
) -> Result<()> {
    let both = crawl == delivery;
    let change = StatusPatch {
        crawl_paused: (crawl || both).then_some(paused),
        delivery_paused: (delivery || both).then_some(paused),
    };
    out.record(&api.patch("/v1/status", &change).await?, status_record)
}

fn print(status: &Status, out: Output) -> Result<()> {
    for problem in &status.problems {
        out.say(format!("{}: {}", problem.kind, problem.message))?;
        out.say(format!("    {}", problem.advice))?;
        out.say(format!("    next: {}", problem.action))?;
    }
    out.say(if status.problems.is_empty() { "No problems." } else { "" })?;
    out.record(status, status_record)
}

fn crawling(status: &Status) -> String {
    match &status.pool_pause {
        _ if status.crawl_paused => "paused by an admin".to_owned(),
        None => "on".to_owned(),
        Some(pause) => format!("waiting until {}: {}", timestamp(pause.until), pause.cause),
    }
}

fn budget(Status { budget, .. }: &Status) -> String {
    let used = grouped(budget.used_last_hour);
    match budget.per_hour {
        0 => format!("{used} requests in the last hour; no agent is in service"),
        per_hour => format!("{used} of {} requests used in the last hour", grouped(per_hour)),
    }
}

fn backlog(Status { backlog, waiting, .. }: &Status) -> String {
    let end = backlog.expected_end.map(|end| format!(", ending about {}", timestamp(end))).unwrap_or_default();
    let waiting = waiting.as_ref().map(|waiting| format!(". {}", waiting_text(waiting))).unwrap_or_default();
    format!("{} tasks in {} runs{end}{waiting}", grouped(backlog.tasks), backlog.open_runs)
}

fn deliveries(status: &Status) -> String {
    let deliveries = &status.deliveries;
    let state = if status.delivery_paused {
        "paused by an admin"
    } else if !deliveries.has_destination {
        "no destination is set"
    } else if deliveries.down_since.is_some() {
        "the destination is down"
    } else {
        "on"
    };
    let counted = |count: usize| grouped(count as u64) + if count == MAX_COUNTED { "+" } else { "" };
    format!("{state}; {} waiting, {} failed", counted(deliveries.waiting), counted(deliveries.failed))
}

fn selling(selling: &Selling) -> String {
    let rules = match (selling.has_rules, selling.applying) {
        (_, true) => "offers are being brought up to date",
        (true, false) => "offer rules are set",
        (false, false) => "no offer rules",
    };
    format!("{rules}; {} to purchase", grouped(selling.to_purchase as u64))
}
