//! Everyone who follows the log beside the default destination: a feed reader, a filtered destination, and one that
//! joins late and is often down.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use crawler_contract::{Event, EventType};
use crawler_domain::{DeliveryStatus, DestinationKind, EventReason, Filter, Topic};
use crawler_engine::{DeliveryError, Start};
use crawler_store::ReplayFilter;

use super::deliveries;
use crate::{
    Attempt, Receiver, World,
    faults::{happens, pick},
};

const FILTERED: &str = "filtered";
const LATE: &str = "late";
const FOLLOWED_SELLERS: [&str; 2] = ["plain", "adaptive"];
const MIN_DROP_PERCENT: u64 = 20;

pub(super) struct Subscribers {
    filtered: Arc<Receiver>,
    late: Arc<Receiver>,
    cursor: String,
    pulled: Vec<Event>,
}

impl Subscribers {
    pub(super) async fn new(world: &World) -> Result<Self> {
        let sellers = FOLLOWED_SELLERS.iter().map(|seller| seller.parse()).collect::<Result<_, _>>()?;
        let topics = [Topic::PriceDrop, Topic::SoldOut].into();
        let filter = Filter::new(Some(sellers), Some(topics), Some(MIN_DROP_PERCENT as i64))?;
        let filtered = world.add_destination(FILTERED, DestinationKind::Webhook, filter, Start::Now).await?;
        Ok(Self { filtered, late: world.receiver_of(LATE), cursor: String::new(), pulled: Vec::new() })
    }

    pub(super) fn change_the_weather(&self) {
        let refusal = pick(&[0.0, 0.0, 0.3]);
        self.filtered.answer_with(move |_| if happens(refusal) { Err(refused()) } else { Ok(()) });
        let busy = DeliveryError::Busy { answer: "injected".to_owned(), wait: chrono::TimeDelta::seconds(90) };
        let answer = pick(&[Ok(()), Err(DeliveryError::Unreachable("injected".to_owned())), Err(refused()), Err(busy)]);
        self.late.answer_with(move |_| answer.clone());
    }

    /// It is refused if the destination is there already, and may fail like any other call.
    pub(super) async fn add_the_late_one(world: &World) {
        world.add_destination(LATE, DestinationKind::Webhook, Filter::default(), Start::Catalogue).await.ok();
    }

    /// Reads one page, and says whether there is more.
    pub(super) async fn pull(&mut self, world: &World, limit: usize) -> Result<bool> {
        let start = self.cursor.parse().map_err(anyhow::Error::msg)?;
        let page = world.crawler.feed.read(start, limit, Some(&"puller".parse()?)).await?;
        self.pulled.extend(page.items);
        self.cursor = page.cursor;
        Ok(page.more)
    }

    pub(super) async fn calm_down(&self, world: &World) {
        self.filtered.accept_all();
        self.late.accept_all();
        Self::add_the_late_one(world).await;
    }

    pub(super) async fn replay_failures(world: &World) -> Result<()> {
        for name in [FILTERED, LATE] {
            let outbox = world.crawler.queries.destinations.require(&name.parse()?).await?;
            let failed = ReplayFilter { outbox, status: Some(DeliveryStatus::Failed), ..ReplayFilter::default() };
            world.crawler.admin.events.replay_matching(failed).await?;
        }
        Ok(())
    }

    /// What the default destination accepted has been checked against the marketplace, and is the measure here.
    pub(super) async fn check(&mut self, world: &World) -> Result<()> {
        while self.pull(world, 1_000).await? {}
        let all = accepted(&world.receiver.attempts());
        self.check_feed(&all).context("the feed")?;
        self.check_filtered(&all).context("the filtered destination")?;
        self.check_late(&all).context("the late destination")?;
        ensure!(self.late.catalogue() == world.receiver.catalogue(), "the late destination has another catalogue");
        Ok(())
    }

    fn check_feed(&self, all: &Events) -> Result<()> {
        let mut latest = BTreeMap::new();
        for event in &self.pulled {
            let (item, version) = key(event);
            let before = latest.insert(item, version).unwrap_or(0);
            ensure!(version == before + 1, "version {version} of {item} follows version {before}");
            ensure!(all.get(&key(event)) == Some(event), "version {version} of {item} is not what the webhook got");
        }
        ensure!(self.pulled.len() == all.len(), "it has {} of {} events", self.pulled.len(), all.len());
        Ok(())
    }

    fn check_filtered(&self, all: &Events) -> Result<()> {
        deliveries::check_order(&self.filtered.attempts())?;
        let got = accepted(&self.filtered.attempts());
        // A fall is measured from the settled price too, which cannot be seen from outside. It is one of the earlier prices.
        let may_be_wanted = |event: &Event| {
            let earlier = all.range((key(event).0, 0)..key(event)).map(|(_, earlier)| earlier.data.product.price);
            got.contains_key(&key(event)) && is_wanted(event, earlier.max())
        };
        let wanted: Events =
            all.clone().into_iter().filter(|(_, event)| is_wanted(event, None) || may_be_wanted(event)).collect();
        ensure!(got == wanted, "it got {:?}, not {:?}", got.keys(), wanted.keys());
        Ok(())
    }

    /// It has every version of a product from its first on, and that first may be the catalogue's.
    fn check_late(&self, all: &Events) -> Result<()> {
        deliveries::check_order(&self.late.attempts())?;
        let got = accepted(&self.late.attempts());
        let mut begun = BTreeSet::new();
        for (&(item, version), event) in all {
            let Some(own) = got.get(&(item, version)) else {
                ensure!(!begun.contains(&item), "it lacks version {version} of {item}");
                continue;
            };
            let is_introduction = (own.kind, own.data.reason) == (EventType::ProductCreated, EventReason::Resync);
            let is_right = own == event || (is_introduction && own.data.product == event.data.product);
            ensure!(is_right, "it got {own:?} for {event:?}");
            // An item that moves while the catalogue is read is introduced under each seller.
            if own == event {
                begun.insert(item);
            }
        }
        ensure!(got.keys().all(|key| all.contains_key(key)), "it got a version that nobody else did");
        Ok(())
    }
}

type Events = BTreeMap<(u64, u64), Event>;

fn key(event: &Event) -> (u64, u64) {
    (event.data.product.item_no, event.data.version)
}

fn accepted(attempts: &[Attempt]) -> Events {
    attempts
        .iter()
        .filter(|attempt| attempt.accepted)
        .map(|attempt| (key(&attempt.event), attempt.event.clone()))
        .collect()
}

fn refused() -> DeliveryError {
    DeliveryError::Refused("injected".to_owned())
}

fn is_wanted(event: &Event, settled_price: Option<u64>) -> bool {
    let is_large_drop = |from: Option<u64>| {
        let to = event.data.product.price;
        Some(to) < from && Some(to * 100) <= from.max(settled_price).map(|from| from * (100 - MIN_DROP_PERCENT))
    };
    let is_news = is_large_drop(event.data.previous_price)
        || event.data.changes.iter().any(|change| match change.field.as_str() {
            "price" => is_large_drop(change.from.as_u64()),
            "soldOut" => change.to == true,
            "listed" => change.to == false,
            _ => false,
        });
    is_news && FOLLOWED_SELLERS.contains(&event.data.product.seller_id.as_str())
}
