use crawler_contract::ProblemKind;
use crawler_domain::{ListingKind, RunStatus};
use crawler_engine::SellerChanges;
use crawler_marketplace::OTHER_MINISHOP_PATH;
use crawler_simulator::{Route, Trouble};

use crate::shop::{Shop, crawled_shop, new_shop};

/// Enough for more than one page of the search.
const PRODUCTS: usize = 100;

/// Stores the products of the search's first page, and completes no listing.
async fn cancel_a_run_in_mid_listing(shop: &Shop) {
    shop.trouble(1, Trouble::RetryAfterSeconds(600), |route| matches!(route, Route::Search { page: 2, .. }));
    let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
    shop.pass_minutes(3).await;
    shop.crawler.admin.runs.cancel(run).await.unwrap();
    shop.come_to_rest().await.unwrap();
    let stored = shop.crawler.store().products().catalogue(&shop.id).await.unwrap();
    assert!((1..PRODUCTS).contains(&stored.len()), "{} products are stored", stored.len());
}

async fn run_with_nothing_on_sale(shop: &Shop) {
    let items = shop.take_off_sale(0..PRODUCTS);
    shop.run().await;
    shop.put_back(items);
}

async fn check_that_the_search_is_found(shop: &Shop) {
    assert_eq!(shop.news().await.len(), PRODUCTS);
    assert_eq!(shop.crawler.queries.sellers.get(&shop.id).await.unwrap().listing, ListingKind::Search);
}

#[test]
fn a_new_seller_finds_the_listing_that_works_and_remembers_it() {
    for (path, listing) in [(OTHER_MINISHOP_PATH, ListingKind::Minishop), ("/withdrawn", ListingKind::Search)] {
        new_shop(3, async |shop| {
            shop.market().quirks.minishop_path = path.into();
            let report = shop.run().await;
            assert_eq!((report.run.status, shop.events().len()), (RunStatus::Completed, 3));
            assert!(shop.warnings(&report).await.contains("was not found"));
            assert_eq!(shop.crawler.queries.sellers.get(&shop.id).await.unwrap().listing, listing);

            shop.market().log.clear();
            shop.news().await;
            assert_eq!(shop.requests(|route| *route == Route::Unknown), 0);
        });
    }
}

#[test]
fn an_empty_listing_after_a_cancelled_one_does_not_end_first_contact() {
    new_shop(PRODUCTS, async |shop| {
        shop.market().quirks.minishop_path = "/withdrawn".into();
        cancel_a_run_in_mid_listing(shop).await;
        run_with_nothing_on_sale(shop).await;
        check_that_the_search_is_found(shop).await;
    });
}

#[test]
fn a_cancelled_listing_after_an_empty_one_does_not_end_first_contact() {
    new_shop(PRODUCTS, async |shop| {
        shop.market().quirks.minishop_path = "/withdrawn".into();
        run_with_nothing_on_sale(shop).await;
        cancel_a_run_in_mid_listing(shop).await;
        check_that_the_search_is_found(shop).await;
    });
}

#[test]
fn a_minishop_that_has_emptied_and_then_goes_is_a_failed_run() {
    crawled_shop(PRODUCTS, async |shop| {
        run_with_nothing_on_sale(shop).await;
        shop.market().quirks.minishop_path = "/withdrawn".into();
        assert_eq!(shop.run().await.run.status, RunStatus::Failed);
    });
}

#[test]
fn a_minishop_that_has_worked_and_then_goes_is_a_failed_run() {
    crawled_shop(3, async |shop| {
        shop.market().quirks.minishop_path = "/withdrawn".into();
        assert_eq!(shop.run().await.run.status, RunStatus::Failed);
        assert_eq!((shop.events(), shop.problems().await), (vec![], vec![ProblemKind::FailedRun]));
    });
}

#[test]
fn a_mistyped_seller_is_a_problem_until_it_lists_a_product() {
    crawled_shop(1, async |shop| {
        let mistyped = shop.register("shpo", &SellerChanges::default(), false).await.unwrap();
        shop.crawl(&mistyped).await.unwrap();
        assert_eq!(shop.problems().await, [ProblemKind::EmptySeller]);
        shop.market().catalogue.add("shpo", 1);
        shop.crawl(&mistyped).await.unwrap();
        assert_eq!(shop.problems().await, []);
    });
}
