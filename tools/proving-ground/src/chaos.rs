//! One seed of the fault simulation: hours of faults over a changing catalogue, then calm, then the checks.

use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;
use crawler_domain::{CrawlMode, DeliveryStatus, Interval, ItemNo, ListingKind, ScheduleStatus, SellerId, Time};
use crawler_engine::{DeliveryError, EngineError, SellerChanges};
use crawler_simulator::{Item, Route, Trouble};
use crawler_store::ReplayFilter;

use crate::{
    Crawler, Faults, Sabotage, World,
    faults::{happens, invocation},
    in_virtual_time,
    invariants::{self, History},
};

const STORMY_MINUTES: u32 = 100;
/// Longer than a stall followed by a lease.
const MINUTES_FOR_STRAGGLERS: u32 = 12;

/// Returns a summary, which is the same each time for the same seed.
pub fn simulate(seed: u64, sabotage: Option<Sabotage>) -> Result<String> {
    in_virtual_time(seed, async {
        let mut chaos = Chaos::new(sabotage).await?;
        for _ in 0..STORMY_MINUTES {
            chaos.stormy_minute().await;
        }
        chaos.calm_down(sabotage).await?;
        invariants::check(&chaos.world, &chaos.sellers, &chaos.history).await
    })
}

struct Chaos {
    world: World,
    sellers: Vec<SellerId>,
    history: History,
    /// Products that left and may return.
    departed: Vec<Item>,
}

impl Chaos {
    async fn new(sabotage: Option<Sabotage>) -> Result<Self> {
        let faults = Faults { sabotage, ..Faults::random() };
        let per_hour = pick(&["4", "8", "80", "80"]);
        let settings = [("CRAWLER_AGENT_PER_HOUR", per_hour), ("CRAWLER_POOL_PER_SECOND", pick(&["0.5", "2", "2"]))];
        let world = World::new(&settings, Faults { index_lag: faults.index_lag, ..Faults::default() }).await?;
        {
            let mut market = world.market();
            (market.quirks.first_page, market.quirks.largest_page) = (fastrand::usize(0..=1), pick(&[3, 5, 500]));
            market.quirks.missing_page_status = pick(&[None, None, Some(404)]);
            for seller in ["plain", "searched", "adaptive", "stranger"] {
                market.catalogue.add(seller, fastrand::usize(3..10));
            }
            // The search for one seller also finds a registered rival's product and a stranger's.
            for owner in ["plain", "stranger"] {
                market
                    .catalogue
                    .items
                    .values_mut()
                    .filter(|item| item.seller == owner)
                    .take(1)
                    .for_each(|item| item.name += " searched");
            }
        }
        let searched = SellerChanges { listing: Some(ListingKind::Search), ..SellerChanges::default() };
        let adaptive = SellerChanges {
            mode: Some(CrawlMode::Adaptive),
            daily_requests: Some(Some(900)),
            ..SellerChanges::default()
        };
        let sellers = vec![
            world.register("plain", &SellerChanges::default(), true).await?,
            world.register("searched", &searched, true).await?,
            world.register("adaptive", &adaptive, true).await?,
        ];
        world.set_faults(faults);
        let mut history = History::default();
        history.record(&world.market().catalogue);
        Ok(Self { world, sellers, history, departed: Vec::new() })
    }

    async fn stormy_minute(&mut self) {
        if happens(0.1) {
            self.change_the_weather();
        }
        if happens(0.006) {
            self.world.lose_limiter();
        }
        if happens(0.25) {
            let (crawler, seller) = (self.world.crawler.clone(), pick(&self.sellers));
            let item = fastrand::choice(&self.world.market().catalogue.items).map_or(1, |(&item, _)| item);
            // An admin's call may fail or die like any other.
            tokio::spawn(async move { invocation(act_as_admin(&crawler, &seller, item)).await.map(drop) });
        }
        self.world.invoke_relay(Duration::ZERO);
        if happens(0.2) {
            self.world.invoke_relay(Duration::from_millis(pick(&[0, 5, 40, 20_000])));
        }
        // Changes land between the pages of a listing as well as between runs.
        let first_part = Duration::from_millis(fastrand::u64(..8_000));
        tokio::time::sleep(first_part).await;
        if happens(0.6) {
            self.change_the_catalogue();
        }
        tokio::time::sleep(Duration::from_secs(60) - first_part).await;
    }

    fn change_the_catalogue(&mut self) {
        let catalogue = &mut self.world.market().catalogue;
        let seller = pick(&self.sellers).to_string();
        // A few products take most of the changes, so that their versions queue behind each other.
        let own: Vec<_> =
            catalogue.items.values().filter(|item| item.seller == seller).map(|item| item.item_no).collect();
        let chosen =
            fastrand::choice(own.iter().take(pick(&[1, 2, 100]))).and_then(|item| catalogue.items.get_mut(item));
        match (fastrand::u8(..40), chosen) {
            (0..12, Some(item)) => item.price += 1_000,
            (12..24, Some(item)) => item.stock.values_mut().take(1).for_each(|stock| *stock = fastrand::u32(..9)),
            (24..26, Some(item)) => item.description += "!",
            (26, Some(item)) => drop(item.stock.pop_last()),
            (27..31, Some(item)) => {
                let item = item.item_no;
                self.departed.extend(catalogue.items.remove(&item));
            }
            (31, _) => self.departed.extend(own.iter().filter_map(|item| catalogue.items.remove(item))),
            (32..36, _) => catalogue.items.extend(self.departed.drain(..).map(|item| (item.item_no, item))),
            _ => drop(catalogue.add(&seller, 1)),
        }
        self.history.record(catalogue);
    }

