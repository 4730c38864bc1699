//! `crawlctl schedules`.

use anyhow::Result;
use crawler_contract::{Schedule, SchedulePatch, Seller};
use crawler_domain::{ScheduleStatus, SellerId};

use super::Session;
use crate::cell::{Cells, optional, text};

fn schedule_row(schedule: &Schedule) -> Cells {
    vec![
        ("SELLER", text(&schedule.seller_id)),
        ("STATUS", text(schedule.status)),
        ("EXPRESSION", text(&schedule.schedule_expression)),
        ("RULE", text(&schedule.rule_name)),
        ("ERROR", optional(schedule.error_message.as_ref())),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl schedules create myshop\n  crawlctl schedules deactivate myshop")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List every schedule (the default)
    List,
    /// Show a seller's schedule
    Show { seller: SellerId },
    /// Crawl a seller at its interval, starting now
    Create { seller: SellerId },
    /// Start an inactive or failed schedule again, with a run
    Activate { seller: SellerId },
    /// Stop a schedule
    Deactivate { seller: SellerId },
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    let path = |seller| format!("/v1/sellers/{seller}/schedule");
    let patch = |status: ScheduleStatus| SchedulePatch { status: status.to_string() };
    let schedule = match args.command.unwrap_or(Command::List) {
        Command::List => {
            let sellers: Vec<Seller> = api.all("/v1/sellers").await?;
            let schedules: Vec<_> = sellers.into_iter().filter_map(|seller| seller.schedule).collect();
            return out.rows(
                &schedules,
                schedule_row,
                "No schedules yet. Create one with: crawlctl schedules create SELLER",
            );
        }
        Command::Show { seller } => api.get(&path(seller)).await?,
        Command::Create { seller } => api.act(&path(seller)).await?,
        Command::Activate { seller } => api.patch(&path(seller), &patch(ScheduleStatus::Active)).await?,
        Command::Deactivate { seller } => api.patch(&path(seller), &patch(ScheduleStatus::Inactive)).await?,
    };
    out.record(&schedule, schedule_row)
}
