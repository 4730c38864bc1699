//! Offers, from the rules to the receiver.

use std::time::Duration;

use crawler_contract::{Offer, OverridesPatch, ProblemKind, Withheld};
use crawler_domain::{DestinationKind, Filter, OfferRules, SellerStatus, Topic, ValidRules};
use crawler_engine::{FeedStart, SellerChanges, Start};
use crawler_proving_ground::Faults;
use crawler_simulator::Trouble;
use crawler_store::PageRequest;
use serde_json::{Value, json};

use crate::shop::{Shop, changes, crawled_shop, is_options, outline};

fn rules(rules: Value) -> ValidRules {
    serde_json::from_value::<OfferRules>(rules).unwrap().try_into().unwrap()
}

pub(crate) async fn set_margin(shop: &Shop, percent: u32) {
    shop.crawler.admin.offers.set_rules(rules(json!({"margins": [{"percent": percent}]}))).await.unwrap();
    shop.come_to_rest().await.unwrap();
}

/// As its latest event has it.
pub(crate) async fn offer(shop: &Shop, index: usize) -> Offer {
    let mut latest = shop.crawler.queries.events.of_product(shop.item(index), &PageRequest::first(1)).await.unwrap();
    latest.items.remove(0).event.data.product.offer.unwrap()
}

#[test]
fn only_offers_that_differ_make_events_and_deleting_the_rules_ends_them() {
    crawled_shop(3, async |shop| {
        set_margin(shop, 10).await;
        let mut events = shop.events();
        events.sort_by_key(|event| event.data.product.item_no);
        assert_eq!(outline(&events), shop.items.iter().map(|&item| ("UPDATED", item, 2)).collect::<Vec<_>>());
        assert_eq!(changes(&events[..1]), [("offer", Value::Null, json!(offer(shop, 0).await))]);
        assert_eq!(shop.news().await, []);

        let cost = offer(shop, 1).await.cost;
        let one_dearer =
            json!({"margins": [{"when": {"minCost": cost, "maxCost": cost}, "percent": 20}, {"percent": 10}]});
        shop.crawler.admin.offers.set_rules(rules(one_dearer)).await.unwrap();
        shop.come_to_rest().await.unwrap();
        let events = shop.events();
        assert_eq!(outline(&events), [("UPDATED", shop.items[1], 3)]);
        assert_eq!(changes(&events)[0], ("offer.price", json!(cost * 11 / 10), json!(cost * 12 / 10)));

        shop.crawler.admin.offers.delete_rules().await.unwrap();
        shop.come_to_rest().await.unwrap();
        let offers: Vec<_> = shop.events().into_iter().map(|event| event.data.product.offer).collect();
        assert_eq!(offers, [None, None, None]);
    });
}

#[test]
fn a_change_of_the_product_and_of_its_offer_are_one_event() {
    crawled_shop(2, async |shop| {
        set_margin(shop, 10).await;
        shop.events();
        shop.sell_out(0);
        let gone = shop.take_off_sale([1]);
        let mut events = shop.news().await;
        events.sort_by_key(|event| event.data.product.item_no);
        let withheld: Vec<_> = events.iter().map(|event| event.data.product.offer.as_ref().unwrap().withheld).collect();
        assert_eq!(withheld, [Some(Withheld::SoldOut), Some(Withheld::Removed)]);

        set_margin(shop, 20).await;
        assert_eq!(shop.events().len(), 1);
        shop.put_back(gone);
        shop.news().await;
        assert_eq!(
            (offer(shop, 1).await.withheld, offer(shop, 1).await.price),
            (None, Some(offer(shop, 1).await.cost * 12 / 10))
        );
    });
}

#[test]
fn new_rules_reach_every_product_through_crashes() {
    crawled_shop(60, async |shop| {
        // A throttled table cuts the call short, which leaves the job to a relay that keeps dying.
        shop.set_faults(Faults { throttle: 0.5, ..Faults::default() });
        while shop.crawler.admin.offers.set_rules(rules(json!({"margins": [{"percent": 10}]}))).await.is_err() {}
        shop.set_faults(Faults { crash: 0.05, ..Faults::default() });
        shop.pass_minutes(5).await;
        shop.set_faults(Faults::default());
        shop.come_to_rest().await.unwrap();
        let catalogue = shop.receiver.catalogue();
        assert_eq!(catalogue.values().filter(|product| product.offer.is_some()).count(), 60);
        assert!(shop.events().iter().all(|event| event.data.version == 2));
    });
}

