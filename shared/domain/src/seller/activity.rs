//! What is going on for a seller. It is apart from the seller's settings, since every run writes it.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{
    Affected, Allowance, CatalogueEntry, ClockChange, CrawlMode, Credit, HoldCounts, IllegalTransition, ListingEnd,
    Micros, Obstacle, Presence, Run, RunId, RunKind, RunStatus, Schedule, Seller, SellerId, SellerStatus, StockAge,
    Tally, Time,
};

const MAX_FIRINGS_KEPT: usize = 8;
const SHORT_LISTINGS_THAT_ARE_A_PROBLEM: u32 = 2;
const INTERVALS_UNTIL_UNWATCHED: i32 = 3;
/// Sweeps start on a one-minute tick, and one that is a moment early should not wait for the next.
const TICK_SLACK: TimeDelta = TimeDelta::seconds(5);

/// How the seller's last run ended.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: RunId,
    pub status: RunStatus,
    pub error: Option<String>,
    pub cancelled: bool,
    #[serde_as(as = "Micros")]
    pub ended_at: Time,
    /// So much was unreadable or failed that the marketplace's format has probably changed.
    pub degraded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunFailure {
    pub cause: String,
    /// Its listing was read, so a run of the listing alone does not mend it.
    pub is_of_products: bool,
}

/// When a seller next needs looking at, so that idle sellers cost nothing.
#[serde_as]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    #[serde_as(as = "Option<Micros>")]
    pub sweep_at: Option<Time>,
    /// From when it has a problem, unless something happens first.
    #[serde_as(as = "Option<Micros>")]
    pub problem_at: Option<Time>,
}

/// A mini-shop path that worked where the configured one did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathDetour {
    pub configured: String,
    pub working: String,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SellerActivityState {
    pub seller_id: SellerId,
    pub open_run: Option<RunId>,
    #[serde_as(as = "Option<Micros>")]
    pub last_started_at: Option<Time>,
    pub last_run: Option<RunSummary>,
    /// It stands until a run succeeds, whatever is cancelled meanwhile.
    pub failure: Option<RunFailure>,
    /// The latest firings, oldest first.
    #[serde_as(as = "Vec<Micros>")]
    pub firings: Vec<Time>,
    /// The start of the last run whose listing was complete, or the time of its oldest page if that is earlier.
    #[serde_as(as = "Option<Micros>")]
    pub listing_read_at: Option<Time>,
    pub listing_pages: Option<u32>,
    pub held_removals: u32,
    #[serde(default)]
    pub held_prices: u32,
    /// Listings in a row that were read to the end and fell short.
    #[serde(default)]
    pub short_listings: u32,
    #[serde(default)]
    pub never_listed: bool,
    /// The latest detail gave the seller a status other than `ACTIVE`.
    #[serde(default)]
    pub is_away: bool,
    /// Its complete listings have all been empty, though unfinished ones may have shown products.
    #[serde(default)]
    pub only_empty_listings: bool,
    #[serde(default)]
    pub failing: Affected,
    /// Products with a stored value that the latest answer left unconfirmed.
    #[serde(default)]
    pub stale: Affected,
    pub detour: Option<PathDetour>,
    /// When the last resync that finished began.
    #[serde_as(as = "Option<Micros>")]
    pub resynced_at: Option<Time>,
    pub stock_age: Option<StockAge>,
    pub credit: Credit,
    /// Nothing, if something has happened since that may make a sweep due or a problem begin.
    pub review: Option<Review>,
    /// What its schedule was planned to spend a day, as of its last review.
    #[serde(default)]
    pub planned_requests: u32,
}

/// What is going on for a seller. It holds the one open run, and remembers firings so that none counts twice.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct SellerActivity(SellerActivityState);