    fn change_the_weather(&self) {
        let mut market = self.world.market();
        (market.quirks.reordered, market.quirks.prices_as_numbers) = (fastrand::bool(), fastrand::bool());
        market.quirks.price_key = if happens(0.1) { "salePrice" } else { "price" }.to_owned();
        if happens(0.2) {
            market.expire_tokens();
        }
        let (trouble, refusal) = (pick(&[0.0, 0.0, 0.03, 0.15, 1.0]), pick(&[0.0, 0.0, 0.3, 0.6, 1.0]));
        market.make_trouble(move |route, now| happens(trouble).then(|| bad_answer(route, now)));
        let is_unreachable = happens(0.2);
        self.world.receiver.answer_with(move |_| match happens(refusal) {
            true if is_unreachable => Err(DeliveryError::Unreachable("injected".to_owned())),
            true => Err(DeliveryError::Refused("injected".to_owned())),
            false => Ok(()),
        });
    }

    /// The faults stop, each seller has one more run, and an admin does what `status` asks for.
    async fn calm_down(&self, sabotage: Option<Sabotage>) -> Result<()> {
        let (world, crawler) = (&self.world, &self.world.crawler);
        world.set_faults(Faults { sabotage, ..Faults::default() });
        world.market().calm_down();
        world.market().quirks.price_key = "price".to_owned();
        world.receiver.accept_all();
        world.pass_minutes(MINUTES_FOR_STRAGGLERS).await;
        crawler.admin.switches.set_paused(Some(false), Some(false)).await?;
        world.come_to_rest().await?;
        for seller in &self.sellers {
            crawler.admin.runs.start(seller).await?;
        }
        world.come_to_rest().await?;
        for seller in &self.sellers {
            crawler.admin.events.confirm_removals(seller).await?;
        }
        crawler
            .admin
            .events
            .replay_matching(ReplayFilter { status: Some(DeliveryStatus::Failed), ..ReplayFilter::default() })
            .await?;
        world.come_to_rest().await
    }
}

fn bad_answer(route: &Route, now: Time) -> Trouble {
    match fastrand::u8(..16) {
        0 => Trouble::Status(429),
        1 => Trouble::RetryAfterSeconds(fastrand::u32(1..200)),
        2 => Trouble::RetryAfterDate(now + TimeDelta::seconds(fastrand::i64(1..200))),
        3 => Trouble::Status(403),
        4 => Trouble::Body("<html>점검 중입니다</html>".to_owned()),
        5 => Trouble::Body("{}".to_owned()),
        6 => Trouble::Truncated,
        7 => Trouble::Slow(Duration::from_secs(fastrand::u64(1..40))),
        8 => Trouble::Redirect(pick(&["/login", "https://elsewhere.example/"]).to_owned()),
        9 => Trouble::Status(401),
        // A detail's 404 is believed, so it is the one lie that the marketplace does not tell.
        10 if !matches!(route, Route::Detail { .. }) => Trouble::Status(404),
        _ => Trouble::Status(pick(&[500, 502, 503])),
    }
}

/// One thing that a rule or an admin does.
async fn act_as_admin(crawler: &Crawler, seller: &SellerId, item: u64) -> Result<(), EngineError> {
    match fastrand::u8(..20) {
        0..6 => crawler.admin.runs.start(seller).await.map(drop),
        6..11 => {
            let time = crawler.now();
            futures::try_join!(
                crawler.relay.scheduler.starter.fire(seller, time),
                crawler.relay.scheduler.starter.fire(seller, time)
            )
            .map(drop)
        }
        11 => crawler.admin.runs.cancel(crawler.admin.runs.start(seller).await?.id).await,
        12..15 => crawler.admin.runs.refresh_product(ItemNo::new(item)?).await.map(drop),
        15 => crawler.admin.events.resync(seller, 0).await.map(drop),
        16 => crawler
            .admin
            .events
            .replay_matching(ReplayFilter { seller_id: Some(seller.clone()), ..ReplayFilter::default() })
            .await
            .map(drop),
        17 => {
            crawler.admin.sellers.set_schedule_status(seller, ScheduleStatus::Inactive).await?;
            crawler.admin.sellers.set_schedule_status(seller, ScheduleStatus::Active).await.map(drop)
        }
        18 => {
            let interval = Some(Interval::of_days(fastrand::i64(1..4))?);
            crawler.admin.sellers.update(seller, &SellerChanges { interval, ..SellerChanges::default() }).await
        }
        _ => crawler.admin.switches.set_paused(Some(happens(0.2)), Some(happens(0.2))).await,
    }
}

fn pick<T: Clone>(choices: &[T]) -> T {
    choices[fastrand::usize(..choices.len())].clone()
}