#[test]
fn a_worker_that_loaded_the_old_rules_cannot_put_an_old_offer_back() {
    crawled_shop(1, async |shop| {
        shop.set_price(0, 400_000);
        shop.news().await;
        set_margin(shop, 10).await;
        // The new rules give the same offer until the read shows the sizes restocked beyond their cap.
        shop.edit(0, |item| item.stock.values_mut().for_each(|stock| *stock = 50));
        shop.trouble(1, Trouble::Slow(Duration::from_secs(8)), is_options);
        shop.market().log.clear();
        shop.crawler.admin.runs.refresh_product(shop.item(0)).await.unwrap();
        shop.invoke_relay(Duration::ZERO);
        while shop.requests(is_options) == 0 {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let capped = rules(json!({"maxStock": 9, "margins": [{"percent": 10}]}));
        assert_eq!(shop.crawler.admin.offers.set_rules(capped).await.unwrap().count, 0);
        shop.come_to_rest().await.unwrap();
        assert_eq!(offer(shop, 0).await.total_stock, 27);
    });
}

#[test]
fn an_inactive_sellers_offers_are_withheld_until_it_is_active_again() {
    crawled_shop(2, async |shop| {
        let set_status = async |status| {
            shop.change(SellerChanges { status: Some(status), ..SellerChanges::default() }).await;
            shop.come_to_rest().await.unwrap();
        };
        set_status(SellerStatus::Inactive).await;
        set_margin(shop, 10).await;
        assert_eq!(offer(shop, 0).await.withheld, Some(Withheld::SellerInactive));
        set_status(SellerStatus::Active).await;
        assert_eq!(offer(shop, 0).await.withheld, None);
        set_status(SellerStatus::Inactive).await;
        assert_eq!(offer(shop, 1).await.withheld, Some(Withheld::SellerInactive));
    });
}

#[test]
fn a_pinned_price_is_withheld_once_the_cost_has_passed_it() {
    crawled_shop(1, async |shop| {
        set_margin(shop, 10).await;
        let cost = offer(shop, 0).await.cost;
        let pin = OverridesPatch { price: Some(Some(cost + 100)), ..OverridesPatch::default() };
        shop.crawler.admin.offers.set_overrides(shop.item(0), &pin).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!((offer(shop, 0).await.profit, offer(shop, 0).await.withheld), (Some(100), None));

        shop.set_price(0, cost + 101);
        assert_eq!(shop.check(0, 0.0).await.offer.unwrap().withheld, Some(Withheld::BelowCost));
        shop.news().await;
        assert_eq!((offer(shop, 0).await.profit, offer(shop, 0).await.withheld), (Some(-1), Some(Withheld::BelowCost)));
    });
}

#[test]
fn a_destination_that_follows_offers_gets_their_start_their_changes_and_their_end() {
    crawled_shop(2, async |shop| {
        set_margin(shop, 10).await;
        let filter = Filter::new(None, Some([Topic::Offer].into()), None).unwrap();
        let follower =
            shop.add_destination("offers", DestinationKind::Webhook, filter, Start::Catalogue).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!(follower.catalogue(), shop.receiver.catalogue());

        follower.take_accepted();
        shop.edit(0, |item| item.description += "!");
        shop.take_off_sale([1]);
        shop.news().await;
        shop.come_to_rest().await.unwrap();
        assert_eq!(outline(&follower.take_accepted()), [("REMOVED", shop.items[1], 3)]);
    });
}

#[test]
fn a_named_reader_that_leaves_events_unread_for_15_minutes_is_a_problem() {
    crawled_shop(1, async |shop| {
        let (feed, name) = (&shop.crawler.feed, "storefront".parse().unwrap());
        let cursor = feed.read(FeedStart::Oldest, 50, Some(&name)).await.unwrap().cursor;
        shop.pass_minutes(60).await;
        assert_eq!(shop.problems().await, []);

        shop.sell_out(0);
        shop.check(0, 0.0).await;
        shop.pass_minutes(14).await;
        assert_eq!(shop.problems().await, []);
        shop.pass_minutes(2).await;
        assert_eq!(shop.problems().await, [ProblemKind::SilentReader]);

        feed.read(cursor.parse().unwrap(), 50, Some(&name)).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}
