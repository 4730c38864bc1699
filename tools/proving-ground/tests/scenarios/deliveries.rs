use std::time::Duration;

use chrono::TimeDelta;
use crawler_contract::ProblemKind;
use crawler_domain::DeliveryStatus;
use crawler_engine::DeliveryError;
use crawler_store::ReplayFilter;

use crate::shop::{crawled_shop, new_shop, outline};

fn refusal() -> Result<(), DeliveryError> {
    Err(DeliveryError::Refused("HTTP 500".into()))
}

#[test]
fn a_refused_version_goes_out_before_the_next_and_holds_up_no_other_product() {
    crawled_shop(2, async |shop| {
        let stuck = shop.items[0];
        shop.receiver.answer_with(move |event| {
            if (event.data.product.item_no, event.data.version) == (stuck, 2) { refusal() } else { Ok(()) }
        });
        shop.edit(0, |item| item.price += 1);
        shop.news().await;
        (0..2).for_each(|place| shop.edit(place, |item| item.price += 1));
        assert_eq!(outline(&shop.news().await), [("UPDATED", shop.items[1], 2)]);

        shop.receiver.accept_all();
        shop.come_to_rest().await.unwrap();
        assert_eq!(outline(&shop.events()), [("UPDATED", stuck, 2), ("UPDATED", stuck, 3)]);
    });
}

#[test]
fn a_newer_event_makes_the_one_before_it_due_at_once() {
    crawled_shop(1, async |shop| {
        shop.receiver.answer_with(|_| refusal());
        shop.edit(0, |item| item.price += 1);
        shop.wait_until("four attempts fail", async || {
            shop.crawler.admin.runs.start(&shop.id).await?;
            Ok(shop.receiver.attempts().len() == 4)
        })
        .await
        .unwrap();
        shop.pass_minutes(5).await;
        shop.receiver.accept_all();
        shop.edit(0, |item| item.price += 1);
        assert_eq!(outline(&shop.news().await), [("UPDATED", shop.items[0], 2), ("UPDATED", shop.items[0], 3)]);
    });
}

#[test]
fn the_fifth_refusal_is_final_until_a_replay_sends_the_same_event() {
    new_shop(1, async |shop| {
        shop.receiver.answer_with(|_| refusal());
        shop.run().await;
        shop.come_to_rest().await.unwrap();
        let attempts = shop.receiver.take_attempts();
        assert_eq!((attempts.len(), shop.problems().await), (5, vec![ProblemKind::FailingDeliveries]));
        for (pair, minutes) in attempts.windows(2).zip([1.0, 4.0, 16.0, 64.0]) {
            let waited = (pair[1].at - pair[0].at).as_seconds_f64() / 60.0;
            assert!((minutes * 0.8..minutes * 1.2 + 1.1).contains(&waited), "{waited} minutes for {minutes}");
        }

        shop.receiver.accept_all();
        let failed = ReplayFilter { status: Some(DeliveryStatus::Failed), ..ReplayFilter::default() };
        assert_eq!(shop.crawler.admin.events.replay_matching(failed).await.unwrap().count, 1);
        shop.come_to_rest().await.unwrap();
        assert_eq!((shop.events(), shop.problems().await), (vec![attempts[0].event.clone()], vec![]));
    });
}

#[test]
fn a_failure_from_before_the_clock_was_put_back_is_replayed() {
    new_shop(1, async |shop| {
        shop.set_clock_ahead(TimeDelta::hours(9));
        shop.receiver.answer_with(|_| refusal());
        shop.run().await;
        shop.come_to_rest().await.unwrap();
        shop.set_clock_ahead(TimeDelta::zero());

        shop.receiver.accept_all();
        let failed = ReplayFilter { status: Some(DeliveryStatus::Failed), ..ReplayFilter::default() };
        assert_eq!(shop.crawler.admin.events.replay_matching(failed).await.unwrap().count, 1);
        shop.come_to_rest().await.unwrap();
        assert_eq!(shop.events().len(), 1);
    });
}

