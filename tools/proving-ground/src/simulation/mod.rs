//! One seed of the fault simulation: a storm of faults over a changing catalogue, then calm, then the checks.

mod admin;
mod bookkeeping;
mod changes;
mod checks;
mod copy;
mod customers;
mod deliveries;
mod history;
mod offers;
mod prices;
mod story;
mod subscribers;
mod trade;
mod weather;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::TimeDelta;
use crawler_domain::{CrawlMode, DeliveryStatus, ListingKind, SellerId};
use crawler_engine::{Seen, SellerChanges};
use crawler_store::ReplayFilter;
use parking_lot::Mutex;
use tokio::time::sleep;

use self::customers::Customers;
use self::{
    checks::Checks, history::CLOCK_ERROR, prices::Confirmed, subscribers::Subscribers, trade::Trade, weather::Defects,
};
use crate::{
    Faults, Sabotage, World,
    faults::{happens, invocation, pick},
    in_virtual_time,
};

const STORMY_MINUTES: u32 = 100;
/// Longer than a stall followed by a lease.
const MINUTES_FOR_STRAGGLERS: u32 = 12;
/// Longer than any failing or unlisted product rests, and than a search ignores another seller's item.
const TIME_TO_MEND: Duration = Duration::from_hours(31 * 24);
const SELLERS: [&str; 3] = ["plain", "searched", "adaptive"];
/// A seller on the marketplace that is not registered.
const STRANGER: &str = "stranger";

/// Returns a summary, which is the same each time for the same seed.
pub fn simulate(seed: u64, sabotage: Option<Sabotage>) -> Result<String> {
    in_virtual_time(seed, async {
        let mut simulation = Simulation::new(sabotage).await?;
        let clock_is_mended_in = fastrand::u32(..STORMY_MINUTES);
        for minute in 0..STORMY_MINUTES {
            if minute == clock_is_mended_in {
                simulation.world.set_clock_ahead(TimeDelta::zero());
            }
            simulation.stormy_minute().await?;
        }
        simulation.calm_down(sabotage).await?;
        let covered = copy::check_nothing_is_wrong_in_silence(&simulation.world, &simulation.sellers).await?;
        if happens(0.3) {
            simulation.lower_prices_in_steps().await?;
        }
        simulation.mend().await?;
        simulation.check(covered).await
    })
}

struct Simulation {
    world: World,
    sellers: Vec<SellerId>,
    subscribers: Subscribers,
    trade: Trade,
    checks: Checks,
    customers: Customers,
    confirmed: Confirmed,
    defects: Arc<Mutex<Defects>>,
}

impl Simulation {
    async fn new(sabotage: Option<Sabotage>) -> Result<Self> {
        let faults = Faults { sabotage, ..Faults::random() };
        let large_seller = happens(0.06).then(|| pick(&SELLERS));
        let per_hour = if large_seller.is_some() { "80" } else { pick(&["4", "8", "80", "80"]) };
        let settings = [("CRAWLER_AGENT_PER_HOUR", per_hour), ("CRAWLER_POOL_PER_SECOND", pick(&["0.5", "2", "2"]))];
        let world = World::new(&settings, Faults { index_lag: faults.index_lag, ..Faults::default() }).await?;
        weather::draw_unknowns(&mut world.market().quirks);
        if happens(0.25) {
            world.set_clock_ahead(CLOCK_ERROR);
        }
        let defects = Arc::<Mutex<Defects>>::default();
        let trade = Trade::open(&world, large_seller, defects.clone());
        let searched = SellerChanges { listing: Some(ListingKind::Search), ..SellerChanges::default() };
        let adaptive = SellerChanges {
            mode: Some(CrawlMode::Adaptive),
            daily_requests: Some(Some(900)),
            ..SellerChanges::default()
        };
        let mut sellers = Vec::new();
        for (seller, choices) in SELLERS.into_iter().zip([SellerChanges::default(), searched, adaptive]) {
            sellers.push(world.register(seller, &choices, true).await?);
        }
        let subscribers = Subscribers::new(&world).await?;
        world.set_faults(faults);
        Ok(Self {
            world,
            sellers,
            subscribers,
            trade,
            checks: Checks::default(),
            customers: Customers::default(),
            confirmed: Confirmed::default(),
            defects,
        })
    }

