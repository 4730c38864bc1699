//! One deployment, its marketplace and its receiver.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use chrono::TimeDelta;
use crawler_api::AppState;
use crawler_contract::DestinationLag;
use crawler_domain::{DestinationKind, Filter, RunId, SellerId, Time};
use crawler_engine::{
    Address, Admin, Checker, Checkout, Clock, Context, Environment, Feed, Fetcher, NewDestination, Outlets, Queries,
    RunReport, SellerChanges, Settings, Start, Vault,
};
use crawler_simulator::Market;
use crawler_store::{Key, Order, Query, Source, Store, Table};
use parking_lot::{Mutex, MutexGuard};
use tokio::time::{Instant, sleep};

use crate::{
    Crawler, Faults, Receiver, Units, clock::MachineClock, faults::invocation, receiver::Receivers, services::Cloud,
    table::FaultyTable,
};

const RELAY_TIME: TimeDelta = TimeDelta::seconds(50);

const MAX_WAIT_MINUTES: u32 = 48 * 60;

pub struct World {
    pub crawler: Arc<Crawler>,
    pub receiver: Arc<Receiver>,
    pub(crate) cloud: Arc<Cloud>,
    pub(crate) table: Arc<FaultyTable>,
    receivers: Arc<Receivers>,
    outlets: Outlets,
    clock_ahead: Arc<Mutex<TimeDelta>>,
}

impl World {
    /// `settings` are environment variables. The marketplace enforces the same limits that the crawler is given.
    pub async fn new(settings: &[(&str, &str)], faults: Faults) -> Result<Self> {
        let env = Environment::default().with("CRAWLER_MARKETPLACE_URL", "http://marketplace.example");
        let settings = Settings::read(&settings.iter().fold(env, |env, (name, value)| env.with(name, value)))?;
        let calm = Arc::new(Mutex::new(Faults { index_lag: faults.index_lag, ..Faults::default() }));
        let (table, limits) = (Arc::new(FaultyTable::new(calm.clone())?), settings.limits);
        let cloud = Arc::new(Cloud::new(calm.clone(), limits));
        let receiver = Arc::new(Receiver::new(calm.clone(), cloud.clock));
        let receivers = Arc::new(Receivers::new(calm, cloud.clock));
        let outlets = Outlets::new(
            Some((DestinationKind::Webhook, receiver.clone())),
            receivers.clone(),
            Some(Vault::new([7; 32])),
        );
        let store = Store::new(table.clone());
        let clock_ahead = Arc::<Mutex<TimeDelta>>::default();
        let clock = MachineClock { true_clock: cloud.clock, ahead: clock_ahead.clone() };
        let context = Context::new(store, Arc::new(settings), Arc::new(clock));
        let crawler = Arc::new(Crawler::new(context, &cloud, &outlets));
        cloud.crawler.get_or_init(|| Arc::downgrade(&crawler));
        let world = Self { crawler, receiver, cloud, table, receivers, outlets, clock_ahead };
        world.market().quirks.full_size = false;
        world.market().quirks.limits = Some(crawler_simulator::Limits {
            agent_per_hour: limits.agent_per_hour as usize,
            agent_per_second: limits.agent_per_second,
            pool_per_second: limits.pool_per_second,
        });
        world.set_faults(faults);
        Ok(world)
    }

