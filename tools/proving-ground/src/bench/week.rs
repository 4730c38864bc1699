//! The model's catalogue, played through the whole engine. A change counts as noticed when the receiver has it.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use crawler_contract::EventType;
use crawler_domain::{CrawlMode, Time};
use crawler_engine::SellerChanges;
use crawler_simulator::Route;
use serde_json::{Value, json};

use super::{
    bill::{Usage, monthly_bill},
    delays::{Delays, Kind},
    freshness::Comparison,
    model::{Life, Model},
};
use crate::{Attempt, Faults, World, in_virtual_time};

const DAYS: u32 = 7;
const MINUTES_A_DAY: u32 = 1440;
const SELLER: &str = "shop";

/// Every change adds one to a counter in the product, so an event shows exactly which changes it includes.
struct Followed {
    life: Life,
    /// For price, stock and description: each change's counter and time, until the receiver has it.
    unnoticed: [VecDeque<(u64, f64)>; 3],
}

pub fn week(products: u32) -> Result<Value> {
    let model = Model { products, sellers: 1, days: DAYS, ..Model::default() };
    let modelled = Comparison::of(&model)?.adaptive;
    in_virtual_time(model.seed, async {
        let world = World::new(&[], Faults::default()).await?;
        world.market().quirks.full_size = true;
        let idle_day = Usage::during(&world, world.pass_minutes(MINUTES_A_DAY)).await;
        let mut play = Play::begin(&world, &model).await?;
        play.minutes(DAYS * MINUTES_A_DAY / 2).await;
        let measured_from = world.crawler.now();
        let measured = Usage::during(&world, play.minutes(DAYS * MINUTES_A_DAY / 2)).await;
        let day_of = |time| days_between(play.start, time);
        world.market().log.iter().for_each(|request| play.delays.spend(1.0, day_of(request.at)));
        let tokens = world.market().log.iter().filter(|request| request.route == Route::Home).count() as u32 / DAYS;
        let table_bytes = world.table.ledger.lock().settled_bytes(measured_from, world.crawler.now());
        let bill = monthly_bill(idle_day, measured, f64::from(DAYS) / 2.0, products, table_bytes);
        Ok(
            json!({"products": products, "model": modelled, "engine": play.delays.figures(), "tokensADay": tokens, "monthlyBillFor20000Products": bill}),
        )
    })
}

struct Play<'a> {
    world: &'a World,
    start: Time,
    to_arrive: VecDeque<Life>,
    products: BTreeMap<u64, Followed>,
    delays: Delays,
}

impl<'a> Play<'a> {
    async fn begin(world: &'a World, model: &Model) -> Result<Self> {
        let to_arrive = model.lives(0, model.products).into();
        let mut play = Self {
            world,
            start: world.crawler.now(),
            to_arrive,
            products: BTreeMap::new(),
            delays: Delays::over(DAYS),
        };
        play.change_catalogue(0.0);
        world
            .register(SELLER, &SellerChanges { mode: Some(CrawlMode::Adaptive), ..SellerChanges::default() }, true)
            .await?;
        Ok(play)
    }

    async fn minutes(&mut self, minutes: u32) {
        for _ in 0..minutes {
            self.change_catalogue(days_between(self.start, self.world.crawler.now()));
            self.world.pass_minutes(1).await;
            for attempt in self.world.receiver.take_attempts() {
                self.notice(&attempt);
                let mut traffic = self.world.cloud.traffic.lock();
                traffic.deliveries += 1;
                traffic.delivered_bytes += json!(attempt.event).to_string().len() as u64;
            }
        }
    }

    fn change_catalogue(&mut self, day: f64) {
        let catalogue = &mut self.world.market().catalogue;
        while let Some(life) = self.to_arrive.pop_front_if(|life| life.arrives <= day) {
            self.products.insert(catalogue.add(SELLER, 1)[0], Followed { life, unnoticed: Default::default() });
        }
        catalogue.items.retain(|number, item| {
            let Some(Followed { life, unnoticed: [prices, stocks, descriptions] }) = self.products.get_mut(number)
            else {
                return true;
            };
            for time in life.price.take_until(day) {
                item.price += 1;
                prices.push_back((item.price, time));
            }
            for time in life.stock.take_until(day) {
                item.stock.values_mut().take(1).for_each(|stock| *stock += 1);
                stocks.push_back((item.stock.values().sum::<u32>().into(), time));
            }
            for time in life.description.take_until(day) {
                item.description += "!";
                descriptions.push_back((item.description.len() as u64, time));
            }
            day < life.leaves
        });
    }

    fn notice(&mut self, Attempt { at, event, .. }: &Attempt) {
        let (product, day) = (&event.data.product, days_between(self.start, *at));
        let Some(Followed { life, unnoticed }) = self.products.get_mut(&product.item_no) else { return };
        let counters = [
            (Kind::Price, product.price),
            (Kind::Stock, product.options.iter().map(|option| u64::from(option.stock)).sum()),
            (Kind::Detail, product.description.as_ref().map_or(0, String::len) as u64),
        ];
        for ((kind, shown), changes) in counters.into_iter().zip(unnoticed) {
            while let Some((_, time)) = changes.pop_front_if(|(counter, _)| *counter <= shown) {
                match (event.kind, kind) {
                    (EventType::ProductUpdated, Kind::Stock) => self.delays.notice_stock(life, time, day),
                    (EventType::ProductUpdated, _) => self.delays.notice(kind, time, day),
                    _ => {}
                }
            }
        }
        match event.kind {
            EventType::ProductCreated => self.delays.notice(Kind::Arrival, life.arrives, day),
            EventType::ProductRemoved => self.delays.notice(Kind::Removal, life.leaves, day),
            _ => {}
        }
    }
}

fn days_between(start: Time, end: Time) -> f64 {
    (end - start).as_seconds_f64() / 86_400.0
}
