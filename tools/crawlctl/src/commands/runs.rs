//! The commands that start, follow and list runs.

use anyhow::Result;
use crawler_contract::{Day, NewRun, Run, Seller, Task, TaskQuery};
use crawler_domain::{RunId, RunStatus, SellerId, TaskId, TaskStatus};

use super::Session;
use crate::{
    cell::{Cells, decimal, id, number, optional, text, time},
    exit::Failure,
    output::Output,
    progress::{follow, waiting_text},
};

/// The API calls what was cancelled `FAILED`, with a flag.
pub(super) fn shown_status(status: impl ToString, cancelled: bool) -> String {
    if cancelled { "CANCELLED".to_owned() } else { status.to_string() }
}

fn run_row(run: &Run) -> Cells {
    vec![
        ("RUN", id(&run.execution_id)),
        ("SELLER", text(&run.seller_id)),
        ("KIND", text(run.kind)),
        ("STATUS", text(shown_status(run.status, run.cancelled))),
        ("ENDED", number(run.completed_tasks)),
        ("OF", number(run.total_tasks_created)),
        ("FAILED", number(run.failed_tasks)),
        ("STARTED", time(run.started_at)),
    ]
}

fn run_record(run: &Run) -> Cells {
    vec![
        ("Run", text(&run.execution_id)),
        ("Seller", text(&run.seller_id)),
        ("Status", text(shown_status(run.status, run.cancelled))),
        ("Tasks", number(run.total_tasks_created)),
        ("Ended", number(run.completed_tasks)),
        ("Failed", number(run.failed_tasks)),
        ("Cancelled", number(run.cancelled_tasks)),
        ("Requests", number(run.requests)),
        ("Started", time(run.started_at)),
        ("Expected end", time(run.expected_end)),
        ("Waiting", optional(run.waiting.as_ref().map(waiting_text))),
        ("Finished", time(run.completed_at)),
        ("Error", optional(run.error_message.as_ref())),
        ("Warnings", number(run.warning_count)),
    ]
}

fn task_row(task: &Task) -> Cells {
    vec![
        ("TASK", id(&task.task_id)),
        ("STATUS", text(shown_status(task.status, task.cancelled))),
        ("RETRIES", number(task.retry_count)),
        ("ERROR", optional(task.last_error.as_ref())),
    ]
}

fn day_row(day: &Day) -> Cells {
    vec![
        ("DAY", text(day.date)),
        ("SELLER", text(&day.seller_id)),
        ("RUNS", number(day.runs)),
        ("TASKS", number(day.total_tasks_created)),
        ("SUCCESS %", decimal(day.success_rate)),
        ("REQUESTS", number(day.requests)),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  crawlctl crawl myshop --wait")]
pub(crate) struct CrawlArgs {
    seller: SellerId,
    /// Read only the listing, for prices and presence
    #[arg(long)]
    listing: bool,
    /// Show progress until the run ends; exit with code 3 if it fails
    #[arg(long)]
    wait: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl runs list myshop\n  crawlctl runs tasks RUN --status FAILED")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List a seller's runs, or every seller's latest (the default)
    List {
        seller: Option<SellerId>,
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Show a run, with its warnings
    Show { run: RunId },
    /// End an open run; its unfinished tasks send no request
    Cancel { run: RunId },
    /// List a run's tasks
    Tasks {
        run: RunId,
        /// WAITING, PUBLISHED, IN_PROGRESS, COMPLETED, RETRY or FAILED
        #[arg(long)]
        status: Option<TaskStatus>,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Retry a failed task of an open run
    Retry { task: TaskId },
    /// Show tasks and requests by day and seller
    Daily,
}

pub(crate) async fn crawl(CrawlArgs { seller, listing, wait }: CrawlArgs, session: &Session) -> Result<()> {
    let request = NewRun { kind: listing.then(|| "listing".to_owned()) };
    report(session.api.post(&format!("/v1/sellers/{seller}/runs"), &request).await?, wait, session).await
}

/// Shows a run that has just been asked for: at once, or when it has ended.
pub(super) async fn report(run: Run, wait: bool, Session { api, out }: &Session) -> Result<()> {
    let id = &run.execution_id;
    if !wait {
        if let Some(waiting) = &run.waiting {
            out.say(waiting_text(waiting))?;
        }
        return out.done(&run, format!("The run is {}. See it with: crawlctl runs show {id}", run.status));
    }
    let run = follow(api, run).await?;
    show(&run, *out)?;
    if run.status == RunStatus::Failed {
        return Err(Failure::PersonNeeded(format!("the run failed: {}", run.error_message.unwrap_or_default())).into());
    }
    Ok(())
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    match args.command.unwrap_or(Command::List { seller: None, limit: usize::MAX }) {
        Command::List { seller: Some(seller), limit } => {
            out.rows(&api.list(&format!("/v1/sellers/{seller}/runs"), &(), limit).await?, run_row, "No runs yet.")
        }
        Command::List { seller: None, limit } => {
            let latest = api.all::<Seller>("/v1/sellers").await?.into_iter().filter_map(|seller| seller.latest_run);
            out.rows(&latest.take(limit).collect::<Vec<_>>(), run_row, "No runs yet.")
        }
        Command::Show { run } => show(&api.get(&format!("/v1/runs/{run}")).await?, *out),
        Command::Cancel { run } => out.done(&api.act::<Run>(&format!("/v1/runs/{run}/cancel")).await?, "Cancelled."),
        Command::Tasks { run, status, limit } => {
            let filter = TaskQuery { status: status.map(|status| status.to_string()), ..TaskQuery::default() };
            out.rows(&api.list(&format!("/v1/runs/{run}/tasks"), &filter, limit).await?, task_row, "No such tasks.")
        }
        Command::Retry { task } => {
            out.done(&api.act::<Task>(&format!("/v1/tasks/{task}/retry")).await?, "It will be tried again.")
        }
        Command::Daily => {
            out.rows(&api.all("/v1/stats/daily").await?, day_row, "No run has ended in the last 30 days.")
        }
    }
}

fn show(run: &Run, out: Output) -> Result<()> {
    out.record(run, run_record)?;
    run.warnings.iter().try_for_each(|warning| out.say(format!("   {warning}")))
}