impl SellerActivity {
    pub fn idle(seller_id: SellerId, now: Time) -> Self {
        Self(SellerActivityState {
            seller_id,
            open_run: None,
            last_started_at: None,
            last_run: None,
            failure: None,
            firings: Vec::new(),
            listing_read_at: None,
            listing_pages: None,
            held_removals: 0,
            held_prices: 0,
            short_listings: 0,
            never_listed: false,
            is_away: false,
            only_empty_listings: false,
            failing: Affected::default(),
            stale: Affected::default(),
            detour: None,
            resynced_at: None,
            stock_age: None,
            credit: Credit::empty(now),
            review: None,
            planned_requests: 0,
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
        self.next_sweep_at(seller, schedule, now).is_some_and(|at| at <= now)
    }

    /// A sweep waits for its interval, and for an overdrawn credit to be earned back.
    pub fn next_sweep_at(&self, seller: &Seller, schedule: &Schedule, now: Time) -> Option<Time> {
        let allowance = self.allowance(seller);
        let after_interval = self.last_started_at.map_or(now, |last| last + allowance.sweep_every() - TICK_SLACK);
        let is_watched = seller.mode == CrawlMode::Adaptive && schedule.is_active() && self.open_run.is_none();
        is_watched.then(|| after_interval.max(self.credit.positive_from(allowance)))
    }

    /// The requests a day that its schedule needs.
    pub fn daily_requests(&self, seller: &Seller, schedule: Option<&Schedule>) -> u32 {
        if schedule.is_some_and(Schedule::is_active) { self.allowance(seller).daily_requests() } else { 0 }
    }

    /// For when its seller or its schedule changes.
    pub fn ask_for_review(&mut self) {
        self.0.review = None;
    }

    pub fn note_review(&mut self, review: Review, planned_requests: u32) {
        self.0.review = Some(review);
        self.0.planned_requests = planned_requests;
    }

    pub fn start_run(
        &mut self,
        seller: &Seller,
        kind: RunKind,
        schedule: Option<&Schedule>,
        now: Time,
    ) -> Result<Run, IllegalTransition> {
        if let Some(open) = self.open_run {
            return Err(IllegalTransition::new("start a run", Obstacle::RunIsOpen { id: open.to_string() }));
        }
        let previous = self.last_run.as_ref().map(|run| run.id.to_string()).unwrap_or_default();
        let id = RunId::derive(format_args!("{}/{previous}/{}", seller.id, now.timestamp_micros()));
        let run = Run::start(id, seller, kind, schedule.map(|schedule| schedule.id), now)?;
        self.0.open_run = Some(id);
        self.0.last_started_at = Some(now);
        self.0.review = self.review.map(|review| Review { sweep_at: None, ..review });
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
        self.note_outcome(run);
        self.ask_for_review();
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

    pub fn note_listing(&mut self, run: &Run, holds: HoldCounts, now: Time) {
        self.note_holds(holds);
        let Some(report) = &run.listing else { return };
        // A first listing counts even if it broke, or each sweep of one that always breaks would be a full read.
        if !matches!(report.end, ListingEnd::Broken(_)) || (self.listing_pages.is_none() && report.items > 0) {
            self.0.listing_pages = Some(report.pages);
        }
        match report.end {
            ListingEnd::Complete => {
                self.0.only_empty_listings = self.is_first_contact() && report.items == 0;
                self.0.listing_read_at = [run.started_at, now].into_iter().chain(report.as_of).min();
                self.0.short_listings = 0;
            }
            ListingEnd::Short(_) => {
                self.0.short_listings += 1;
                self.ask_for_review();
            }
            ListingEnd::Broken(_) => {}
        }
    }

    pub fn note_catalogue(&mut self, catalogue: &[CatalogueEntry]) {
        self.note_holds(HoldCounts::of(catalogue));
        self.ask_for_review();
        self.0.stock_age = StockAge::of(catalogue);
        self.0.failing = Affected::among(catalogue, CatalogueEntry::is_failing);
        self.0.stale = Affected::among(catalogue, CatalogueEntry::has_stale_value);
        self.0.never_listed = catalogue.iter().all(|entry| matches!(entry.presence, Presence::Foreign { .. }));
        let latest = catalogue.iter().max_by_key(|entry| entry.detail.checked_at);
        self.0.is_away = latest.is_some_and(|entry| entry.last_detail.is_seller_away);
    }

    pub fn note_away(&mut self, is_away: bool) {
        if is_away != self.is_away {
            self.0.is_away = is_away;
            self.ask_for_review();
        }
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        let past = |time: Option<Time>| time.map(|time| change.past(time));
        self.0.last_started_at = past(self.last_started_at);
        self.0.listing_read_at = past(self.listing_read_at);
        self.0.resynced_at = past(self.resynced_at);
        self.0.credit.as_of = change.past(self.credit.as_of);
        self.0.firings.retain(|&fired_at| fired_at <= change.now());
        self.ask_for_review();
    }

    pub fn note_resync(&mut self, started_at: Time) {
        self.0.resynced_at = self.resynced_at.max(Some(started_at));
        self.ask_for_review();
    }

    /// Until a complete listing has shown a product, a mini-shop that is not found is looked for elsewhere.
    pub fn is_first_contact(&self) -> bool {
        self.listing_read_at.is_none() || self.only_empty_listings || self.never_listed
    }

    /// Its listing has been read to the end and has never shown a product, so its id may be mistyped.
    pub fn is_empty(&self) -> bool {
        self.listing_read_at.is_some() && self.never_listed
    }

    /// Products that its listings keep leaving out have no fresh price, and none can be removed.
    pub fn keeps_falling_short(&self) -> bool {
        self.short_listings >= SHORT_LISTINGS_THAT_ARE_A_PROBLEM
    }

    /// A detour holds only while the setting that it replaced is unchanged.
    pub fn minishop_path<'a>(&'a self, configured: &'a str) -> &'a str {
        let detour = self.detour.as_ref().filter(|detour| detour.configured == configured);
        detour.map_or(configured, |detour| &detour.working)
    }

    pub fn remember_path(&mut self, configured: &str, working: &str) {
        let detour = PathDetour { configured: configured.to_owned(), working: working.to_owned() };
        self.0.detour = (working != configured).then_some(detour);
    }

    fn note_outcome(&mut self, run: &Run) {
        match &run.error {
            Some(_) if run.cancelled => {}
            Some(cause) => {
                let is_of_products =
                    run.listing.as_ref().is_some_and(|report| !matches!(report.end, ListingEnd::Broken(_)));
                self.0.failure = Some(RunFailure { cause: cause.clone(), is_of_products });
            }
            None => drop(self.0.failure.take_if(|failure| run.kind != RunKind::Listing || !failure.is_of_products)),
        }
    }

    pub fn note_holds(&mut self, holds: HoldCounts) {
        self.0.held_removals = holds.removals;
        self.0.held_prices = holds.prices;
        if holds != HoldCounts::default() {
            self.ask_for_review();
        }
    }

    /// A scheduled seller whose listing has not been read in full for two intervals.
    pub fn is_stale(&self, schedule: &Schedule, now: Time) -> bool {
        self.stale_after(schedule).is_some_and(|time| now > time)
    }

    /// From when nothing keeps the products of a seller without an active schedule up to date.
    pub fn unwatched_from(&self, seller: &Seller) -> Time {
        if seller.status == SellerStatus::Inactive {
            return Time::UNIX_EPOCH;
        }
        self.listing_read_at.unwrap_or(seller.created_at) + seller.interval.span() * INTERVALS_UNTIL_UNWATCHED
    }

    pub fn stale_after(&self, schedule: &Schedule) -> Option<Time> {
        let since = self.listing_read_at.map_or(schedule.activated_at, |read| read.max(schedule.activated_at));
        schedule.is_active().then(|| since + schedule.interval.span() * 2)
    }
}
