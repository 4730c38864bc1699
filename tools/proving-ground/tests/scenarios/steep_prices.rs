//! Each way in which a wrong price could reach the shop, with no setting changed.

use std::time::Duration;

use crawler_contract::{EventType, ProblemKind::HeldPrices};
use crawler_domain::{Availability, CheckReason, DestinationKind, Filter, SellerStatus, Topic, UnlistedReason};
use crawler_engine::{Seen, SellerChanges, Start};
use crawler_simulator::{Route, Trouble};
use serde_json::json;

use crate::shop::{Shop, changes, crawled_shop, outline};

fn price(shop: &Shop, place: usize) -> u64 {
    shop.market().catalogue.items[&shop.items[place]].price
}

/// Each held item, with the prices that it is shown to go from and to.
async fn held(shop: &Shop) -> Vec<(u64, u64, u64)> {
    shop.held_prices().await.items.iter().map(|held| (held.item_no, held.from, held.to)).collect()
}

async fn confirm(shop: &Shop, seen: Seen) {
    shop.crawler.admin.holds.confirm_prices(&shop.id, seen, None).await.unwrap();
    shop.come_to_rest().await.unwrap();
}

async fn pass_a_day() {
    tokio::time::sleep(Duration::from_hours(24)).await;
}

#[test]
fn one_slip_among_eight_is_held() {
    crawled_shop(8, async |shop| {
        let right = price(shop, 0);
        shop.set_price(0, right / 10);
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![HeldPrices]));
        assert_eq!(held(shop).await, [(shop.items[0], right, right / 10)]);
    });
}

#[test]
fn the_second_of_four_steps_is_held_even_if_they_come_a_day_apart() {
    for gap in [Duration::ZERO, Duration::from_hours(24)] {
        crawled_shop(1, async |shop| {
            let first = price(shop, 0);
            let mut prices = Vec::new();
            for _ in 0..4 {
                tokio::time::sleep(gap).await;
                shop.set_price(0, price(shop, 0) * 6 / 10);
                prices.extend(shop.news().await.iter().map(|event| event.data.product.price));
            }
            prices.dedup();
            assert_eq!((prices, shop.problems().await), (vec![first * 6 / 10], vec![HeldPrices]));
        });
    }
}

#[test]
fn a_price_that_has_stood_for_a_day_is_the_one_to_measure_from() {
    crawled_shop(1, async |shop| {
        shop.set_price(0, price(shop, 0) * 6 / 10);
        shop.news().await;
        pass_a_day().await;
        shop.news().await;
        shop.set_price(0, price(shop, 0) * 6 / 10);
        assert_eq!((shop.news().await[0].data.product.price, held(shop).await), (price(shop, 0), vec![]));
    });
}

#[test]
fn a_held_price_never_settles() {
    crawled_shop(1, async |shop| {
        shop.set_price(0, price(shop, 0) / 10);
        for _ in 0..3 {
            assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![HeldPrices]));
            pass_a_day().await;
        }
    });
}

#[test]
fn a_product_that_returns_at_a_tenth_waits_however_long_it_was_away() {
    for days_away in [0, 400] {
        crawled_shop(2, async |shop| {
            let right = price(shop, 0);
            let gone = shop.take_off_sale([0]);
            shop.news().await;
            tokio::time::sleep(Duration::from_hours(24 * days_away)).await;
            shop.pass_minutes(2).await;
            shop.put_back(gone);
            shop.set_price(0, right / 10);
            assert_eq!((shop.news().await, held(shop).await), (vec![], vec![(shop.items[0], right, right / 10)]));
            confirm(shop, Seen::default()).await;
            let news = shop.events();
            assert_eq!((news[0].kind, news[0].data.product.price), (EventType::ProductCreated, right / 10));
        });
    }
}

#[test]
fn an_item_that_moves_to_another_seller_keeps_its_settled_price() {
    crawled_shop(2, async |shop| {
        let other = shop.register("other", &SellerChanges::default(), false).await.unwrap();
        shop.set_price(0, price(shop, 0) / 4);
        shop.edit(0, |item| item.seller = "other".to_owned());
        shop.crawl(&other).await.unwrap();
        assert_eq!((shop.events(), shop.problems().await), (vec![], vec![HeldPrices]));
    });
}

