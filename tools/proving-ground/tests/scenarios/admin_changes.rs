//! An admin's change to a destination holds from the next request, and so does a wait that the destination asks for.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_contract::{Destination, DestinationStatus};
use crawler_domain::{DestinationKind, DestinationName, Filter, Topic};
use crawler_engine::{Address, DeliveryError, DestinationChanges, Start};
use crawler_proving_ground::Receiver;
use crawler_store::ReplayFilter;
use tokio::time::sleep;

use crate::shop::{Shop, crawled_shop, new_shop};

const IN_FLIGHT: usize = 32;

fn name() -> DestinationName {
    "other".parse().unwrap()
}

async fn add(shop: &Shop, start: Start) -> Arc<Receiver> {
    shop.add_destination("other", DestinationKind::Webhook, Filter::default(), start).await.unwrap()
}

async fn change(shop: &Shop, changes: DestinationChanges) {
    shop.crawler.admin.destinations.update(&name(), &changes).await.unwrap();
}

async fn shown(shop: &Shop) -> Destination {
    shop.crawler.queries.destinations.get(&name()).await.unwrap()
}

fn busy() -> Result<(), DeliveryError> {
    Err(DeliveryError::Busy { answer: "HTTP 429".to_owned(), wait: TimeDelta::seconds(600) })
}

#[test]
fn an_old_address_gets_only_what_was_on_its_way_and_its_answer_is_not_held_against_the_new_one() {
    for (answer, taken) in [(Ok(()), IN_FLIGHT), (Err(DeliveryError::Gone), 0), (busy(), 0)] {
        crawled_shop(300, async |shop| {
            let old = add(shop, Start::Catalogue).await;
            old.answer_with(move |_| answer.clone());
            old.take_time(|_| Duration::from_secs(5));
            shop.invoke_relay(Duration::ZERO);
            sleep(Duration::from_secs(3)).await;
            let address = Some(Address::Url("https://receiver.example/new".to_owned()));
            change(shop, DestinationChanges { address, ..DestinationChanges::default() }).await;
            shop.pass_minutes(2).await;
            assert_eq!((old.attempts().len(), shop.receiver_of("new").take_accepted().len()), (IN_FLIGHT, 300 - taken));
            assert_eq!(shown(shop).await.health.status, DestinationStatus::Up);
        });
    }
}

#[test]
fn a_changed_filter_applies_to_later_events_alone() {
    crawled_shop(6, async |shop| {
        let other = add(shop, Start::Now).await;
        let resync = async || shop.crawler.admin.events.resync(&shop.id, 0).await.unwrap();
        let on = |topic| Some(Filter::new(None, Some([topic].into()), None).unwrap());
        for (topic, expected) in [(Topic::Removed, 6), (Topic::Created, 0), (Topic::Price, 6)] {
            resync().await;
            change(shop, DestinationChanges { filter: on(topic), ..DestinationChanges::default() }).await;
            shop.pass_minutes(1).await;
            assert_eq!(other.take_accepted().len(), expected, "before the change to {topic}");
        }
    });
}

#[test]
fn a_slow_answer_holds_up_no_later_event_of_another_product() {
    crawled_shop(2, async |shop| {
        let receivers = [add(shop, Start::Now).await, shop.receiver.clone()];
        let slow = shop.items[0];
        for receiver in &receivers {
            receiver
                .take_time(move |event| Duration::from_secs(if event.data.product.item_no == slow { 8 } else { 0 }));
        }
        shop.sell_out(0);
        shop.check(0, 0.0).await;
        shop.invoke_relay(Duration::ZERO);
        sleep(Duration::from_secs(1)).await;
        shop.sell_out(1);
        shop.check(1, 0.0).await;
        sleep(Duration::from_secs(2)).await;
        for attempts in receivers.map(|receiver| receiver.attempts()) {
            let quick = attempts.iter().find(|attempt| attempt.event.data.product.item_no != slow).unwrap();
            assert!(quick.at - attempts[0].at < TimeDelta::seconds(6));
        }
    });
}

#[test]
fn a_wait_stops_large_events_at_once_and_resuming_sends_them_at_once() {
    new_shop(27, async |shop| {
        (0..27).for_each(|place| shop.edit(place, |item| item.description = "x".repeat(300_000)));
        shop.news().await;
        let other = add(shop, Start::Catalogue).await;
        other.answer_with(|_| busy());
        shop.pass_minutes(2).await;
        assert_eq!(other.take_attempts().len(), 1);

        other.accept_all();
        shop.crawler.admin.destinations.test(&name()).await.unwrap().unwrap();
        let health = shown(shop).await.health;
        assert!(health.waiting_until.is_some() && health.last_error.is_some(), "{health:?}");
        other.take_attempts();
        change(shop, DestinationChanges { paused: Some(false), ..DestinationChanges::default() }).await;
        shop.pass_minutes(1).await;
        assert_eq!((other.take_accepted().len(), shown(shop).await.health.waiting_until), (27, None));
    });
}

#[test]
fn a_replay_does_not_resume_a_destination_that_answered_410() {
    crawled_shop(1, async |shop| {
        add(shop, Start::Catalogue).await.answer_with(|_| Err(DeliveryError::Gone));
        shop.pass_minutes(1).await;
        let outbox = shop.crawler.queries.destinations.require(&name()).await.unwrap();
        shop.crawler.admin.events.replay_matching(ReplayFilter { outbox, ..ReplayFilter::default() }).await.unwrap();
        assert_eq!(shown(shop).await.health.status, DestinationStatus::Gone);
    });
}
