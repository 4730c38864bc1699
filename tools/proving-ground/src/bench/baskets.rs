//! How soon a basket is reserved beside a backlog, and how many units are sold twice with and without reservations.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crawler_contract::BasketStatus;
use crawler_domain::{Basket, ItemNo, OrderLine, ReservationId};
use crawler_engine::{CheckTerms, Checkout, SellerChanges};
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::checkout::{LATENCY, beside_a_backlog, keep_backlog, percentile};
use crate::{Faults, World, in_virtual_time};

const BASKETS_AN_HOUR: u32 = 20;
const PRODUCTS_IN_A_BASKET: usize = 3;
/// A second more than its six requests take at the pool's two a second.
const TARGET: Duration = Duration::from_secs(3 + 1);
const RACING_CLIENTS: usize = 200;
const RACED_UNITS: u32 = 5;
const INSTANCES: usize = 20;
const ORDERS_AN_HOUR: u32 = 60;
const ORDERED_PRODUCTS: usize = 200;

pub fn baskets(hours: u32, seed: u64) -> Result<Value> {
    ensure!((1..=168).contains(&hours), "--hours must be from 1 to 168");
    Ok(json!({
        "basketsOfThree": in_virtual_time(seed, timed_baskets(hours))?,
        "racingClients": in_virtual_time(seed, race())?,
        "ordersWithChecksAlone": in_virtual_time(seed, orders(hours, Gate::Check))?,
        "ordersWithReservations": in_virtual_time(seed, orders(hours, Gate::Reservation))?,
    }))
}

async fn timed_baskets(hours: u32) -> Result<Value> {
    let (world, items, large) = beside_a_backlog().await?;
    let reserve = async |number: u32| {
        sleep(Duration::from_hours(hours.into()).mul_f64(fastrand::f64())).await;
        let lines =
            fastrand::choose_multiple(&items, PRODUCTS_IN_A_BASKET).into_iter().map(|&item| a_size_of(&world, item));
        let (basket, id) = (Basket::new(lines.collect::<Result<_>>()?, None)?, id_of(number)?);
        let began = Instant::now();
        let status = world.crawler.checkout.reserve(&id, &basket, None).await?.status;
        anyhow::Ok((began.elapsed(), status))
    };
    let calls = try_join_all((0..hours * BASKETS_AN_HOUR).map(reserve));
    let (mut answers, ()) = futures::try_join!(calls, keep_backlog(&world, &large, hours))?;
    answers.sort_by_key(|&(took, _)| took);
    let times: Vec<_> = answers.iter().map(|&(took, _)| took).collect();
    let in_time = times.iter().filter(|&&took| took <= TARGET).count();
    Ok(json!({
        "baskets": times.len(),
        "percentWithin4Seconds": (in_time as f64 * 1e4 / times.len() as f64).round() / 100.0,
        "seconds": {"median": percentile(&times, 50), "p99": percentile(&times, 99), "max": percentile(&times, 100)},
        "unknown": answers.iter().filter(|(_, status)| *status == BasketStatus::Unknown).count(),
        "limitsExceeded": world.market().log.iter().filter(|request| request.broken_limit.is_some()).count(),
    }))
}

async fn crawled_world(products: usize) -> Result<(World, Vec<u64>)> {
    let world = World::new(&[], Faults::default()).await?;
    world.set_latency(LATENCY);
    let items = world.market().catalogue.add("shop", products);
    world.crawl(&world.register("shop", &SellerChanges::default(), false).await?).await?;
    Ok((world, items))
}

/// Every client wants one unit of the same size, at the same moment.
async fn race() -> Result<Value> {
    let (world, items) = crawled_world(1).await?;
    let line = a_size_of(&world, items[0])?;
    set_stock(&world, line, |_| RACED_UNITS);
    world.market().log.clear();
    let (basket, instances): (_, Vec<Checkout>) =
        (Basket::new(vec![line], None)?, (0..INSTANCES).map(|_| world.another_checkout()).collect());
    let reserve = async |client: usize| {
        anyhow::Ok(instances[client % INSTANCES].reserve(&id_of(client)?, &basket, None).await?.status)
    };
    let answers = try_join_all((0..RACING_CLIENTS).map(reserve)).await?;
    let count = |wanted| answers.iter().filter(|&&status| status == wanted).count();
    Ok(json!({
        "clients": RACING_CLIENTS,
        "units": RACED_UNITS,
        "held": count(BasketStatus::Held),
        "refused": count(BasketStatus::Refused),
        "requests": world.market().log.len(),
    }))
}

