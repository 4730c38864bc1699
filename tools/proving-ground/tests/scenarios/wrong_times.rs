//! Responses that are older than they look, and a clock that is put back.

use std::time::Duration;

use chrono::TimeDelta;
use crawler_contract::ProblemKind;
use crawler_domain::{Availability, CrawlMode};
use crawler_engine::{DeliveryError, Seen, SellerChanges};
use crawler_simulator::{Route, Trouble};

use crate::shop::{Shop, is_detail, is_listing, is_options, new_shop, outline};

/// Tells a story about a shop whose first crawl, 90 minutes ago, a cache has kept.
fn cached_shop(products: usize, story: impl AsyncFnOnce(&Shop)) {
    new_shop(products, async |shop| {
        shop.market().quirks.has_cache = true;
        shop.news().await;
        tokio::time::sleep(Duration::from_secs(5_400)).await;
        story(shop).await;
    });
}

/// Tells a story about a shop that was first crawled under a clock that ran nine hours ahead, as it still does.
fn shop_ahead_of_time(products: usize, story: impl AsyncFnOnce(&Shop)) {
    new_shop(products, async |shop| {
        shop.set_clock_ahead(TimeDelta::hours(9));
        shop.news().await;
        story(shop).await;
    });
}

#[test]
fn an_old_copy_neither_restocks_a_product_nor_answers_a_check() {
    cached_shop(1, async |shop| {
        shop.sell_out(0);
        shop.news().await;
        shop.trouble(usize::MAX, Trouble::OldCopy, |route| is_detail(route) || is_options(route));
        let run = shop.run().await;
        assert!(shop.warnings(&run).await.contains("a cache answered"));
        shop.market().log.clear();
        assert_eq!((shop.check(0, 0.0).await.availability, shop.events()), (Availability::Unknown, vec![]));
        assert!(shop.market().log.iter().filter(|request| request.route.is_data()).all(|request| request.no_cache));
    });
}

#[test]
fn an_old_copy_of_a_listing_brings_back_no_price_or_product_and_removes_none() {
    cached_shop(2, async |shop| {
        shop.edit(0, |item| item.price += 1_000);
        shop.take_off_sale([1]);
        shop.market().catalogue.add("shop", 1);
        assert_eq!(shop.news().await.len(), 3);
        shop.trouble(usize::MAX, Trouble::OldCopy, is_listing);
        assert_eq!((shop.news().await, shop.news().await), (vec![], vec![]));
        assert_eq!(shop.problems().await, [ProblemKind::StaleSeller]);
    });
}

#[test]
fn new_responses_win_once_the_clock_is_put_back() {
    shop_ahead_of_time(3, async |shop| {
        shop.set_clock_ahead(TimeDelta::zero());
        shop.sell_out(0);
        assert_eq!(shop.check(0, 86_400.0).await.availability, Availability::Unknown, "the limiter is still ahead");
        shop.pass_minutes(1).await;
        assert_eq!(shop.check(0, 86_400.0).await.availability, Availability::SoldOut);
        shop.edit(1, |item| item.price += 1_000);
        shop.take_off_sale([2]);
        let mut news = shop.news().await;
        news.sort_by_key(|event| event.data.product.item_no);
        let expected = [("UPDATED", shop.items[0], 2), ("UPDATED", shop.items[1], 2), ("REMOVED", shop.items[2], 2)];
        assert_eq!(outline(&news), expected);
    });
}

#[test]
fn no_wait_lasts_until_the_clock_has_caught_up() {
    shop_ahead_of_time(2, async |shop| {
        shop.receiver.answer_with(|_| Err(DeliveryError::Unreachable("down".to_owned())));
        shop.edit(0, |item| item.price += 1_000);
        shop.trouble(1, Trouble::RetryAfterSeconds(600), is_options);
        let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
        shop.pass_minutes(4).await;
        shop.market().log.clear();

        shop.set_clock_ahead(TimeDelta::zero());
        shop.receiver.accept_all();
        shop.pass_minutes(5).await;
        assert_eq!(shop.requests(|_| true), 0, "what was left of the pause is served");
        shop.pass_minutes(10).await;
        assert!(!shop.crawler.queries.runs.report(run).await.unwrap().run.is_open());
        assert_eq!(shop.events().len(), 1);
    });
}

#[test]
fn sweeps_go_on_and_holds_can_be_confirmed_once_the_clock_is_put_back() {
    shop_ahead_of_time(2, async |shop| {
        let adaptive = SellerChanges {
            mode: Some(CrawlMode::Adaptive),
            daily_requests: Some(Some(900)),
            ..SellerChanges::default()
        };
        shop.change(adaptive).await;
        shop.set_price(0, 100);
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        shop.come_to_rest().await.unwrap();

        shop.set_clock_ahead(TimeDelta::zero());
        shop.market().log.clear();
        shop.pass_minutes(65).await;
        assert_eq!(shop.requests(|route| matches!(route, Route::Minishop { .. })), 2);
        assert_eq!(shop.problems().await, [ProblemKind::HeldPrices]);
        let seen = Seen { count: None, as_of: Some(shop.held_prices().await.as_of) };
        assert_eq!(shop.crawler.admin.holds.confirm_prices(&shop.id, seen, None).await.unwrap().count, 1);
    });
}