#[test]
fn a_first_price_far_below_its_list_price_is_not_announced_even_without_that_list_price() {
    crawled_shop(1, async |shop| {
        let new = shop.market().catalogue.add("shop", 1)[0];
        let edit = |price, list_price| {
            let mut market = shop.market();
            let item = market.catalogue.items.get_mut(&new).unwrap();
            (item.price, item.selling_price, item.original_price) = (price, price, list_price);
        };
        for list_price in [1_490_000, 0] {
            edit(89_000, list_price);
            assert_eq!((shop.news().await, held(shop).await), (vec![], vec![(new, 1_490_000, 89_000)]));
        }
        edit(890_000, 1_490_000);
        let news = shop.news().await;
        assert_eq!((news[0].kind, news[0].data.product.price), (EventType::ProductCreated, 890_000));
        assert_eq!(news.last().unwrap().data.product.selling_price, Some(890_000));
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn undoing_a_retirement_lets_no_held_price_through() {
    crawled_shop(3, async |shop| {
        shop.set_price(0, price(shop, 0) / 10);
        shop.news().await;
        shop.crawler.admin.departures.retire(&shop.id, None).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!((shop.events().len(), shop.problems().await), (3, vec![]));
        shop.change(SellerChanges { status: Some(SellerStatus::Active), ..SellerChanges::default() }).await;
        assert_eq!((shop.news().await.len(), held(shop).await.len()), (2, 1));
    });
}

#[test]
fn a_placeholder_unlists_the_product_until_it_is_taken_back_or_confirmed() {
    crawled_shop(2, async |shop| {
        let right = price(shop, 0);
        (0..2).for_each(|place| shop.set_price(place, 999_999_999));
        let news = shop.news().await;
        assert_eq!(changes(&news), vec![("listed", json!(true), json!(false)); 2]);
        assert!(news.iter().all(|event| event.data.product.unlisted_reason == Some(UnlistedReason::PriceHeld)));
        let answer = shop.check(0, 0.0).await;
        assert_eq!((answer.reason, answer.price, answer.price_held), (Some(CheckReason::PriceHeld), right, true));

        shop.edit(0, |item| (item.price, item.selling_price) = (right, right + 5_000));
        assert_eq!(changes(&shop.news().await), [("listed", json!(false), json!(true))]);
        confirm(shop, Seen::default()).await;
        let confirmed = &shop.events()[0].data.product;
        assert_eq!((confirmed.price, confirmed.listed, shop.problems().await), (999_999_999, true, vec![]));
    });
}

#[test]
fn a_placeholder_that_only_a_check_has_seen_is_not_quoted_or_announced() {
    crawled_shop(1, async |shop| {
        shop.set_price(0, 999_999_999);
        let answer = shop.check(0, 0.0).await;
        assert_eq!((answer.availability, answer.reason), (Availability::Unknown, Some(CheckReason::PriceHeld)));
        shop.pass_minutes(1).await;
        assert_eq!(shop.events(), []);
    });
}

#[test]
fn prices_that_triple_and_return_are_not_held() {
    crawled_shop(8, async |shop| {
        for scale in [|price| price * 3, |price| price / 3] {
            (0..8).for_each(|place| shop.set_price(place, scale(price(shop, place))));
            let moved = changes(&shop.news().await).iter().filter(|(field, ..)| *field == "price").count();
            assert_eq!((moved, shop.problems().await), (8, vec![]));
        }
    });
}

#[test]
fn a_page_of_steep_falls_is_a_problem_before_its_listing_ends_and_after_it_is_cancelled() {
    crawled_shop(6, async |shop| {
        shop.market().quirks.largest_page = 3;
        (0..6).for_each(|place| shop.set_price(place, price(shop, place) / 10));
        shop.trouble(1, Trouble::RetryAfterSeconds(600), |route| matches!(route, Route::Minishop { page: 1, .. }));
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(2).await;
        assert_eq!(shop.problems().await, [HeldPrices]);
        shop.crawler.admin.runs.cancel(run).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!((shop.problems().await, held(shop).await.len(), shop.events()), (vec![HeldPrices], 3, vec![]));
    });
}

#[test]
fn a_confirmation_passes_only_the_prices_that_were_shown() {
    crawled_shop(3, async |shop| {
        (0..2).for_each(|place| shop.set_price(place, 22_260));
        shop.news().await;
        let shown = shop.held_prices().await;
        shop.set_price(1, 100);
        shop.set_price(2, 22_260);
        shop.news().await;
        confirm(shop, Seen { count: None, as_of: Some(shown.as_of) }).await;
        assert_eq!((outline(&shop.events()), held(shop).await.len()), (vec![("UPDATED", shop.items[0], 2)], 2));
    });
}

#[test]
fn a_page_that_is_on_its_way_while_the_admin_looks_is_not_confirmed() {
    crawled_shop(1, async |shop| {
        shop.set_price(0, 22_260);
        shop.news().await;
        shop.set_price(0, 100);
        shop.trouble(1, Trouble::Slow(Duration::from_secs(15)), |route| matches!(route, Route::Minishop { .. }));
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.invoke_relay(Duration::ZERO);
        tokio::time::sleep(Duration::from_secs(10)).await;
        let shown = shop.held_prices().await;
        assert_eq!(shown.items[0].to, 22_260);
        shop.come_to_rest().await.unwrap();
        confirm(shop, Seen { count: Some(1), as_of: Some(shown.as_of) }).await;
        assert_eq!((shop.events(), held(shop).await[0].2), (vec![], 100));
    });
}

#[test]
fn a_filter_measures_a_drop_from_the_settled_price() {
    crawled_shop(1, async |shop| {
        let filter = Filter::new(None, Some([Topic::PriceDrop].into()), Some(30)).unwrap();
        let bargains = shop.add_destination("bargains", DestinationKind::Webhook, filter, Start::Now).await.unwrap();
        let first = price(shop, 0);
        for percent in [80, 64] {
            shop.edit(0, |item| item.price = first * percent / 100);
            shop.news().await;
        }
        shop.come_to_rest().await.unwrap();
        assert_eq!(outline(&bargains.take_accepted()), [("UPDATED", shop.items[0], 3)]);
    });
}