#[test]
fn a_destination_that_is_down_is_probed_and_loses_nothing() {
    for answer in [refusal(), Err(DeliveryError::Unreachable("connection refused".into()))] {
        new_shop(30, async |shop| {
            shop.receiver.answer_with(move |_| answer.clone());
            shop.run().await;
            shop.pass_minutes(30).await;
            shop.receiver.take_attempts();
            shop.pass_minutes(6 * 60).await;
            assert!((59..=73).contains(&shop.receiver.take_attempts().len()), "one probe about every five minutes");
            assert_eq!(shop.crawler.queries.status.get().await.unwrap().deliveries.failed, 0);
            assert_eq!(shop.problems().await, [ProblemKind::FailingDeliveries]);

            shop.receiver.accept_all();
            shop.pass_minutes(7).await;
            assert_eq!((shop.events().len(), shop.problems().await), (30, vec![]));
        });
    }
}

#[test]
fn products_that_the_receiver_always_refuses_do_not_block_the_rest() {
    crawled_shop(12, async |shop| {
        let poisoned = shop.items[..8].to_vec();
        shop.receiver
            .answer_with(move |event| if poisoned.contains(&event.data.product.item_no) { refusal() } else { Ok(()) });
        (0..8).for_each(|place| shop.edit(place, |item| item.price += 1));
        shop.news().await;
        (8..12).for_each(|place| shop.edit(place, |item| item.price = 999_999));
        shop.run().await;
        let changed = shop.receiver.catalogue().into_values().filter(|product| product.price == 999_999);
        assert_eq!(changed.count(), 4);
    });
}

#[test]
fn a_resync_announces_everything_again_above_the_version_given() {
    crawled_shop(45, async |shop| {
        shop.take_off_sale([0]);
        let removal = shop.news().await.remove(0);
        let job = shop.crawler.admin.events.resync(&shop.id, 100).await.unwrap();
        shop.come_to_rest().await.unwrap();
        let events = shop.events();
        assert_eq!((job.count, events.len()), (45, 45));
        assert!(events.iter().all(|event| event.data.version == 101 && event.id != removal.id));
        assert!(outline(&events).contains(&("REMOVED", shop.items[0], 101)));

        shop.edit(1, |item| item.price += 1);
        assert_eq!(outline(&shop.news().await), [("UPDATED", shop.items[1], 102)]);
    });
}

#[test]
fn paused_deliveries_wait() {
    new_shop(3, async |shop| {
        shop.crawler.admin.switches.set_paused(None, Some(true)).await.unwrap();
        assert_eq!(shop.news().await, []);
        shop.crawler.admin.switches.set_paused(None, Some(false)).await.unwrap();
        shop.pass_minutes(1).await;
        assert_eq!(shop.events().len(), 3);
    });
}

#[test]
fn a_pause_stops_deliveries_that_are_lined_up() {
    new_shop(120, async |shop| {
        shop.crawler.admin.switches.set_paused(None, Some(true)).await.unwrap();
        shop.run().await;
        shop.crawler.admin.switches.set_paused(None, Some(false)).await.unwrap();
        shop.invoke_relay(Duration::ZERO);
        while shop.receiver.attempts().is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        shop.crawler.admin.switches.set_paused(None, Some(true)).await.unwrap();
        shop.pass_minutes(1).await;
        assert!((1..60).contains(&shop.events().len()));
    });
}

#[test]
fn events_with_large_descriptions_go_out_one_at_a_time() {
    new_shop(6, async |shop| {
        (0..6).for_each(|place| shop.edit(place, |item| item.description = place.to_string().repeat(300_000)));
        shop.crawler.admin.switches.set_paused(None, Some(true)).await.unwrap();
        shop.run().await;
        shop.crawler.admin.switches.set_paused(None, Some(false)).await.unwrap();
        shop.pass_minutes(1).await;
        let attempts = shop.receiver.attempts();
        assert!(
            attempts.len() == 6 && attempts.windows(2).all(|pair| (pair[1].at - pair[0].at).num_milliseconds() >= 20)
        );
    });
}