    pub fn market(&self) -> MutexGuard<'_, Market> {
        self.cloud.simulator.market()
    }

    pub(crate) fn api_state(&self) -> AppState {
        let context = &self.crawler.context;
        AppState {
            admin: Admin::new(context.clone(), self.cloud.clone(), self.outlets.clone()),
            checker: self.crawler.checker.clone(),
            checkout: self.another_checkout(),
            feed: Feed::new(context.clone()),
            queries: Queries::new(context, self.cloud.clone(), self.outlets.default_kind()),
        }
    }

    /// As another instance of the API has it: the two share nothing but the table and the limiter.
    pub fn another_checkout(&self) -> Checkout {
        let context = &self.crawler.context;
        Checkout::new(context.clone(), Arc::new(Checker::new(context.clone(), self.fetcher(), self.cloud.clone())))
    }

    /// A fetcher of its own, on the same pool and marketplace as the worker's.
    pub fn fetcher(&self) -> Fetcher {
        Fetcher::new(self.crawler.context.clone(), self.cloud.clone(), self.cloud.clone(), Vault::new([7; 32]))
    }

    pub fn set_faults(&self, faults: Faults) {
        *self.cloud.faults.lock() = faults;
    }

    pub(crate) fn set_latency(&self, latency: Duration) {
        *self.cloud.latency.lock() = Some(latency);
    }

    /// The marketplace's and the receivers' time.
    pub fn true_time(&self) -> Time {
        self.cloud.clock.now()
    }

    pub fn set_clock_ahead(&self, by: TimeDelta) {
        *self.clock_ahead.lock() = by;
    }

    pub fn lose_limiter(&self) {
        self.cloud.lose_limiter();
    }

    /// Each rule's expression, by name.
    pub fn rules(&self) -> BTreeMap<String, String> {
        self.cloud.rules.lock().clone()
    }

    pub fn set_rule_quota(&self, quota: Option<usize>) {
        *self.cloud.rule_quota.lock() = quota;
    }

    pub fn archived_keys(&self) -> Vec<String> {
        self.cloud.archive.lock().clone()
    }

    pub fn messages_handled(&self) -> u64 {
        self.cloud.traffic.lock().messages
    }

    /// The units used since the last call. The first call starts the meter.
    pub fn take_units(&self) -> Units {
        self.table.units.lock().replace(Units::default()).unwrap_or_default()
    }

    pub async fn register(&self, seller: &str, choices: &SellerChanges, scheduled: bool) -> Result<SellerId> {
        let id = seller.parse()?;
        self.crawler.admin.sellers.register(&id, seller.parse()?, choices, scheduled).await?;
        Ok(id)
    }

    pub async fn add_destination(
        &self,
        name: &str,
        kind: DestinationKind,
        filter: Filter,
        start: Start,
    ) -> Result<Arc<Receiver>> {
        let address = Address::Url(format!("https://receiver.example/{name}"));
        self.crawler
            .admin
            .destinations
            .add(NewDestination { name: name.parse()?, kind, address, filter, language: None, start })
            .await?;
        Ok(self.receiver_of(name))
    }

    pub fn receiver_of(&self, destination: &str) -> Arc<Receiver> {
        self.receivers.at(&format!("/{destination}"))
    }

    /// Makes a stored record undecodable.
    pub async fn damage(&self, partition: &str, sort: &str) -> Result<()> {
        self.table.damage(&Key::new(partition, sort)).await
    }

    /// How many records are stored as texts of their own, because of their size.
    pub async fn count_spills(&self) -> Result<usize> {
        let all = Query {
            source: Source::Index,
            partition: "SPILLS",
            from: "0",
            to: ":",
            order: Order::OldestFirst,
            after: None,
            limit: usize::MAX,
        };
        Ok(self.table.sqlite.page(&all).await?.items.len())
    }

    /// As DynamoDB does some time after an item's end.
    pub fn delete_expired(&self) -> Result<()> {
        Ok(self.table.sqlite.delete_expired(self.true_time())?)
    }

    /// Invokes the relay after `delay`, and does not wait for it.
    pub fn invoke_relay(&self, delay: Duration) {
        let (crawler, traffic) = (self.crawler.clone(), self.cloud.traffic.clone());
        tokio::spawn(async move {
            sleep(delay).await;
            let began = Instant::now();
            invocation(crawler.relay.tick(crawler.now() + RELAY_TIME)).await;
            traffic.lock().function_time += began.elapsed();
        });
    }

    pub async fn pass_minutes(&self, minutes: u32) {
        for _ in 0..minutes {
            self.invoke_relay(Duration::ZERO);
            sleep(Duration::from_secs(60)).await;
        }
    }

    /// Lets time pass until the run has ended, and a minute more for its events.
    pub async fn finish(&self, run: RunId) -> Result<RunReport> {
        self.wait_until("the run ends", async || Ok(!self.crawler.queries.runs.report(run).await?.run.is_open()))
            .await?;
        self.pass_minutes(1).await;
        Ok(self.crawler.queries.runs.report(run).await?)
    }

    pub async fn crawl(&self, seller: &SellerId) -> Result<RunReport> {
        self.finish(self.crawler.admin.runs.start(seller).await?.id).await
    }

    /// Lets time pass until no run, delivery or job is left.
    pub async fn come_to_rest(&self) -> Result<()> {
        let store = self.crawler.store();
        let is_at_rest = async || {
            Ok(store.runs().unsettled().await?.is_empty()
                && self.is_all_delivered().await?
                && store.reservations().due_holds(self.crawler.now(), 1).await?.is_empty()
                && store.due().jobs(Time::MAX_UTC, 1).await?.is_empty()
                && store.due().rule_changes(Time::MAX_UTC, 1).await?.is_empty())
        };
        self.wait_until("all work is done", is_at_rest).await
    }

    async fn is_all_delivered(&self) -> Result<bool> {
        let destinations = self.crawler.queries.destinations.all().await?;
        let is_done = |lag: &DestinationLag| lag.waiting == 0 && lag.unfiltered == 0 && !lag.is_reading_catalogue;
        Ok(destinations.iter().all(|destination| is_done(&destination.lag))
            && self.crawler.store().log().count_unnumbered(1).await? == 0)
    }

    pub async fn wait_until(&self, what: &str, is_so: impl AsyncFn() -> Result<bool>) -> Result<()> {
        for _ in 0..MAX_WAIT_MINUTES {
            self.pass_minutes(1).await;
            if is_so().await? {
                return Ok(());
            }
        }
        bail!("two days have passed, and it is still not so that {what}")
    }
}
