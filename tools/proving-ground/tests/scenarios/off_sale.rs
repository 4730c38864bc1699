//! What is gone, sold out or unwatched does not stay on sale in silence.

use std::time::Duration;

use crawler_contract::ProblemKind;
use crawler_domain::{Availability, CheckReason, CrawlMode, SellerStatus, UnlistedReason};
use crawler_engine::{Seen, SellerChanges};
use crawler_simulator::Trouble;
use crawler_store::PageRequest;
use serde_json::json;

use crate::shop::{changes, crawled_shop, is_detail, is_options, outline};

#[test]
fn products_that_vanish_together_stay_on_sale_only_if_their_details_confirm_them() {
    crawled_shop(20, async |shop| {
        shop.take_off_sale(0..16);
        (16..18).for_each(|place| shop.edit(place, |item| item.listed = false));
        let news = shop.news().await;
        assert_eq!(changes(&news), vec![("listed", json!(true), json!(false)); 16]);
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![ProblemKind::HeldRemovals]));
        shop.take_off_sale([16]);
        assert_eq!(outline(&shop.news().await), [("UPDATED", shop.items[16], 2)]);
    });
}

#[test]
fn a_confirmation_removes_only_the_products_that_were_shown() {
    crawled_shop(20, async |shop| {
        let returning = shop.take_off_sale([0]);
        shop.take_off_sale(1..15);
        shop.news().await;
        let shown = shop.crawler.queries.holds.removals(&shop.id, &PageRequest::first(100)).await.unwrap();
        shop.put_back(returning);
        shop.take_off_sale([15]);
        shop.news().await;
        let seen = Seen { count: Some(15), as_of: Some(shown.as_of) };
        shop.crawler.admin.holds.confirm_removals(&shop.id, seen).await.unwrap();
        shop.come_to_rest().await.unwrap();
        let mut removed: Vec<_> = outline(&shop.events()).iter().map(|&(_, item, _)| item).collect();
        removed.sort_unstable();
        assert_eq!(removed, shop.items[1..15]);
    });
}

#[test]
fn a_check_that_finds_a_product_gone_unlists_it_until_its_detail_answers() {
    crawled_shop(2, async |shop| {
        shop.trouble(usize::MAX, Trouble::Status(404), is_detail);
        assert_eq!(shop.check(0, 0.0).await.availability, Availability::Gone);
        shop.pass_minutes(1).await;
        assert_eq!(shop.events()[0].data.product.unlisted_reason, Some(UnlistedReason::Gone));
        assert_eq!(shop.check(0, 3_600.0).await.availability, Availability::Gone);

        let list = async || shop.finish(shop.crawler.admin.runs.start_listing(&shop.id).await.unwrap().id).await;
        list().await.unwrap();
        assert_eq!(shop.events(), []);
        shop.market().calm_down();
        list().await.unwrap();
        assert_eq!(changes(&shop.events()), [("listed", json!(false), json!(true))]);
    });
}

#[test]
fn a_check_that_finds_another_seller_unlists_the_product() {
    crawled_shop(2, async |shop| {
        shop.edit(0, |item| item.seller = "other".to_owned());
        assert_eq!(shop.check(0, 0.0).await.reason, Some(CheckReason::OtherSeller));
        shop.pass_minutes(1).await;
        assert_eq!(changes(&shop.events()), [("listed", json!(true), json!(false))]);
    });
}

#[test]
fn a_check_that_ends_after_the_retirement_says_gone() {
    crawled_shop(1, async |shop| {
        shop.trouble(2, Trouble::Slow(Duration::from_secs(2)), |route| is_detail(route) || is_options(route));
        let retire = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            shop.crawler.admin.departures.retire(&shop.id, None).await.unwrap();
        };
        let (answer, ()) = futures::join!(shop.check(0, 0.0), retire);
        assert_eq!((answer.availability, answer.reason), (Availability::Gone, Some(CheckReason::Removed)));
    });
}

#[test]
fn a_detail_that_says_sold_out_is_believed_over_the_sizes() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| item.marked_sold_out = true);
        assert_eq!(changes(&shop.news().await), [("soldOut", json!(false), json!(true))]);
        assert_eq!((shop.news().await, shop.check(0, 0.0).await.availability), (vec![], Availability::SoldOut));
        shop.edit(0, |item| item.marked_sold_out = false);
        assert_eq!(changes(&shop.news().await), [("soldOut", json!(true), json!(false))]);
    });
}

#[test]
fn a_sold_out_detail_passes_when_the_options_cannot_be_read() {
    crawled_shop(1, async |shop| {
        shop.sell_out(0);
        shop.trouble(1, Trouble::RetryAfterSeconds(3_600), is_options);
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.pass_minutes(5).await;
        assert_eq!(changes(&shop.events()), [("soldOut", json!(false), json!(true))]);
    });
}

#[test]
fn a_restock_that_a_sweep_finds_has_the_detail_read_at_once() {
    crawled_shop(1, async |shop| {
        shop.sell_out(0);
        shop.news().await;
        let adaptive = SellerChanges {
            mode: Some(CrawlMode::Adaptive),
            daily_requests: Some(Some(300)),
            ..SellerChanges::default()
        };
        shop.change(adaptive).await;
        shop.edit(0, |item| item.stock.values_mut().for_each(|stock| *stock = 1));
        shop.market().log.clear();
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        shop.wait_until("the options are read", async || Ok(shop.requests(is_options) > 0)).await.unwrap();
        shop.pass_minutes(3).await;
        assert!(!shop.events().last().unwrap().data.product.sold_out);
    });
}

#[test]
fn a_seller_that_is_away_is_a_problem_until_a_detail_says_otherwise() {
    crawled_shop(3, async |shop| {
        "IDLE".clone_into(&mut shop.market().quirks.seller_status);
        assert_eq!(shop.check(0, 0.0).await.reason, Some(CheckReason::SellerAway));
        assert_eq!(shop.problems().await, [ProblemKind::SellerAway]);
        assert_eq!(shop.check(1, 3_600.0).await.reason, Some(CheckReason::SellerAway));
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![ProblemKind::SellerAway]));
        "ACTIVE".clone_into(&mut shop.market().quirks.seller_status);
        assert_eq!((shop.check(2, 0.0).await.availability, shop.problems().await), (Availability::InStock, vec![]));
    });
}

#[test]
fn an_inactive_seller_is_a_problem_until_it_is_retired() {
    crawled_shop(2, async |shop| {
        shop.set_price(0, 100);
        shop.news().await;
        shop.change(SellerChanges { status: Some(SellerStatus::Inactive), ..SellerChanges::default() }).await;
        shop.pass_minutes(2).await;
        assert_eq!(shop.problems().await, [ProblemKind::HeldPrices, ProblemKind::UnwatchedProducts]);
        shop.crawler.admin.departures.retire(&shop.id, None).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn a_seller_without_a_schedule_is_a_problem_after_three_intervals() {
    crawled_shop(2, async |shop| {
        tokio::time::sleep(Duration::from_hours(71)).await;
        shop.pass_minutes(1).await;
        assert_eq!(shop.problems().await, []);
        shop.pass_minutes(61).await;
        assert_eq!(shop.problems().await, [ProblemKind::UnwatchedProducts]);
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}
