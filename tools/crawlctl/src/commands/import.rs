//! `crawlctl sellers import`.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result};
use crawler_contract::{Handle, NewSeller, Schedule, SchedulePatch, Seller};
use crawler_domain::ScheduleStatus;
use serde::Serialize;

use super::Session;
use crate::{
    cell::{Cells, number, text, yes_no},
    client::Api,
    seller_list::{self, ListedSeller},
};

#[derive(clap::Args)]
#[command(
    after_help = "Columns: sellerId and name; optionally intervalDays, listing, mode, dailyRequests, sweepMinutes, schedule."
)]
pub(super) struct Args {
    file: PathBuf,
    /// Check the file and show what would be done, without doing it
    #[arg(long)]
    dry_run: bool,
    /// Apply the file to sellers that are registered already; a blank cell changes nothing
    #[arg(long)]
    update: bool,
}

/// What a file can say of a seller.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Values {
    seller_id: String,
    name: String,
    interval_days: i64,
    listing: String,
    mode: String,
    daily_requests: Option<u32>,
    sweep_minutes: i64,
    schedule: bool,
}

impl Values {
    fn of_new(ListedSeller { as_new: seller, schedule, .. }: &ListedSeller) -> Self {
        Self {
            seller_id: seller.id.to_string(),
            name: seller.name.to_string(),
            interval_days: seller.interval.days().into(),
            listing: seller.listing.to_string(),
            mode: seller.mode.to_string(),
            daily_requests: seller.daily_requests,
            sweep_minutes: seller.sweep.minutes().into(),
            schedule: *schedule == Some(true),
        }
    }

    fn of_registered(seller: &Seller) -> Self {
        Self {
            seller_id: seller.seller_id.clone(),
            name: seller.name.clone(),
            interval_days: seller.interval_days.into(),
            listing: seller.listing.to_string(),
            mode: seller.mode.to_string(),
            daily_requests: seller.daily_requests,
            sweep_minutes: seller.sweep_minutes.into(),
            schedule: seller.schedule.as_ref().is_some_and(|schedule| schedule.status == ScheduleStatus::Active),
        }
    }

    fn updated_by(self, listed: &ListedSeller) -> Self {
        let given = listed.given.clone();
        Self {
            seller_id: self.seller_id,
            name: given.name.unwrap_or(self.name),
            interval_days: given.interval_days.unwrap_or(self.interval_days),
            listing: given.listing.unwrap_or(self.listing),
            mode: given.mode.unwrap_or(self.mode),
            daily_requests: given.daily_requests.unwrap_or(self.daily_requests),
            sweep_minutes: given.sweep_minutes.unwrap_or(self.sweep_minutes),
            schedule: listed.schedule.unwrap_or(self.schedule),
        }
    }
}

#[derive(Serialize)]
struct Imported {
    #[serde(flatten)]
    seller: Values,
    result: &'static str,
}

fn imported_row(Imported { seller, result }: &Imported) -> Cells {
    vec![
        ("SELLER", text(&seller.seller_id)),
        ("NAME", text(&seller.name)),
        ("DAYS", number(seller.interval_days)),
        ("LISTING", text(&seller.listing)),
        ("MODE", text(&seller.mode)),
        ("SCHEDULE", yes_no(seller.schedule)),
        ("RESULT", text(result)),
    ]
}

/// A row that is as the file has it is left alone, so an import that was cut short can be run again.
pub(super) async fn import(args: Args, Session { api, out }: &Session) -> Result<()> {
    let list =
        seller_list::read(&args.file).with_context(|| format!("nothing was imported from {}", args.file.display()))?;
    let registered: Vec<Seller> = api.all("/v1/sellers").await?;
    let registered: BTreeMap<_, _> = registered.iter().map(|seller| (seller.seller_id.as_str(), seller)).collect();
    let mut rows = Vec::new();
    for listed in list {
        let id = &listed.as_new.id;
        let row = match registered.get(id.as_str()) {
            Some(seller) => revisit(api, &args, seller, &listed).await,
            None => add(api, &args, &listed).await,
        };
        rows.push(row.with_context(|| format!("the import stopped at {id}; run it again for the rest"))?);
    }
    out.rows(&rows, imported_row, "")
}

async fn add(api: &Api, args: &Args, listed: &ListedSeller) -> Result<Imported> {
    let seller = Values::of_new(listed);
    if args.dry_run {
        return Ok(Imported { seller, result: "would be added" });
    }
    let request = NewSeller {
        interval_days: Some(seller.interval_days),
        listing: Some(seller.listing.clone()),
        mode: Some(seller.mode.clone()),
        daily_requests: seller.daily_requests,
        sweep_minutes: listed.given.sweep_minutes,
        schedule: Some(seller.schedule),
        ..NewSeller::named(Handle::Text(seller.seller_id.clone()), &seller.name)
    };
    api.post::<Seller>("/v1/sellers", &request).await?;
    Ok(Imported { seller, result: "added" })
}

async fn revisit(api: &Api, args: &Args, registered: &Seller, listed: &ListedSeller) -> Result<Imported> {
    let stored = Values::of_registered(registered);
    if !args.update {
        return Ok(Imported { seller: stored, result: "registered already; not changed" });
    }
    let seller = stored.clone().updated_by(listed);
    if seller == stored || args.dry_run {
        return Ok(Imported { result: if seller == stored { "unchanged" } else { "would be updated" }, seller });
    }

    let path = format!("/v1/sellers/{}", seller.seller_id);
    api.patch::<Seller>(&path, &listed.given).await?;
    if seller.schedule != stored.schedule {
        let path = format!("{path}/schedule");
        let status = if seller.schedule { ScheduleStatus::Active } else { ScheduleStatus::Inactive };
        let _: Schedule = match registered.schedule {
            Some(_) => api.patch(&path, &SchedulePatch { status: status.to_string() }).await?,
            None => api.act(&path).await?,
        };
    }
    Ok(Imported { seller, result: "updated" })
}
