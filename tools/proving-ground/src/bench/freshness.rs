//! Drives the product's own planner and allowance against the model, one seller at a time.

use std::fmt;

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use crawler_domain::{
    Absence, Allowance, CatalogueEntry, CatalogueEntryState, Credit, Demand, Interval, ItemNo, ListingContext,
    PlannedRead, Presence, Prompt, StockRead, SweepInterval, TaskType, Time, Workload, plan_adaptive, plan_full,
};
use serde::Serialize;

use super::{
    delays::{Delays, Figures, Kind},
    model::{Life, Model},
    orders::Orders,
};

/// What the reserve leaves.
const POOL_REQUESTS_A_DAY: f64 = 86_400.0;
/// A token lasts two hours. Adaptive mode pays for its agents' tokens out of its allowance.
const TOKENS_A_DAY_AN_AGENT: f64 = 12.0;
const ROUTINE_REQUESTS_A_DAY_AN_AGENT: f64 = 72.0 * 24.0;
/// Beyond those that the day's requests fill, for peaks and for agents that must wait their second.
const SPARE_AGENTS: f64 = 4.0;
/// Reads start on the relay's next tick.
const TICK: f64 = 1.0 / 1440.0;

#[derive(Serialize)]
pub struct Comparison {
    pub(super) full: Figures,
    pub(super) adaptive: Figures,
}

impl Comparison {
    pub fn of(model: &Model) -> Result<Self> {
        model.validate()?;
        Ok(Self { adaptive: adaptive(model)?.figures(), full: full(model)?.figures() })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (full, adaptive) = (&self.full, &self.adaptive);
        writeln!(f, "{:<24}{:>10}{:>10}", "", "full", "adaptive")?;
        writeln!(f, "{:<24}{:>10}{:>10}", "requests a day", full.requests_per_day, adaptive.requests_per_day)?;
        for (name, full, adaptive) in [
            ("price", full.price_delay_hours, adaptive.price_delay_hours),
            ("new product", full.new_delay_hours, adaptive.new_delay_hours),
            ("removal", full.removal_delay_hours, adaptive.removal_delay_hours),
            ("stock", full.stock_delay_hours, adaptive.stock_delay_hours),
            ("stock by demand", full.weighted_stock_delay_hours, adaptive.weighted_stock_delay_hours),
            ("long tail stock", full.long_tail_stock_delay_hours, adaptive.long_tail_stock_delay_hours),
            ("description", full.detail_delay_hours, adaptive.detail_delay_hours),
        ] {
            writeln!(f, "{:<24}{full:>10.2}{adaptive:>10.2}", format!("{name}, hours"))?;
        }
        Ok(())
    }
}

pub(super) fn full(model: &Model) -> Result<Delays> {
    let daily_cost = f64::from(workload(model, model.products as usize)?.full_read());
    let interval = model.requests.map_or(1.0, |requests| (daily_cost / f64::from(requests)).round().max(1.0));
    let mut delays = Delays::over(model.days);
    for (place, share) in model.shares().into_iter().enumerate() {
        let mut shop = Shop::open(model, place, share, &mut delays)?;
        for day in (1..).map(|run| f64::from(run) * interval).take_while(|&day| day < model.days.into()) {
            shop.sweep(day)?;
            shop.read(plan_full(&shop.catalogue), day);
        }
    }
    Ok(delays)
}

pub(super) fn adaptive(model: &Model) -> Result<Delays> {
    let mut delays = Delays::over(model.days);
    for (place, share) in model.shares().into_iter().enumerate() {
        let chosen = model.requests.map(|requests| (f64::from(requests) * share) as u32);
        let mut shop = Shop::open(model, place, share, &mut delays)?;
        let smallest = Allowance::new(workload(model, shop.catalogue.len())?, chosen).outgrown();
        ensure!(smallest.is_none(), "--requests is too small for adaptive mode, which would refuse it");
        let (mut day, mut credit) = (shop.free_at, Credit::empty(time(shop.free_at)));
        while day < model.days.into() {
            let allowance = Allowance::new(workload(model, shop.catalogue.len())?, chosen);
            let period = allowance.sweep_every().as_seconds_f64() / 86_400.0;
            let agents = f64::from(allowance.daily_requests()) / ROUTINE_REQUESTS_A_DAY_AN_AGENT + SPARE_AGENTS * share;
            let tokens = agents * TOKENS_A_DAY_AN_AGENT * period;
            shop.delays.spend(tokens, day);
            credit = credit.accrued(allowance, time(day)).less(shop.sweep(day)?);
            credit.requests -= tokens;
            credit = credit
                .less(shop.read(plan_adaptive(&shop.catalogue, allowance, credit.whole_requests(), time(day)), day));
            day = shop.free_at.max(day + period);
        }
    }
    Ok(delays)
}

/// One seller: the truth, and the catalogue that the crawler has of it. An item's number is its place in `lives`, plus 1.
struct Shop<'a> {
    model: &'a Model,
    lives: Vec<Life>,
    orders: Vec<Orders>,
    /// The waves of prices that are still to come, last first.
    waves: Vec<f64>,
    listed_so_far: usize,
    catalogue: Vec<CatalogueEntry>,
    /// Days for one request, when all sellers share the pool's hourly budget.
    pace: f64,
    free_at: f64,
    delays: &'a mut Delays,
}

