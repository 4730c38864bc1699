//! Drives the product's own planner and allowance against the model, one seller at a time.

use std::fmt;

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use crawler_domain::{
    Absence, Allowance, CatalogueEntry, CatalogueEntryState, Credit, Interval, ItemNo, ListingContext, ListingKind,
    PlannedRead, Standing, StockRead, TaskType, Time, Workload, plan_adaptive, plan_full,
};
use serde::Serialize;

use super::{
    delays::{Delays, Figures, Kind},
    model::{Life, Model},
};

const POOL_REQUESTS_A_DAY: f64 = 96_000.0;
/// Fifty agents renew a token every two hours. Adaptive mode pays for that out of its allowance.
const TOKENS_A_DAY: f64 = 600.0;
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
        Ok(Self { adaptive: adaptive(model)?, full: full(model)? })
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
            ("description", full.detail_delay_hours, adaptive.detail_delay_hours),
        ] {
            writeln!(f, "{:<24}{full:>10.2}{adaptive:>10.2}", format!("{name}, hours"))?;
        }
        Ok(())
    }
}

fn full(model: &Model) -> Result<Figures> {
    let daily_cost = f64::from(workload(model.products as usize).full_read());
    let interval = model.requests.map_or(1.0, |requests| (daily_cost / f64::from(requests)).round().max(1.0));
    let mut delays = Delays::over(model.days);
    for (place, share) in model.shares().into_iter().enumerate() {
        let mut shop = Shop::open(model, place, share, &mut delays)?;
        for day in (1..).map(|run| f64::from(run) * interval).take_while(|&day| day < model.days.into()) {
            shop.sweep(day)?;
            shop.read(plan_full(&shop.catalogue), day);
        }
    }
    Ok(delays.figures())
}

fn adaptive(model: &Model) -> Result<Figures> {
    let mut delays = Delays::over(model.days);
    for (place, share) in model.shares().into_iter().enumerate() {
        let chosen = model.requests.map(|requests| (f64::from(requests) * share) as u32);
        let mut shop = Shop::open(model, place, share, &mut delays)?;
        let smallest = Allowance::new(workload(shop.catalogue.len()), chosen).outgrown();
        ensure!(smallest.is_none(), "--requests is too small for adaptive mode, which would refuse it");
        let (mut day, mut credit) = (shop.free_at, Credit::empty(time(shop.free_at)));
        while day < model.days.into() {
            let allowance = Allowance::new(workload(shop.catalogue.len()), chosen);
            let period = allowance.sweep_every().as_seconds_f64() / 86_400.0;
            let tokens = (TOKENS_A_DAY * share).min(f64::from(allowance.daily_requests()) / 2.0) * period;
            shop.delays.spend(tokens, day);
            credit = credit.accrued(allowance, time(day)).less(shop.sweep(day)?);
            credit.requests -= tokens;
            credit = credit
                .less(shop.read(plan_adaptive(&shop.catalogue, allowance, credit.whole_requests(), time(day)), day));
            day = shop.free_at.max(day + period);
        }
    }
    Ok(delays.figures())
}

/// One seller: the truth, and the catalogue that the crawler has of it. An item's number is its place in `lives`, plus 1.
struct Shop<'a> {
    lives: Vec<Life>,
    listed_so_far: usize,
    catalogue: Vec<CatalogueEntry>,
    /// Days for one request, when all sellers share the pool's hourly budget.
    pace: f64,
    free_at: f64,
    delays: &'a mut Delays,
}

impl<'a> Shop<'a> {
    /// Both modes begin with a full read.
    fn open(model: &Model, place: usize, share: f64, delays: &'a mut Delays) -> Result<Self> {
        let lives = model.lives(place, (f64::from(model.products) * share).round() as u32);
        let pace = 1.0 / (POOL_REQUESTS_A_DAY * share);
        let mut shop = Self { lives, listed_so_far: 0, catalogue: Vec::new(), pace, free_at: 0.0, delays };
        shop.sweep(0.0)?;
        shop.read(plan_full(&shop.catalogue), 0.0);
        Ok(shop)
    }

    /// Reads the listing, and returns how many requests that took.
    fn sweep(&mut self, day: f64) -> Result<u32> {
        while let Some(life) = self.lives.get(self.listed_so_far).filter(|life| life.arrives <= day) {
            self.listed_so_far += 1;
            if day < life.leaves {
                self.catalogue.push(CatalogueEntry::discovered(ItemNo::new(self.listed_so_far as u64)?));
            }
        }
        let mut listed = 0;
        for entry in &mut self.catalogue {
            let life = &mut self.lives[entry.item_no.get() as usize - 1];
            if life.leaves <= day {
                entry.note_absence(Absence::Suspected, &ListingContext::unguarded(time(day)));
                continue;
            }
            listed += 1;
            for changed in life.price.take_until(day) {
                self.delays.notice(Kind::Price, changed, day);
                entry.want_both();
            }
        }
        let pages = ListingKind::Minishop.pages_for(listed);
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
            if self.catalogue[place].is_read() {
                requests += 1;
                self.free_at += self.pace;
                self.read_one(place, read.kind, self.free_at);
            }
        }
        self.catalogue.retain(CatalogueEntry::is_read);
        self.delays.spend(requests.into(), from);
        requests
    }

    fn read_one(&mut self, place: usize, part: TaskType, day: f64) {
        let entry = &mut self.catalogue[place];
        let life = &mut self.lives[entry.item_no.get() as usize - 1];
        if part == TaskType::ProductDetail && entry.absences > 0 {
            *entry = CatalogueEntryState { standing: Standing::Removed, ..CatalogueEntryState::clone(entry) }.into();
            return self.delays.notice(Kind::Removal, life.leaves, day);
        }
        let (kind, changes) = match part {
            TaskType::ProductDetail => (Kind::Detail, &mut life.description),
            _ => (Kind::Stock, &mut life.stock),
        };
        // A first read shows a state, not a change; a product that has left shows nothing.
        let can_show_change = entry.checked_at(part).is_some() && day < life.leaves;
        let mut has_changed = false;
        for changed in changes.take_until(day).filter(|_| can_show_change) {
            self.delays.notice(kind, changed, day);
            has_changed = true;
        }
        let is_complete = |entry: &CatalogueEntry| entry.detail_checked_at.and(entry.options_checked_at).is_some();
        let was_complete = is_complete(entry);
        entry.note_read(part, StockRead::moved_if(has_changed && part == TaskType::ProductOption), time(day));
        if !was_complete && is_complete(entry) {
            self.delays.notice(Kind::Arrival, life.arrives, day);
        }
    }
}

fn workload(products: usize) -> Workload {
    let products = products as u32;
    Workload { products, pages: ListingKind::Minishop.pages_for(products), interval: Interval::DAILY }
}

fn time(day: f64) -> Time {
    Time::UNIX_EPOCH + TimeDelta::milliseconds((day * 86_400_000.0) as i64)
}
