use crawler_contract::ProblemKind;
use crawler_domain::{ListingKind, RunStatus};
use crawler_engine::SellerChanges;
use crawler_marketplace::OTHER_MINISHOP_PATH;
use crawler_simulator::Route;

use crate::shop::{crawled_shop, new_shop};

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
