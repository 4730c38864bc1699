//! Refreshes, listing runs and the times that are promised for them.

use crawler_contract::{ProblemKind, WaitReason};
use crawler_domain::{CrawlMode, RunId, RunStatus};
use crawler_engine::SellerChanges;
use crawler_simulator::{Route, Trouble};
use futures::future::join_all;

use crate::shop::{Shop, crawled_shop, is_listing, outline, shop_with};

/// Starts a run that wants more than the hour has.
async fn backlog(shop: &Shop, products: usize) -> RunId {
    shop.market().catalogue.add("large", products);
    let large = shop.register("large", &SellerChanges::default(), false).await.unwrap();
    shop.crawler.admin.runs.start(&large).await.unwrap().id
}

#[test]
fn asking_many_times_for_one_refresh_makes_one() {
    crawled_shop(2, async |shop| {
        let refresh = async || shop.crawler.admin.runs.refresh_product(shop.item(0)).await.unwrap();
        let runs = join_all((0..20).map(|_| refresh())).await;
        assert!(runs.iter().all(|&run| run == runs[0]));
        shop.finish(runs[0]).await.unwrap();
        assert_eq!(shop.requests(Route::is_data), 2);
        assert_ne!(refresh().await, runs[0]);
    });
}

#[test]
fn behind_a_spent_budget_a_refresh_goes_at_once_and_the_backlog_says_when_it_will_end() {
    shop_with(&[("CRAWLER_AGENT_PER_HOUR", "10")], 2, async |shop| {
        shop.run().await;
        let large = backlog(shop, 300).await;
        shop.pass_minutes(20).await;
        let waiting = shop.crawler.queries.runs.get(large).await.unwrap();
        assert_eq!(waiting.waiting.map(|waiting| waiting.reason), Some(WaitReason::Budget));

        let refresh = shop.crawler.admin.runs.refresh_product(shop.item(0)).await.unwrap();
        let promised = shop.crawler.queries.runs.get(refresh).await.unwrap().expected_end.unwrap();
        assert!((promised - shop.crawler.now()).num_seconds() < 60);
        shop.pass_minutes(2).await;
        assert_eq!(shop.crawler.queries.runs.get(refresh).await.unwrap().status, RunStatus::Completed);

        let ended = shop.finish(large).await.unwrap().run.completed_at.unwrap();
        assert!((ended - waiting.expected_end.unwrap()).num_minutes().abs() < 10, "{ended} {:?}", waiting.expected_end);
    });
}

#[test]
fn many_refreshes_hold_no_listing_back() {
    crawled_shop(200, async |shop| {
        for place in 0..200 {
            shop.crawler.admin.runs.refresh_product(shop.item(place)).await.unwrap();
        }
        backlog(shop, 1).await;
        shop.pass_minutes(1).await;
        assert!(shop.requests(is_listing) > 0 && shop.requests(Route::is_data) > 50);
    });
}

#[test]
fn a_listing_run_reads_only_what_has_come_or_gone() {
    crawled_shop(10, async |shop| {
        shop.edit(0, |item| item.price += 100);
        shop.edit(1, |item| item.name += " 2");
        shop.take_off_sale([2]);
        let new = shop.market().catalogue.add("shop", 1)[0];
        let run = shop.crawler.admin.runs.start_listing(&shop.id).await.unwrap().id;
        assert_eq!(shop.finish(run).await.unwrap().tally.total, 4);
        let events = shop.events();
        let mut events = outline(&events);
        events.sort_unstable();
        assert_eq!(
            events,
            [
                ("CREATED", new, 1),
                ("REMOVED", shop.items[2], 2),
                ("UPDATED", shop.items[0], 2),
                ("UPDATED", shop.items[1], 2)
            ]
        );
    });
}

#[test]
fn a_failing_listing_says_what_was_answered_and_promises_no_end() {
    crawled_shop(2, async |shop| {
        shop.trouble(usize::MAX, Trouble::Status(503), is_listing);
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.pass_minutes(1).await;
        let status = shop.crawler.queries.status.get().await.unwrap();
        let waiting = status.waiting.unwrap();
        assert_eq!((status.backlog.expected_end, waiting.reason), (None, WaitReason::Retry));
        assert!(waiting.message.contains("503") && waiting.next_try_at.is_some(), "{waiting:?}");
    });
}

#[test]
fn allowances_beyond_the_pool_are_a_problem() {
    crawled_shop(2, async |shop| {
        let allow = async |requests| {
            shop.change(SellerChanges {
                mode: Some(CrawlMode::Adaptive),
                daily_requests: Some(Some(requests)),
                ..SellerChanges::default()
            })
            .await;
            shop.problems().await
        };
        assert_eq!(allow(86_401).await, []);
        shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
        assert_eq!(shop.problems().await, [ProblemKind::Overcommitted]);
        shop.pass_minutes(3).await;
        assert_eq!(shop.problems().await, [ProblemKind::Overcommitted]);
        assert_eq!(allow(86_400).await, []);
    });
}

#[test]
fn a_quiet_pool_uses_the_few_agents_that_hold_a_token() {
    crawled_shop(20, async |shop| {
        shop.run().await;
        assert!(shop.requests(|route| *route == Route::Home) <= 2);
    });
}
