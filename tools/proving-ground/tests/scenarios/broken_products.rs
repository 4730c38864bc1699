//! One bad thing must not stop the rest.

use crawler_contract::ProblemKind;
use crawler_domain::RunStatus;
use crawler_engine::SellerChanges;
use crawler_simulator::{Route, Trouble};

use crate::shop::{Shop, crawled_shop};

fn break_products(shop: &Shop, count: usize, status: u16) {
    let broken = shop.items[..count].to_vec();
    shop.trouble(
        usize::MAX,
        Trouble::Status(status),
        move |route| matches!(route, Route::Detail { item } | Route::Options { item } if broken.contains(item)),
    );
}

#[test]
fn broken_products_spend_their_own_attempts_and_cost_another_seller_nothing() {
    for (count, status) in [(12, 500), (6, 400)] {
        crawled_shop(30, async |shop| {
            break_products(shop, count, status);
            shop.market().catalogue.add("other", 10);
            let other = shop.register("other", &SellerChanges::default(), false).await.unwrap();
            let run = shop.crawler.admin.runs.start(&shop.id).await.unwrap().id;
            let others = shop.crawl(&other).await.unwrap();
            assert_eq!((others.run.status, others.tally.failed, shop.events().len()), (RunStatus::Completed, 0, 10));

            let report = shop.finish(run).await.unwrap();
            assert_eq!((report.run.status, report.tally.failed), (RunStatus::Completed, 2 * count as i64));
            let status = shop.crawler.queries.status.get().await.unwrap();
            assert!(status.pool_pause.is_none(), "{:?}", status.pool_pause);
            assert_eq!(shop.problems().await, [ProblemKind::FailingProducts]);
        });
    }
}

#[test]
fn a_product_that_keeps_failing_is_asked_for_less_and_less_often() {
    crawled_shop(3, async |shop| {
        break_products(shop, 1, 500);
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        shop.come_to_rest().await.unwrap();
        let mut asked = Vec::new();
        for _ in 0..10 {
            tokio::time::sleep(std::time::Duration::from_hours(24)).await;
            shop.market().log.clear();
            shop.crawler.relay.scheduler.starter.fire(&shop.id, shop.crawler.now()).await.unwrap();
            shop.come_to_rest().await.unwrap();
            asked.push(shop.requests(|route| *route == Route::Options { item: shop.items[0] }) > 0);
        }
        assert_eq!(asked, [true, true, true, false, true, false, false, false, false, false]);
        assert_eq!(shop.problems().await, [ProblemKind::FailingProducts]);
    });
}
