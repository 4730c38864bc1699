//! `crawlctl readers`.

use anyhow::Result;
use crawler_contract::FeedReader;
use crawler_domain::ReaderName;
use serde_json::json;

use super::Session;
use crate::cell::{Cells, text, time, yes_no};

fn reader_row(reader: &FeedReader) -> Cells {
    vec![
        ("READER", text(&reader.name)),
        ("LAST READ", time(reader.last_read_at)),
        ("UNREAD SINCE", time(reader.unread_since)),
        ("SILENT", yes_no(reader.silent)),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl readers\n  crawlctl readers delete old-shop")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List those that have read the feed under a name (the default)
    List,
    /// Stop watching one that is no longer used
    Delete { name: ReaderName },
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    match args.command.unwrap_or(Command::List) {
        Command::List => out.rows(&api.all("/v1/readers").await?, reader_row, "Nobody has read the feed under a name."),
        Command::Delete { name } => {
            api.delete_quietly(&format!("/v1/readers/{name}")).await?;
            out.done(&json!({"name": name}), format!("Deleted {name}."))
        }
    }
}