impl<'a> Shop<'a> {
    /// Both modes begin with a full read.
    fn open(model: &'a Model, place: usize, share: f64, delays: &'a mut Delays) -> Result<Self> {
        let lives = model.lives(place, (f64::from(model.products) * share).round() as u32);
        let pace = 1.0 / (POOL_REQUESTS_A_DAY * share);
        let orders = lives.iter().map(Orders::of).collect();
        let waves = model.waves().into_iter().rev().collect();
        let mut shop =
            Self { model, lives, orders, waves, listed_so_far: 0, catalogue: Vec::new(), pace, free_at: 0.0, delays };
        shop.sweep(0.0)?;
        shop.read(plan_full(&shop.catalogue), 0.0);
        Ok(shop)
    }

    /// Reads the listing, and returns how many requests that took.
    fn sweep(&mut self, day: f64) -> Result<u32> {
        while let Some(life) = self.lives.get(self.listed_so_far).filter(|life| life.arrives <= day) {
            self.listed_so_far += 1;
            if day < life.leaves {
                let entry = CatalogueEntry::discovered(ItemNo::new(self.listed_so_far as u64)?);
                let demand = if self.model.no_weights { Demand::DEFAULT } else { Demand::new(life.demand)? };
                self.catalogue.push(CatalogueEntryState { demand, ..CatalogueEntryState::clone(&entry) }.into());
            }
        }
        let waves: Vec<_> = std::iter::from_fn(|| self.waves.pop_if(|wave| *wave <= day)).collect();
        let mut listed = 0;
        for entry in &mut self.catalogue {
            let life = &mut self.lives[entry.item_no.get() as usize - 1];
            if life.leaves <= day {
                entry.note_absence(Absence::Suspected, &ListingContext::unguarded(time(day)));
                continue;
            }
            listed += 1;
            let arrives = life.arrives;
            for changed in life.price.take_until(day).chain(waves.iter().copied().filter(|&wave| arrives < wave)) {
                self.delays.notice(Kind::Price, changed, day);
                entry.want_both(Prompt::Price);
            }
        }
        let pages = workload(self.model, listed)?.pages;
        self.delays.spend(pages.into(), day);
        Ok(pages)
    }

    /// Makes the reads in the order that the relay would release them, and returns how many requests that took.
    fn read(&mut self, mut reads: Vec<PlannedRead>, from: f64) -> u32 {
        reads.sort_by_key(|read| read.priority);
        let mut requests = 0;
        self.free_at = from + TICK;
        for read in reads {
            let Ok(place) = self.catalogue.binary_search_by_key(&read.item, |entry| entry.item_no) else { continue };
            if self.catalogue[place].is_followed() {
                requests += 1;
                self.free_at += self.pace;
                self.read_one(place, read.kind, self.free_at);
            }
        }
        self.catalogue.retain(CatalogueEntry::is_followed);
        self.delays.spend(requests.into(), from);
        requests
    }

    fn read_one(&mut self, place: usize, part: TaskType, day: f64) {
        let entry = &mut self.catalogue[place];
        let life = &mut self.lives[entry.item_no.get() as usize - 1];
        let orders = &mut self.orders[entry.item_no.get() as usize - 1];
        if part == TaskType::ProductDetail && entry.presence.is_absent() {
            let moves: Vec<_> = life.stock.take_until(life.leaves).collect();
            orders.until_read(day, &moves, life.leaves, |time, order| self.delays.count_order(time, order));
            *entry = CatalogueEntryState {
                presence: Presence::Removed { since: None, unlisted: None },
                ..CatalogueEntryState::clone(entry)
            }
            .into();
            return self.delays.notice(Kind::Removal, life.leaves, day);
        }
        let is_stock = part == TaskType::ProductOption;
        let changes: Vec<_> = if is_stock { &mut life.stock } else { &mut life.description }.take_until(day).collect();
        if is_stock {
            orders.until_read(day, &changes, life.leaves, |time, order| self.delays.count_order(time, order));
        }
        // A first read shows a state, not a change; a product that has left shows nothing.
        let has_changed = !changes.is_empty() && entry.checked_at(part).is_some() && day < life.leaves;
        for changed in changes.into_iter().filter(|_| has_changed) {
            if is_stock {
                self.delays.notice_stock(life, changed, day);
            } else {
                self.delays.notice(Kind::Detail, changed, day);
            }
        }
        let is_complete = |entry: &CatalogueEntry| entry.detail.checked_at.and(entry.options.checked_at).is_some();
        let was_complete = is_complete(entry);
        entry.note_read(part, StockRead::moved_if(has_changed && is_stock), time(day));
        if !was_complete && is_complete(entry) {
            self.delays.notice(Kind::Arrival, life.arrives, day);
        }
    }
}

fn workload(model: &Model, products: usize) -> Result<Workload> {
    let products = products as u32;
    let pages = products.div_ceil(model.page_size).max(1);
    Ok(Workload { products, pages, interval: Interval::DAILY, sweep: SweepInterval::of_minutes(model.sweep_minutes)? })
}

fn time(day: f64) -> Time {
    Time::UNIX_EPOCH + TimeDelta::milliseconds((day * 86_400_000.0) as i64)
}
