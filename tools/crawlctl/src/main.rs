//! The command line: a client of the admin API, and the whole system as one process.

mod backup;
mod cell;
mod client;
mod commands;

mod demo;
mod exit;
mod export;
mod http_server;
mod input_file;
mod metrics;

mod output;
mod probe;
mod progress;

mod serve;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use crawler_domain::SellerId;

use crate::commands::{offers, readers, reservations};
use crate::{
    client::Api,
    commands::{Session, agents, destinations, events, keys, products, runs, schedules, sellers, status},
    output::Output,
};

/// The SDK and the embedded database allocate so much that the system allocator took an eighth of a crawl.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "Examples:
  crawlctl demo                          See it work, with no set-up
  crawlctl probe myshop                  Check the marketplace before a first crawl
  crawlctl serve --data ./data           Run the whole system
  crawlctl sellers add myshop --schedule
  crawlctl status --check                For cron or a monitor

Commands that use the admin API read CRAWLER_API_URL (default http://127.0.0.1:8080) and CRAWLER_API_KEY.

Exit codes: 0 done; 1 refused or failed; 2 bad usage; 3 a person is needed; 4 the API cannot be used.";

/// Keeps a catalogue in step with MUSTIT sellers.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// Print JSON instead of tables
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Crawl a simulated marketplace, change it, and show the changes
    #[command(after_help = "Example:\n  crawlctl demo --keep")]
    Demo {
        /// Stay up afterwards, with the console
        #[arg(long)]
        keep: bool,
    },
    /// Run the whole system in one process
    #[command(
        after_help = "Example:\n  CRAWLER_MARKETPLACE_URL=https://m.web.mustit.co.kr crawlctl serve --data ./data"
    )]
    Serve {
        /// The folder that holds all state
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
        listen: String,
    },
    /// Try each marketplace route for a seller, and say what to set
    #[command(after_help = "Example:\n  CRAWLER_MARKETPLACE_URL=https://m.web.mustit.co.kr crawlctl probe myshop")]
    Probe { seller: SellerId },
    /// Unpack a backup into a new data folder
    #[command(after_help = "Example:\n  crawlctl restore crawler.tar --data ./restored")]
    Restore {
        file: PathBuf,
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
    },
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(crawlctl completions bash)")]
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Remote(Remote),
}

#[derive(Subcommand)]
enum Remote {
    /// Show problems, budget, backlog and deliveries
    Status(status::Args),
    /// List, add, change, import and retire sellers
    Sellers(sellers::Args),
    /// List, create, activate and deactivate schedules
    Schedules(schedules::Args),
    /// Read a seller now, in full or its listing alone
    Crawl(runs::CrawlArgs),
    /// Follow runs and their tasks
    Runs(runs::Args),
    /// Search, check, refresh and export products, and set their demand
    Products(products::Args),
    /// Preview and set the rules that make offers, and override one product's
    Offers(offers::Args),
    /// Reserve baskets, and record their payment, purchase or cancelling
    Reservations(reservations::Args),
    /// List what customers have paid for, and staff must buy
    #[command(after_help = "Example:\n  crawlctl purchases")]
    Purchases,
    /// See what changed, pull the feed, and send events again
    Events(events::Args),
    /// List and delete the feed's named readers
    Readers(readers::Args),
    /// Add, filter, test and pause the places that events go to
    Destinations(destinations::Args),
    /// Show the agent pool, and block agents
    Agents(agents::Args),
    /// Make and delete the API's keys
    Keys(keys::Args),
    /// Stop crawling and delivery; the backlog is kept
    Pause(status::Switches),
    /// Carry on after a pause
    Resume(status::Switches),
    /// Check the destination in the settings
    #[command(subcommand, after_help = "Example:\n  crawlctl webhook test")]
    Webhook(events::Webhook),
    /// Save a consistent copy of a running serve's data, keys included
    #[command(after_help = "Example:\n  crawlctl backup crawler.tar")]
    Backup { file: PathBuf },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Cli { json, command } = Cli::parse();
    exit::code(run(command, Output::new(json)).await)
}

async fn run(command: Command, out: Output) -> Result<()> {
    match command {
        Command::Demo { keep } => demo::run(keep, out).await,
        Command::Serve { data, listen } => serve::run(&data, &listen).await,
        Command::Probe { seller } => probe::run(&seller, out).await,
        Command::Restore { file, data } => backup::restore(&file, &data, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "crawlctl", &mut script);
            Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
        }
        Command::Remote(remote) => run_remote(remote, &Session { api: Api::from_environment()?, out }).await,
    }
}

async fn run_remote(command: Remote, session: &Session) -> Result<()> {
    match command {
        Remote::Status(args) => status::show(args, session).await,
        Remote::Sellers(args) => sellers::run(args, session).await,
        Remote::Schedules(args) => schedules::run(args, session).await,
        Remote::Crawl(args) => runs::crawl(args, session).await,
        Remote::Runs(args) => runs::run(args, session).await,
        Remote::Products(args) => products::run(args, session).await,
        Remote::Offers(args) => offers::run(args, session).await,
        Remote::Reservations(args) => reservations::run(args, session).await,
        Remote::Purchases => reservations::show_purchases(session).await,
        Remote::Readers(args) => readers::run(args, session).await,
        Remote::Events(args) => events::run(args, session).await,
        Remote::Destinations(args) => destinations::run(args, session).await,
        Remote::Agents(args) => agents::run(args, session).await,
        Remote::Keys(args) => keys::run(args, session).await,
        Remote::Pause(switches) => status::set_paused(switches, true, session).await,
        Remote::Resume(switches) => status::set_paused(switches, false, session).await,
        Remote::Webhook(events::Webhook::Test) => events::send_sample("/v1/webhook/test", session).await,
        Remote::Backup { file } => backup::save(&file, session).await,
    }
}
