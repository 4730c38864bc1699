//! What a request and a sweep cost in writes, and how much of the budget a backlog gets.

use anyhow::{Result, bail, ensure};
use chrono::TimeDelta;
use crawler_domain::{CrawlMode, Margin, OfferRules, Time, ValidRules};
use crawler_engine::{Firing, SellerChanges};
use serde_json::{Value, json};

use crate::{Faults, World, in_virtual_time};

const HOURLY_BUDGET: f64 = 4_000.0;

pub fn units() -> Result<Value> {
    let [request, sweep, growth] = in_virtual_time(1, write_units(None))?;
    let margins = vec![Margin { percent: Some(10.0), ..Margin::default() }];
    let rules = OfferRules { margins, ..OfferRules::default() }.try_into()?;
    let [request_with_rules, ..] = in_virtual_time(1, write_units(Some(rules)))?;
    let rounded = |number: f64| (number * 100.0).round() / 100.0;
    Ok(json!({
        "writeUnitsForARequestThatFindsNoChange": rounded(request),
        "writeUnitsForTheSameWithOfferRules": rounded(request_with_rules),
        "writeUnitsForASweepOf500UnchangedEntries": rounded(sweep),
        "tableGrowthInBytesAProductForAnUnchangedCrawl": growth.round(),
        "percentOfHourlyBudgetUsedByABacklog": rounded(in_virtual_time(1, budget_share())? * 100.0),
    }))
}

/// Each figure is a whole run's writes, less those that the relay makes in as many idle minutes.
async fn write_units(rules: Option<ValidRules>) -> Result<[f64; 3]> {
    let world = World::new(&[], Faults::default()).await?;
    world.market().catalogue.add("shop", 500);
    if let Some(rules) = rules {
        world.crawler.admin.offers.set_rules(rules).await?;
    }
    world.take_units();
    let seller = world.register("shop", &SellerChanges::default(), false).await?;
    world.crawl(&seller).await?;
    world.pass_minutes(180).await;
    world.take_units();
    world.pass_minutes(10).await;
    let idle_minute = world.take_units().write / 10.0;
    let since =
        |start: Time| world.take_units().write - idle_minute * (world.crawler.now() - start).num_minutes() as f64;

    let bytes = world.table.ledger.lock().bytes();
    let start = world.crawler.now();
    let requests = world.crawl(&seller).await?.tally.requests;
    let for_a_request = since(start) / requests as f64;
    let growth = (world.table.ledger.lock().bytes() as f64 - bytes as f64) / 500.0;

    // With a small allowance, a sweep that follows another at once has no credit for any read.
    let sparing =
        SellerChanges { mode: Some(CrawlMode::Adaptive), daily_requests: Some(Some(400)), ..SellerChanges::default() };
    world.crawler.admin.sellers.update(&seller, &sparing).await?;
    world.crawler.admin.sellers.create_schedule(&seller).await?;
    world.pass_minutes(11).await;
    world.crawler.relay.scheduler.starter.fire(&seller, world.crawler.now()).await?;
    world.come_to_rest().await?;
    world.take_units();
    let start = world.crawler.now();
    let Firing::Started(sweep) = world.crawler.relay.scheduler.starter.fire(&seller, start).await? else {
        bail!("no sweep started")
    };
    ensure!(world.finish(sweep).await?.tally.total == 1, "the sweep planned reads");
    Ok([for_a_request, since(start), growth])
}

/// Over the second and third hours of a backlog, when every request has to wait for an earlier one to leave the window.
async fn budget_share() -> Result<f64> {
    let world = World::new(&[], Faults::default()).await?;
    world.market().catalogue.add("shop", 6_500);
    world.register("shop", &SellerChanges::default(), true).await?;
    let from = world.crawler.now() + TimeDelta::hours(1);
    world.pass_minutes(180).await;
    ensure!(world.crawler.queries.status.get().await?.backlog.tasks > 0, "the backlog ran out");
    let requests = world.market().log.iter().filter(|request| request.at >= from).count();
    Ok(requests as f64 / 2.0 / HOURLY_BUDGET)
}
