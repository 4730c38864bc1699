//! How soon checks are answered beside a backlog, and how many orders each way of reading saves.

use std::time::Duration;

use anyhow::{Result, ensure};
use crawler_domain::{Availability, ItemNo, SellerId};
use crawler_engine::{CheckTerms, SellerChanges};
use crawler_simulator::Route;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    freshness::{adaptive, full},
    model::Model,
};
use crate::{Faults, World, in_virtual_time};

const BACKLOG_PRODUCTS: usize = 20_000;
const CHECKED_PRODUCTS: usize = 200;
const CHECKS_AN_HOUR: u32 = 60;
pub(super) const LATENCY: Duration = Duration::from_millis(300);
const TARGET: Duration = Duration::from_millis(1_500);

pub fn checkout(hours: u32, seed: u64) -> Result<Value> {
    ensure!((1..=168).contains(&hours), "--hours must be from 1 to 168");
    Ok(json!({"checks": in_virtual_time(seed, checks(hours))?, "ordersIn28Days": orders(seed)?}))
}

struct Answer {
    took: Duration,
    is_unknown: bool,
    is_right: bool,
}

/// A world with a crawled seller, whose items it returns, and a large one that has yet to be read.
pub(super) async fn beside_a_backlog() -> Result<(World, Vec<u64>, SellerId)> {
    let world = World::new(&[], Faults::default()).await?;
    world.set_latency(LATENCY);
    let items = world.market().catalogue.add("shop", CHECKED_PRODUCTS);
    world.crawl(&world.register("shop", &SellerChanges::default(), false).await?).await?;
    world.market().catalogue.add("large", BACKLOG_PRODUCTS);
    let large = world.register("large", &SellerChanges::default(), false).await?;
    world.market().log.clear();
    Ok((world, items, large))
}

/// In seconds. `times` are in order.
pub(super) fn percentile(times: &[Duration], percent: usize) -> f64 {
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64()
}

async fn checks(hours: u32) -> Result<Value> {
    let (world, items, large) = beside_a_backlog().await?;

    let day = Duration::from_hours(hours.into());
    let calls = (0..hours * CHECKS_AN_HOUR)
        .map(|_| check(&world, items[fastrand::usize(..items.len())], day.mul_f64(fastrand::f64())));
    let (mut answers, ()) =
        futures::try_join!(futures::future::try_join_all(calls), keep_backlog(&world, &large, hours))?;

    answers.sort_by_key(|answer| answer.took);
    let count = |holds: fn(&Answer) -> bool| answers.iter().filter(|answer| holds(answer)).count();
    let times: Vec<_> = answers.iter().map(|answer| answer.took).collect();
    let seconds_at = |percent| percentile(&times, percent);
    let log = &world.market().log;
    Ok(json!({
        "checks": answers.len(),
        "percentWithin1500Ms": (count(|answer| answer.took <= TARGET) as f64 * 1e4 / answers.len() as f64).round() / 100.0,
        "seconds": {"median": seconds_at(50), "p99": seconds_at(99), "max": seconds_at(100)},
        "unknown": count(|answer| answer.is_unknown),
        "wrong": count(|answer| !answer.is_unknown && !answer.is_right),
        "requests": log.len(),
        "tokens": log.iter().filter(|request| request.route == Route::Home).count(),
        "limitsExceeded": log.iter().filter(|request| request.broken_limit.is_some()).count(),
    }))
}

/// Starts the large seller's run again whenever it has ended.
pub(super) async fn keep_backlog(world: &World, seller: &SellerId, hours: u32) -> Result<()> {
    for _ in 0..hours * 60 {
        world.crawler.admin.runs.start(seller).await?;
        world.pass_minutes(1).await;
        world.receiver.take_attempts();
    }
    Ok(())
}

/// The product's stock moves just before, so a stored answer would be wrong.
async fn check(world: &World, item: u64, after: Duration) -> Result<Answer> {
    sleep(after).await;
    let stock = || world.market().catalogue.items.get(&item).map(|item| item.stock.values().sum::<u32>().into());
    world.market().catalogue.items.entry(item).and_modify(|item| item.stock.values_mut().for_each(|stock| *stock += 1));
    let (began, before) = (Instant::now(), stock());
    let answer = world.crawler.checker.check(ItemNo::new(item)?, CheckTerms::new(None, None)?).await?;
    Ok(Answer {
        took: began.elapsed(),
        is_unknown: answer.availability == Availability::Unknown,
        is_right: (before..=stock()).contains(&answer.total_stock),
    })
}

/// From the model of `freshness`, with demand as uneven as the stock's rates.
fn orders(seed: u64) -> Result<Value> {
    let weighted = Model { seed, demand_spread: 1.5, ..Model::default() };
    let unweighted = Model { no_weights: true, ..weighted };
    Ok(
        json!({"full": full(&unweighted)?.orders, "adaptive": adaptive(&unweighted)?.orders, "weights": adaptive(&weighted)?.orders}),
    )
}
