//! A receiver that refuses some events, or asks for time, is not down.

use chrono::TimeDelta;
use crawler_contract::{Deliveries, Event};
use crawler_engine::{DeliveryError, SellerChanges};

use crate::shop::{Shop, crawled_shop, new_shop};

fn refuse(shop: &Shop, is_bad: impl Fn(&Event) -> bool + Send + 'static) {
    shop.receiver
        .answer_with(move |event| if is_bad(event) { Err(DeliveryError::Refused("422".into())) } else { Ok(()) });
}

async fn deliveries(shop: &Shop) -> Deliveries {
    shop.crawler.queries.status.get().await.unwrap().deliveries
}

async fn set_paused(shop: &Shop, paused: bool) {
    shop.crawler.admin.switches.set_paused(None, Some(paused)).await.unwrap();
}

/// Fails if the destination is ever down on the way.
async fn count_failures_at_rest(shop: &Shop) -> usize {
    let is_at_rest = async || {
        let deliveries = deliveries(shop).await;
        assert_eq!(deliveries.down_since, None);
        Ok(deliveries.waiting == 0)
    };
    shop.wait_until("nothing waits", is_at_rest).await.unwrap();
    deliveries(shop).await.failed
}

#[test]
fn one_sellers_320_refused_events_fail_and_hold_up_no_other() {
    new_shop(320, async |shop| {
        set_paused(shop, true).await;
        shop.run().await;
        shop.market().catalogue.add("other", 10);
        shop.crawl(&shop.register("other", &SellerChanges::default(), false).await.unwrap()).await.unwrap();
        refuse(shop, |event| event.data.product.seller_id == "shop");
        set_paused(shop, false).await;
        shop.pass_minutes(1).await;
        assert_eq!(shop.events().len(), 10);
        assert_eq!(count_failures_at_rest(shop).await, 320);
    });
}

#[test]
fn six_products_that_are_always_refused_fail_and_the_destination_stays_up() {
    crawled_shop(10, async |shop| {
        let bad = shop.items[..6].to_vec();
        refuse(shop, move |event| bad.contains(&event.data.product.item_no));
        (0..6).for_each(|place| shop.edit(place, |item| item.price += 1));
        shop.run().await;
        assert_eq!(count_failures_at_rest(shop).await, 6);
    });
}

#[test]
fn a_receiver_that_refuses_what_it_took_before_is_down_and_costs_no_event() {
    crawled_shop(20, async |shop| {
        refuse(shop, |_| true);
        (0..10).for_each(|place| shop.edit(place, |item| item.price += 1));
        shop.run().await;
        shop.pass_minutes(4 * 60).await;
        let stuck = deliveries(shop).await;
        assert_eq!((stuck.down_since.is_some(), stuck.waiting, stuck.failed), (true, 10, 0));
    });
}

#[test]
fn a_wait_that_the_receiver_asks_for_is_kept_and_spends_no_attempt() {
    new_shop(1, async |shop| {
        shop.receiver.answer_with(|_| Err(DeliveryError::Busy { answer: "429".into(), wait: TimeDelta::minutes(12) }));
        shop.run().await;
        shop.pass_minutes(2 * 60).await;
        let attempts = shop.receiver.take_attempts();
        assert!(attempts.len() > 5 && attempts.windows(2).all(|pair| (pair[1].at - pair[0].at).num_minutes() >= 12));
        shop.receiver.accept_all();
        assert_eq!((count_failures_at_rest(shop).await, shop.events().len()), (0, 1));
    });
}

#[test]
fn an_event_that_cannot_be_decoded_fails_alone() {
    new_shop(50, async |shop| {
        set_paused(shop, true).await;
        shop.run().await;
        shop.damage(&format!("PRODUCT#{}", shop.items[3]), "EVENT#0000000000000001").await.unwrap();
        set_paused(shop, false).await;
        shop.pass_minutes(1).await;
        shop.pass_minutes(1).await;
        let events = shop.events();
        assert_eq!((events.len(), deliveries(shop).await.failed), (50, 1));
        let afresh = events.iter().find(|event| event.data.product.item_no == shop.items[3]).unwrap();
        assert_eq!((afresh.data.version, afresh.data.reason), (2, crawler_domain::EventReason::Resync));
        assert_eq!(shop.crawler.feed.read("".parse().unwrap(), 100, None).await.unwrap().items.len(), 50);
    });
}
