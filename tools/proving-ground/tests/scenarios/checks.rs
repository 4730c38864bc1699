use std::time::Duration;

use crawler_contract::Check;
use crawler_domain::{Availability, CheckReason};
use crawler_engine::{CheckTerms, Seen};
use crawler_simulator::{Route, Trouble};
use futures::future::join_all;

use crate::shop::{Shop, changes, crawled_shop, is_detail, is_options, shop_with};

async fn check_with(shop: &Shop, max_age: f64, timeout: f64) -> Check {
    shop.crawler.checker.check(shop.item(0), CheckTerms::new(Some(max_age), Some(timeout)).unwrap()).await.unwrap()
}

async fn check(shop: &Shop) -> Check {
    check_with(shop, 0.0, 5.0).await
}

#[test]
fn a_check_gives_the_live_price_and_announces_the_stock_but_not_the_price() {
    crawled_shop(3, async |shop| {
        shop.edit(0, |item| item.price += 500);
        shop.sell_out(0);
        let price = shop.market().catalogue.items[&shop.items[0]].price;
        let answer = check(shop).await;
        assert_eq!(
            (answer.availability, answer.price, answer.total_stock, answer.reason),
            (Availability::SoldOut, price, Some(0), None)
        );
        shop.pass_minutes(2).await;
        let events = shop.events();
        let fields: Vec<_> = changes(&events).into_iter().map(|(field, ..)| field).collect();
        assert!(fields.contains(&"soldOut") && !fields.contains(&"price"), "{fields:?}");
    });
}

#[test]
fn checks_at_one_moment_share_a_read_and_a_later_one_makes_its_own() {
    crawled_shop(3, async |shop| {
        let answers = join_all((0..50).map(|_| check(shop))).await;
        assert!(answers.iter().all(|answer| answer.availability == Availability::InStock));
        assert_eq!(shop.requests(Route::is_data), 2);
        shop.sell_out(0);
        assert_eq!(check_with(shop, 60.0, 5.0).await.availability, Availability::InStock);
        assert_eq!(check(shop).await.availability, Availability::SoldOut);
        assert_eq!(shop.requests(Route::is_data), 4);
    });
}

#[test]
fn stored_values_never_take_back_what_a_later_check_has_said() {
    crawled_shop(1, async |shop| {
        let stored = check_with(shop, 3_600.0, 5.0).await.price;
        assert_eq!(shop.requests(|_| true), 0);
        shop.edit(0, |item| item.price += 500);
        assert_eq!([check(shop).await.price, check_with(shop, 3_600.0, 5.0).await.price], [stored + 500; 2]);
        shop.take_off_sale([0]);
        assert_eq!(
            [check(shop).await.availability, check_with(shop, 3_600.0, 5.0).await.availability],
            [Availability::Gone; 2]
        );
    });
}

#[test]
fn whatever_prevents_an_answer_gives_unknown_with_the_stored_values() {
    let body = |text: &str| Trouble::Body(text.to_owned());
    let cases = [
        (Trouble::Status(500), is_detail as fn(&Route) -> bool, CheckReason::MarketplaceError),
        (Trouble::Status(404), is_options, CheckReason::MarketplaceError),
        (Trouble::RetryAfterSeconds(600), Route::is_data, CheckReason::MarketplacePause),
        (Trouble::Slow(Duration::from_secs(9)), is_options, CheckReason::Timeout),
        (body("<html>"), is_detail, CheckReason::Unreadable),
        (body("[]"), is_options, CheckReason::Unreadable),
        (Trouble::Truncated, is_options, CheckReason::Unreadable),
    ];
    for (trouble, applies, reason) in cases {
        crawled_shop(1, async |shop| {
            let stored = shop.crawler.queries.products.get(shop.item(0)).await.unwrap().unwrap().product;
            shop.edit(0, |item| item.price += 500);
            shop.trouble(usize::MAX, trouble, applies);
            for _ in 0..2 {
                let began = shop.crawler.now();
                let answer = check(shop).await;
                assert_eq!((answer.availability, answer.reason), (Availability::Unknown, Some(reason)));
                assert_eq!((answer.price, &answer.options), (stored.price, &stored.options));
                assert!(answer.age_seconds > Some(60) && (shop.crawler.now() - began).num_milliseconds() < 5_500);
            }
        });
    }
}

