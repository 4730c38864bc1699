//! What is deleted once nothing refers to it, and what idle sellers cost.

use std::{collections::BTreeSet, time::Duration};

use crawler_domain::{CrawlMode, DataHash, EventReason};
use crawler_engine::{EngineError, SellerChanges};
use crawler_proving_ground::Faults;

use crate::shop::{Shop, new_shop, shop_with};

const HISTORY: &[(&str, &str)] = &[("CRAWLER_HISTORY_DAYS", "10")];

async fn pass_days(shop: &Shop, days: u64) {
    tokio::time::sleep(Duration::from_hours(24 * days)).await;
    shop.pass_minutes(1).await;
}

async fn is_stored(shop: &Shop, text: &str) -> bool {
    shop.crawler.store().texts(BTreeSet::from([DataHash::of(text.as_bytes())])).await.is_ok()
}

fn describe(shop: &Shop, place: usize, text: &str) {
    shop.edit(place, |item| text.clone_into(&mut item.description));
}

#[test]
fn a_description_is_deleted_once_no_product_has_had_it_for_the_whole_history() {
    shop_with(HISTORY, 4, async |shop| {
        for (place, text) in ["shared", "shared", "own", "taken up again"].into_iter().enumerate() {
            describe(shop, place, text);
        }
        shop.run().await;
        for place in [0, 2, 3] {
            describe(shop, place, "new");
        }
        shop.run().await;
        pass_days(shop, 16).await;
        assert!(is_stored(shop, "own").await);
        describe(shop, 0, "taken up again");
        shop.run().await;
        pass_days(shop, 2).await;
        for (text, is_kept) in [("shared", true), ("own", false), ("taken up again", true), ("new", true)] {
            assert_eq!(is_stored(shop, text).await, is_kept, "{text}");
        }
        describe(shop, 2, "own");
        assert_eq!(shop.news().await.pop().unwrap().data.product.description.as_deref(), Some("own"));
    });
}

#[test]
fn a_product_that_was_removed_long_ago_is_forgotten_but_for_its_versions() {
    shop_with(HISTORY, 3, async |shop| {
        describe(shop, 0, "own");
        shop.run().await;
        let gone = shop.take_off_sale([0]);
        shop.news().await;
        let rows = async || shop.crawler.store().products().catalogue(&shop.id).await.unwrap().len();
        pass_days(shop, 16).await;
        assert_eq!(rows().await, 3);
        pass_days(shop, 2).await;
        assert_eq!(rows().await, 2);
        assert!(matches!(shop.crawler.queries.products.get(shop.item(0)).await, Err(EngineError::NotFound { .. })));
        pass_days(shop, 18).await;
        assert!(!is_stored(shop, "own").await);

        shop.put_back(gone);
        let back = shop.news().await.pop().unwrap().data;
        assert_eq!(
            (back.version, back.reason, back.product.description.as_deref()),
            (3, EventReason::Returned, Some("own"))
        );
    });
}

#[test]
fn the_large_records_of_a_product_with_many_options_are_freed_when_their_history_expires() {
    shop_with(HISTORY, 1, async |shop| {
        let mut spills = Vec::new();
        for stock in 1..=10 {
            shop.edit(0, |item| item.stock = (1..=500).map(|option| (option, stock)).collect());
            assert_eq!(shop.news().await.len(), 1);
            spills.push(shop.count_spills().await.unwrap());
        }
        assert!(spills[9] >= 9, "{spills:?}");
        for _ in 0..3 {
            pass_days(shop, 18).await;
            shop.delete_expired().unwrap();
        }
        assert_eq!(shop.count_spills().await.unwrap(), 0);
        assert_eq!(shop.crawler.queries.products.get(shop.item(0)).await.unwrap().unwrap().product.options.len(), 500);
    });
}

#[test]
fn an_idle_minute_reads_no_more_with_many_sellers_than_with_one() {
    new_shop(0, async |shop| {
        let mut costs = Vec::new();
        for sellers in [0..1, 1..40] {
            for seller in sellers.map(|number| format!("seller{number}")) {
                shop.market().catalogue.add(&seller, 1);
                shop.register(
                    &seller,
                    &SellerChanges { mode: Some(CrawlMode::Adaptive), ..SellerChanges::default() },
                    true,
                )
                .await
                .unwrap();
            }
            shop.come_to_rest().await.unwrap();
            shop.pass_minutes(2).await;
            shop.take_units();
            shop.pass_minutes(1).await;
            assert_eq!(shop.problems().await, []);
            costs.push(shop.take_units().read);
        }
        // The agents' records grow as they take tokens.
        assert!(costs[1] <= costs[0] + 4.0, "{costs:?}");
    });
}

#[test]
fn a_tick_ends_on_time_although_every_call_hangs() {
    new_shop(1, async |shop| {
        shop.set_faults(Faults { hang: true, ..Faults::default() });
        let began = shop.crawler.now();
        let failures = shop.crawler.relay.tick(began + chrono::TimeDelta::seconds(50)).await;
        assert_eq!((failures.len(), (shop.crawler.now() - began).num_seconds()), (10, 51));
    });
}