    async fn stormy_minute(&mut self) -> Result<()> {
        if happens(0.1) {
            self.trade.note_announced(&self.world);
            weather::change(&self.world, self.defects.clone());
            self.subscribers.change_the_weather();
        }
        if happens(0.03) {
            Subscribers::add_the_late_one(&self.world).await;
        }
        if happens(0.2) {
            // A reader whose call fails keeps its cursor, and tries again later.
            self.subscribers.pull(&self.world, pick(&[1, 7, 100])).await.ok();
        }
        if happens(0.006) {
            self.world.lose_limiter();
        }
        if happens(0.25) {
            let (crawler, seller) = (self.world.crawler.clone(), pick(&self.sellers));
            let item = fastrand::choice(&self.world.market().catalogue.items).map_or(1, |(&item, _)| item);
            let confirmed = self.confirmed.clone();
            // An admin's call may fail or die like any other.
            tokio::spawn(async move {
                invocation(admin::act_as_admin(&crawler, &seller, item, &confirmed)).await.map(drop)
            });
        }
        if happens(0.4) {
            let item = fastrand::choice(&self.world.market().catalogue.items).map_or(1, |(&item, _)| item);
            self.checks.ask(&self.world, item);
        }
        self.sell_something()?;
        self.world.invoke_relay(Duration::ZERO);
        if happens(0.2) {
            self.world.invoke_relay(Duration::from_millis(pick(&[0, 5, 40, 20_000])));
        }
        // Changes land between the pages of a listing as well as between runs.
        let first_part = Duration::from_millis(fastrand::u64(..8_000));
        sleep(first_part).await;
        if happens(0.7) {
            self.trade.change_something(&self.world);
        }
        sleep(Duration::from_secs(60) - first_part).await;
        Ok(())
    }

    fn sell_something(&mut self) -> Result<()> {
        if happens(0.04) {
            let crawler = self.world.crawler.clone();
            let item = fastrand::choice(&self.world.market().catalogue.items).map_or(1, |(&item, _)| item);
            tokio::spawn(async move { invocation(offers::act_as_staff(&crawler, item)).await.map(drop) });
        }
        if happens(0.15) {
            self.customers.go_to_checkout(&self.world)?;
        }
        if happens(0.15) {
            self.customers.follow_up(&self.world, &mut self.trade);
        }
        Ok(())
    }

    /// The passing faults stop and the lasting ones stay. Each seller has two more runs, and no hold is confirmed.
    async fn calm_down(&mut self, sabotage: Option<Sabotage>) -> Result<()> {
        let world = &self.world;
        world.set_faults(Faults { sabotage, ..Faults::default() });
        weather::clear(world, self.defects.clone());
        self.subscribers.calm_down(world).await;
        world.pass_minutes(MINUTES_FOR_STRAGGLERS).await;
        world.crawler.admin.switches.set_paused(Some(false), Some(false)).await?;
        world.come_to_rest().await?;
        let failed = ReplayFilter { status: Some(DeliveryStatus::Failed), ..ReplayFilter::default() };
        world.crawler.admin.events.replay_matching(failed).await?;
        Subscribers::replay_failures(world).await?;
        self.run_each_seller().await?;
        self.run_each_seller().await
    }

    /// Each step passes by itself, so only the settled price can hold the second.
    async fn lower_prices_in_steps(&mut self) -> Result<()> {
        for _ in 0..2 {
            self.trade.lower_a_price(&self.world);
            self.run_each_seller().await?;
        }
        Ok(())
    }

    /// The marketplace mends, and an admin does what `status` asks for.
    async fn mend(&mut self) -> Result<()> {
        self.world.market().calm_down();
        "price".clone_into(&mut self.world.market().quirks.price_key);
        self.trade.let_listings_catch_up(&self.world);
        sleep(TIME_TO_MEND).await;
        self.world.come_to_rest().await?;
        self.trade.history.note_confirmation(self.world.crawler.now());
        for _ in 0..2 {
            self.run_each_seller().await?;
            for seller in &self.sellers {
                self.world.crawler.admin.holds.confirm_removals(seller, Seen::default()).await?;
                self.world.crawler.admin.holds.confirm_prices(seller, Seen::default(), None).await?;
            }
        }
        self.world.come_to_rest().await
    }

    async fn run_each_seller(&self) -> Result<()> {
        for seller in &self.sellers {
            self.world.crawler.admin.runs.start(seller).await?;
        }
        self.world.come_to_rest().await
    }

    async fn check(&mut self, covered: usize) -> Result<String> {
        let (world, attempts) = (&self.world, self.world.receiver.attempts());
        deliveries::check_order(&attempts)?;
        let events = deliveries::check_events(&attempts, &self.trade.history)?;
        prices::check(&attempts, &self.trade.history, &self.confirmed)?;
        copy::check_is_exact(world)?;
        let checks = self.checks.verify(&self.trade.history)?;
        let baskets = self.customers.verify(&self.trade.history)?;
        offers::check_events(&attempts)?;
        offers::check_at_rest(world).await?;
        self.subscribers.check(world).await?;
        bookkeeping::check_limits(world)?;
        let runs = bookkeeping::check_runs(world, &self.sellers).await?;
        bookkeeping::check_product_counts(world, &self.sellers).await?;
        bookkeeping::check_rules(world).await?;
        let requests = world.market().log.len();
        Ok(format!(
            "{runs} runs, {requests} requests, {checks} checks answered, {baskets} baskets held, {events} events in {} attempts, {covered} wrong and reported, ending {}",
            attempts.len(),
            world.crawler.now()
        ))
    }
}
