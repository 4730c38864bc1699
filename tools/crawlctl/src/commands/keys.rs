//! `crawlctl keys`.

use anyhow::Result;
use crawler_contract::{Identity, IssuedKey, Key, NewKey};
use crawler_domain::{KeyName, Role};

use super::Session;
use crate::cell::{Cells, text, time};

fn key_row(key: &Key) -> Cells {
    vec![("KEY", text(&key.name)), ("ROLE", text(key.role)), ("CREATED", time(key.created_at))]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlctl keys add checkout --role shop\n  crawlctl keys delete checkout")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the keys that have been made (the default)
    List,
    /// Make a key, and show it this once
    Add {
        name: KeyName,
        /// read looks; shop also checks, refreshes, sets demand and reserves; admin does all
        #[arg(long)]
        role: Role,
    },
    /// Delete a key, which stops working at once
    Delete { name: KeyName },
    /// Show the name and role of the key in CRAWLER_API_KEY
    Whoami,
}

pub(crate) async fn run(args: Args, Session { api, out }: &Session) -> Result<()> {
    match args.command.unwrap_or(Command::List) {
        Command::List => out.rows(&api.all("/v1/keys").await?, key_row, "There is only the key in the settings."),
        Command::Add { name, role } => {
            let issued: IssuedKey =
                api.post("/v1/keys", &NewKey { name: name.to_string(), role: role.to_string() }).await?;
            out.say(format!("Added {name}. Its key is shown only this once:"))?;
            out.done(&issued, &issued.key)
        }
        Command::Delete { name } => {
            out.done(&api.delete::<Key>(&format!("/v1/keys/{name}")).await?, format!("Deleted {name}."))
        }
        Command::Whoami => {
            let me: Identity = api.get("/v1/me").await?;
            out.done(
                &me,
                format!("{}, with the role {}.", me.name.as_deref().unwrap_or("The key in the settings"), me.role),
            )
        }
    }
}