#[test]
fn a_check_obeys_an_admins_pause_and_the_hours_limit() {
    shop_with(&[("CRAWLER_AGENT_PER_HOUR", "2")], 1, async |shop| {
        shop.run().await;
        shop.crawler.admin.switches.set_paused(Some(true), None).await.unwrap();
        let sent = shop.requests(|_| true);
        assert_eq!((check(shop).await.reason, shop.requests(|_| true)), (Some(CheckReason::Paused), sent));
        shop.crawler.admin.switches.set_paused(Some(false), None).await.unwrap();
        while check(shop).await.reason.is_none() {}
        assert_eq!(check(shop).await.reason, Some(CheckReason::NoBudget));
    });
}

#[test]
fn a_product_that_is_not_found_is_gone_but_only_a_listing_removes_it() {
    crawled_shop(3, async |shop| {
        shop.take_off_sale([0]);
        let answer = check(shop).await;
        assert_eq!((answer.availability, answer.reason), (Availability::Gone, Some(CheckReason::NotFound)));
        shop.pass_minutes(2).await;
        assert_eq!(changes(&shop.events()), [("listed", true.into(), false.into())]);
        assert_eq!(shop.news().await.len(), 1);
        assert_eq!(check(shop).await.reason, Some(CheckReason::Removed));
    });
}

#[test]
fn a_steep_fall_is_not_quoted_until_it_has_been_believed() {
    crawled_shop(3, async |shop| {
        let price = check(shop).await.price;
        shop.edit(0, |item| item.price /= 10);
        let answer = check(shop).await;
        assert_eq!((answer.price, answer.price_held, answer.market_price), (price, true, Some(price / 10)));
        shop.run().await;
        assert!(check(shop).await.price_held);
        shop.crawler.admin.holds.confirm_prices(&shop.id, Seen::default(), None).await.unwrap();
        let answer = check(shop).await;
        assert_eq!((answer.price, answer.price_held), (price / 10, false));
    });
}

#[test]
fn a_price_that_a_failed_check_has_seen_is_not_followed_by_the_older_one() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| item.price += 500);
        shop.trouble(1, Trouble::Slow(Duration::from_secs(9)), is_options);
        assert_eq!(check(shop).await.reason, Some(CheckReason::Timeout));
        let price = shop.market().catalogue.items[&shop.items[0]].price;
        assert_eq!(check_with(shop, 3_600.0, 5.0).await.price, price);
    });
}

#[test]
fn a_check_that_dies_does_not_hold_up_the_next() {
    crawled_shop(1, async |shop| {
        shop.trouble(2, Trouble::Slow(Duration::from_secs(15)), |route| is_detail(route) || is_options(route));
        tokio::time::timeout(Duration::from_secs(3), check_with(shop, 0.0, 25.0)).await.unwrap_err();
        assert_eq!(check(shop).await.availability, Availability::InStock);
    });
}

#[test]
fn of_sixty_checks_at_once_those_that_fit_are_answered_and_the_rest_are_told_at_once() {
    crawled_shop(60, async |shop| {
        let mut answered = 0;
        for _ in 0..3 {
            let began_at = shop.crawler.now();
            let timed = async |place| (shop.check(place, 0.0).await, shop.crawler.now() - began_at);
            for (answer, took) in join_all((0..60).map(timed)).await {
                if answer.availability == Availability::InStock {
                    answered += 1;
                } else {
                    assert_eq!((answer.reason, took.num_seconds()), (Some(CheckReason::NoBudget), 0));
                }
            }
        }
        assert!(answered >= 9, "{answered}");
        assert_eq!(shop.requests(Route::is_data), answered * 2);
    });
}