/// What the shop asks before it takes a payment.
#[derive(Clone, Copy)]
enum Gate {
    Check,
    Reservation,
}

enum OrderEnd {
    Refused,
    Filled,
    SoldTwice,
}

/// Only the shop's own staff lower the sellers' stock here, so each order that they cannot fill was sold twice.
async fn orders(hours: u32, gate: Gate) -> Result<Value> {
    const HOURS_TO_PURCHASE: u64 = 6;
    let (world, items) = crawled_world(ORDERED_PRODUCTS).await?;
    let order = async |number: u32| {
        sleep(Duration::from_hours(hours.into()).mul_f64(fastrand::f64())).await;
        // A few products take most of the orders.
        let line = a_size_of(&world, items[(fastrand::f64().powi(3) * items.len() as f64) as usize])?;
        let id = id_of(number)?;
        if !take_payment(&world, &id, line, gate).await? {
            return Ok(OrderEnd::Refused);
        }
        sleep(Duration::from_mins(fastrand::u64(30..HOURS_TO_PURCHASE * 60))).await;
        let had = set_stock(&world, line, |stock| stock.saturating_sub(1));
        if matches!(gate, Gate::Reservation) {
            world.crawler.checkout.purchase(&id, None).await?;
        }
        anyhow::Ok(if had > 0 { OrderEnd::Filled } else { OrderEnd::SoldTwice })
    };
    let relay = world.pass_minutes((hours + HOURS_TO_PURCHASE as u32) * 60);
    let (ends, ()) = futures::join!(try_join_all((0..hours * ORDERS_AN_HOUR).map(order)), relay);
    let ends = ends?;
    Ok(json!({
        "orders": ends.len(),
        "filled": ends.iter().filter(|end| matches!(end, OrderEnd::Filled)).count(),
        "soldTwice": ends.iter().filter(|end| matches!(end, OrderEnd::SoldTwice)).count(),
    }))
}

async fn take_payment(world: &World, id: &ReservationId, line: OrderLine, gate: Gate) -> Result<bool> {
    match gate {
        Gate::Check => {
            let check = world.crawler.checker.check(line.item_no, CheckTerms::new(None, None)?).await?;
            let has_stock =
                check.options.iter().any(|option| Some(option.option_no) == line.option_no && option.stock > 0);
            Ok(check.reason.is_none() && has_stock)
        }
        Gate::Reservation => {
            let checkout = &world.crawler.checkout;
            let is_held =
                checkout.reserve(id, &Basket::new(vec![line], None)?, None).await?.status == BasketStatus::Held;
            Ok(is_held && checkout.pay(id).await?.status == BasketStatus::Paid)
        }
    }
}

fn id_of(number: impl std::fmt::Display) -> Result<ReservationId> {
    Ok(format!("basket-{number}").parse()?)
}

/// One unit of a size that is chosen at random.
fn a_size_of(world: &World, item: u64) -> Result<OrderLine> {
    let option_no = fastrand::choice(world.market().catalogue.items[&item].stock.keys()).copied();
    Ok(OrderLine {
        item_no: ItemNo::new(item)?,
        option_no: Some(option_no.context("it has no sizes")?),
        quantity: 1,
        unit_price: None,
    })
}

/// Returns what it was.
fn set_stock(world: &World, line: OrderLine, change: impl Fn(u32) -> u32) -> u32 {
    let catalogue = &mut world.market().catalogue;
    let stock = catalogue.items.get_mut(&line.item_no.get()).and_then(|item| item.stock.get_mut(&line.option_no?));
    stock.map_or(0, |stock| std::mem::replace(stock, change(*stock)))
}
