use chrono::TimeDelta;
use derive_more::{Deref, From};

use crate::{
    Allowance, CatalogueEntry, CrawlMode, Credit, IllegalTransition, ListingEnd, Run, RunId, RunKind, RunStatus,
    Schedule, Seller, SellerId, Standing, Tally, Time,
};

const MAX_FIRINGS_KEPT: usize = 8;
/// Sweeps start on a one-minute tick, and one that is a moment early should not wait for the next.
const TICK_SLACK: TimeDelta = TimeDelta::seconds(5);

/// How the seller's last run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunSummary {
    pub id: RunId,
    pub status: RunStatus,
    pub error: Option<String>,
    pub cancelled: bool,
    pub ended_at: Time,
    /// So much was unreadable or failed that the marketplace's format has probably changed.
    pub degraded: bool,
}

/// When the stock of a seller's products was last read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StockAge {
    pub mean_checked_at: Time,
    pub oldest_checked_at: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SellerActivityState {
    pub seller_id: SellerId,
    pub open_run: Option<RunId>,
    pub last_started_at: Option<Time>,
    pub last_run: Option<RunSummary>,
    /// The latest firings, oldest first.
    pub firings: Vec<Time>,
    /// The start of the last run whose listing was complete.
    pub listing_read_at: Option<Time>,
    pub listing_pages: Option<u32>,
    pub held_removals: u32,
    pub stock_age: Option<StockAge>,
    pub credit: Credit,
}

/// What is going on for a seller. It holds the one open run, and remembers firings so that none counts twice.
#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct SellerActivity(SellerActivityState);

impl SellerActivity {
    pub fn idle(seller_id: SellerId, now: Time) -> Self {
        Self(SellerActivityState {
            seller_id,
            open_run: None,
            last_started_at: None,
            last_run: None,
            firings: Vec::new(),
            listing_read_at: None,
            listing_pages: None,
            held_removals: 0,
            stock_age: None,
            credit: Credit::empty(now),
        })
    }

    /// Records a firing, and says whether it is new.
    pub fn note_firing(&mut self, fired_at: Time) -> bool {
        match self.firings.binary_search(&fired_at) {
            Ok(_) => false,
            Err(0) if self.firings.len() == MAX_FIRINGS_KEPT => false,
            Err(place) => {
                self.0.firings.insert(place, fired_at);
                let surplus = self.firings.len().saturating_sub(MAX_FIRINGS_KEPT);
                self.0.firings.drain(..surplus);
                true
            }
        }
    }

    /// An adaptive seller's first read is a full one: until then there is nothing to plan from.
    pub fn scheduled_kind(&self, seller: &Seller) -> RunKind {
        if seller.mode == CrawlMode::Adaptive && self.listing_pages.is_some() { RunKind::Sweep } else { RunKind::Full }
    }

    pub fn allowance(&self, seller: &Seller) -> Allowance {
        seller.allowance(self.listing_pages)
    }

    pub fn is_sweep_due(&self, seller: &Seller, schedule: &Schedule, now: Time) -> bool {
        let allowance = self.allowance(seller);
        seller.mode == CrawlMode::Adaptive
            && schedule.is_active()
            && self.open_run.is_none()
            && self.last_started_at.is_none_or(|last| now - last + TICK_SLACK >= allowance.sweep_every())
            && self.credit.accrued(allowance, now).requests > 0.0
    }

    pub fn start_run(
        &mut self,
        seller: &Seller,
        kind: RunKind,
        schedule: Option<&Schedule>,
        now: Time,
    ) -> Result<Run, IllegalTransition> {
        if let Some(open) = self.open_run {
            return Err(IllegalTransition::new("start a run", format!("run {open} is still open")));
        }
        let previous = self.last_run.as_ref().map(|run| run.id.to_string()).unwrap_or_default();
        let id = RunId::derive(format_args!("{}/{previous}/{}", seller.id, now.timestamp_micros()));
        let run = Run::start(id, seller, kind, schedule.map(|schedule| schedule.id), now)?;
        self.0.open_run = Some(id);
        self.0.last_started_at = Some(now);
        self.0.credit = self.credit.accrued(self.allowance(seller), now);
        Ok(run)
    }

    /// Frees the seller for its next run. A run that does not hold the seller changes nothing.
    pub fn close_run(&mut self, run: &Run, tally: &Tally, now: Time) {
        if self.open_run != Some(run.id) {
            return;
        }
        let listed = run.listing.as_ref().map_or(0, |report| i64::from(report.items));
        let product_tasks = tally.total - 1;
        let degraded =
            tally.unreadable * 2 > listed.min(product_tasks).max(1) || tally.failed * 4 > product_tasks.max(4);
        self.0.open_run = None;
        self.0.last_run = Some(RunSummary {
            id: run.id,
            status: run.status,
            error: run.error.clone(),
            cancelled: run.cancelled,
            ended_at: now,
            degraded,
        });
        if run.kind == RunKind::Sweep {
            self.0.credit = self.credit.less(u32::try_from(tally.requests).unwrap_or(0));
        }
    }

    pub fn note_listing(&mut self, run: &Run, held_removals: u32) {
        self.0.held_removals = held_removals;
        let Some(report) = &run.listing else { return };
        // A first listing counts even if it broke, or each sweep of one that always breaks would be a full read.
        if !matches!(report.end, ListingEnd::Broken(_)) || (self.listing_pages.is_none() && report.items > 0) {
            self.0.listing_pages = Some(report.pages);
        }
        if report.end == ListingEnd::Complete {
            self.0.listing_read_at = Some(run.started_at);
        }
    }

    pub fn note_catalogue(&mut self, catalogue: &[CatalogueEntry]) {
        self.0.held_removals = catalogue.iter().filter(|entry| entry.standing == Standing::Held).count() as u32;
        let checks = || catalogue.iter().filter(|entry| entry.is_read()).filter_map(CatalogueEntry::stock_checked_at);
        self.0.stock_age = checks().min().map(|oldest| {
            let since_oldest: i64 = checks().map(|checked| (checked - oldest).num_seconds()).sum();
            let mean_checked_at = oldest + TimeDelta::seconds(since_oldest / checks().count() as i64);
            StockAge { mean_checked_at, oldest_checked_at: oldest }
        });
    }

    /// A scheduled seller whose listing has not been read in full for two intervals.
    pub fn is_stale(&self, schedule: &Schedule, now: Time) -> bool {
        let since = self.listing_read_at.map_or(schedule.activated_at, |read| read.max(schedule.activated_at));
        schedule.is_active() && now - since > schedule.interval.span() * 2
    }
}
