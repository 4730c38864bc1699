//! `crawlctl agents`.

use anyhow::Result;
use crawler_contract::{Agent, AgentPatch, AgentStats};
use crawler_domain::{AgentId, AgentStatus};

use super::Session;
use crate::cell::{Cells, decimal, number, text, time};

fn agent_row(agent: &Agent) -> Cells {
    vec![
        ("AGENT", number(agent.user_agent_id)),
        ("STATUS", text(agent.status)),
        ("HEALTH", number(agent.health_score)),
        ("LAST HOUR", number(agent.requests_last_hour)),
        ("TODAY", number(agent.requests_per_day)),
        ("LAST USED", time(agent.last_used_at)),
        ("SUSPENDED UNTIL", time(agent.suspended_until)),
    ]
}

fn stats_record(stats: &AgentStats) -> Cells {
    vec![
        ("Agents", number(stats.total_agents)),
        ("Available", number(stats.available_agents)),
        ("Suspended", number(stats.suspended_agents)),
        ("Blocked", number(stats.blocked_agents)),
        ("Average health", decimal(stats.avg_health_score)),
        ("Lowest health", number(stats.min_health_score)),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl agents stats\n  crawlctl agents block 7")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the agents (the default)
    List,
    /// Show the pool's statistics
    Stats,
    /// Keep an agent out of use
    Block { agent: AgentId },
    /// Lift a block
    Unblock { agent: AgentId },
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    let set = async |agent: AgentId, status: AgentStatus| {
        out.record(
            &api.patch(&format!("/v1/agents/{agent}"), &AgentPatch { status: status.to_string() }).await?,
            agent_row,
        )
    };
    match args.command.unwrap_or(Command::List) {
        Command::List => out.rows(&api.all("/v1/agents").await?, agent_row, ""),
        Command::Stats => out.record(&api.get("/v1/agents/stats").await?, stats_record),
        Command::Block { agent } => set(agent, AgentStatus::Blocked).await,
        Command::Unblock { agent } => set(agent, AgentStatus::Active).await,
    }
}
