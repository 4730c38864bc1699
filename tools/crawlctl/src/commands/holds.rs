//! Lists and confirms what is held. A confirmation always says which list it is of.

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, Utc};
use crawler_contract::{ConfirmPrices, ConfirmRemovals, HeldList, HeldPrice, HeldRemoval};
use crawler_domain::{ItemNo, SellerId};
use serde::{Serialize, de::DeserializeOwned};

use super::Session;
use crate::cell::{Cells, number, optional, optional_number, text};

#[derive(clap::Args)]
pub(super) struct Args {
    seller: SellerId,
    /// Let them through to the shop
    #[arg(long)]
    confirm: bool,
    /// Do nothing unless exactly this many are held
    #[arg(long, requires = "confirm", value_name = "N")]
    expected: Option<u32>,
    /// Confirm only what the list showed that printed this time [default: what is held now]
    #[arg(long, requires = "confirm", value_name = "TIME")]
    as_of: Option<DateTime<Utc>>,
}

pub(super) async fn removals(session: &Session, args: Args) -> Result<()> {
    let list = List { session, args: &args, name: "removals" };
    if !args.confirm {
        return list.show(removal_row, "No removal is held.").await;
    }
    let body = ConfirmRemovals { expected: args.expected, as_of: Some(list.as_of().await?) };
    session.start_job(&format!("{}/confirm", list.path()), &body, "Products removed").await
}

pub(super) async fn prices(session: &Session, args: Args, items: Vec<ItemNo>) -> Result<()> {
    let list = List { session, args: &args, name: "held-prices" };
    if !args.confirm {
        return list.show(price_row, "No price is held.").await;
    }
    let item_nos = (!items.is_empty()).then(|| items.into_iter().map(ItemNo::get).collect());
    let body = ConfirmPrices { expected: args.expected, as_of: Some(list.as_of().await?), item_nos };
    session.start_job(&format!("{}/confirm", list.path()), &body, "Prices announced").await
}

struct List<'a> {
    session: &'a Session,
    args: &'a Args,
    /// Both the route's and the command's.
    name: &'static str,
}

impl List<'_> {
    fn path(&self) -> String {
        format!("/v1/sellers/{}/{}", self.args.seller, self.name)
    }

    async fn as_of(&self) -> Result<DateTime<Utc>> {
        if let Some(given) = self.args.as_of {
            return Ok(given);
        }
        let page: HeldList<serde_json::Value> = self.session.api.get(&format!("{}?limit=1", self.path())).await?;
        Ok(page.as_of)
    }

    async fn show<T: Serialize + DeserializeOwned>(&self, row: fn(&T) -> Cells, if_empty: &str) -> Result<()> {
        let Session { api, out } = self.session;
        let as_of = self.as_of().await?.to_rfc3339_opts(SecondsFormat::Millis, true);
        let held = api.all(&self.path()).await?;
        out.rows(&held, row, if_empty)?;
        if held.is_empty() {
            return Ok(());
        }
        out.say(format!(
            "To confirm these: crawlctl sellers {} {} --confirm --as-of {as_of}",
            self.name, self.args.seller
        ))
    }
}

fn price_row(held: &HeldPrice) -> Cells {
    vec![("ITEM", text(held.item_no)), ("NAME", text(&held.name)), ("FROM", number(held.from)), ("TO", number(held.to))]
}

fn removal_row(held: &HeldRemoval) -> Cells {
    vec![("ITEM", text(held.item_no)), ("NAME", optional(held.name.as_ref())), ("PRICE", optional_number(held.price))]
}
