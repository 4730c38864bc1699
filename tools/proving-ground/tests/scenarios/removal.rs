use crawler_contract::{EventType, ProblemKind};
use crawler_domain::{RunStatus, Seller};
use crawler_engine::Seen;
use crawler_simulator::{Route, Trouble};
use serde_json::json;

use crate::shop::{changes, crawled_shop, is_detail, outline};

#[test]
fn a_product_is_removed_once_its_detail_is_gone_and_returns_as_created() {
    for status in [404, 410] {
        crawled_shop(6, async |shop| {
            shop.market().quirks.gone_status = status;
            let gone = shop.take_off_sale([2]);
            let removed = shop.news().await;
            assert_eq!(outline(&removed), [("REMOVED", shop.items[2], 2)]);
            assert_eq!(shop.crawler.store().get::<Seller>(&shop.id).await.unwrap().unwrap().total_product_count, 5);

            shop.put_back(gone);
            let returned = shop.news().await;
            assert_eq!(outline(&returned), [("CREATED", shop.items[2], 3)]);
            assert_eq!(returned[0].data.product.product_id, removed[0].data.product.product_id);
        });
    }
}

#[test]
fn a_product_that_passes_to_another_seller_is_removed() {
    crawled_shop(6, async |shop| {
        shop.edit(0, |item| item.seller = "rival".into());
        assert_eq!(outline(&shop.news().await), [("REMOVED", shop.items[0], 2)]);
    });
}

#[test]
fn a_product_that_two_listings_lack_but_whose_detail_answers_is_unlisted_and_still_read() {
    crawled_shop(6, async |shop| {
        shop.edit(0, |item| item.listed = false);
        assert_eq!(shop.news().await, []);
        assert_eq!(changes(&shop.news().await), [("listed", json!(true), json!(false))]);
        shop.edit(0, |item| item.description = "new".into());
        assert_eq!(changes(&shop.news().await)[0].0, "description");
        shop.edit(0, |item| item.listed = true);
        assert_eq!(changes(&shop.news().await), [("listed", json!(false), json!(true))]);
    });
}

#[test]
fn a_404_for_a_listed_product_is_only_a_warning() {
    crawled_shop(3, async |shop| {
        shop.trouble(1, Trouble::Status(404), is_detail);
        let report = shop.run().await;
        assert_eq!((report.tally.failed, report.tally.warnings, shop.events()), (0, 1, vec![]));
    });
}

#[test]
fn a_missing_product_whose_detail_fails_is_kept() {
    crawled_shop(6, async |shop| {
        let missing = shop.take_off_sale([0])[0].item_no;
        shop.trouble(9, Trouble::Status(500), move |route| *route == Route::Detail { item: missing });
        assert_eq!((shop.run().await.tally.failed, shop.events()), (1, vec![]));
    });
}

#[test]
fn mass_removals_are_held_until_an_admin_confirms_them() {
    for (before, after) in [(500, 0), (27, 1)] {
        crawled_shop(before, async |shop| {
            shop.take_off_sale(after..before);
            let unlisted = vec![("listed", json!(true), json!(false)); before - after];
            assert_eq!((changes(&shop.news().await), shop.news().await), (unlisted, vec![]));
            assert_eq!(shop.problems().await, [ProblemKind::HeldRemovals]);

            shop.crawler.admin.holds.confirm_removals(&shop.id, Seen::default()).await.unwrap();
            shop.come_to_rest().await.unwrap();
            let events = shop.events();
            assert_eq!((events.len(), shop.problems().await), (before - after, vec![]));
            assert!(events.iter().all(|event| event.kind == EventType::ProductRemoved));
        });
    }
}

#[test]
fn held_removals_lapse_when_the_products_return() {
    crawled_shop(12, async |shop| {
        let gone = shop.take_off_sale(0..12);
        shop.news().await;
        shop.put_back(gone);
        let relisted = vec![("listed", json!(false), json!(true)); 12];
        assert_eq!((changes(&shop.news().await), shop.problems().await), (relisted, vec![]));
        assert_eq!(shop.crawler.admin.holds.confirm_removals(&shop.id, Seen::default()).await.unwrap().count, 0);
    });
}

#[test]
fn nothing_is_removed_when_page_two_of_five_fails() {
    crawled_shop(25, async |shop| {
        shop.market().quirks.largest_page = 5;
        shop.take_off_sale([0]);
        shop.edit(24, |item| item.price += 1);
        shop.trouble(9, Trouble::Status(500), |route| matches!(route, Route::Minishop { page: 1, .. }));
        let run = shop.run().await.run;
        assert_eq!(run.status, RunStatus::Failed);
        assert!(run.error.as_ref().unwrap().contains("page 2: the listing: HTTP 500"), "{:?}", run.error);
        assert_eq!(outline(&shop.events()), [("UPDATED", shop.items[24], 2)]);
        assert_eq!(shop.problems().await, [ProblemKind::FailedRun, ProblemKind::FailingProducts]);
    });
}

#[test]
fn nothing_is_removed_after_a_listing_that_falls_short_of_its_total() {
    crawled_shop(10, async |shop| {
        shop.take_off_sale([0]);
        shop.market().quirks.phantom_items = 1;
        let report = shop.run().await;
        assert!(shop.warnings(&report).await.contains("announced 10 products and showed 9"));
        assert_eq!(shop.events(), []);
    });
}

#[test]
fn a_deleted_product_is_unlisted_after_two_listings_whatever_its_detail_answers() {
    let answers = [Trouble::Body(r#"{"moduleList":[]}"#.into()), Trouble::Status(500), Trouble::Redirect("/".into())];
    for answer in answers {
        crawled_shop(6, async |shop| {
            let item = shop.take_off_sale([0])[0].item_no;
            shop.trouble(usize::MAX, answer, move |route| *route == Route::Detail { item });
            assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![ProblemKind::FailingProducts]));
            assert_eq!(changes(&shop.news().await), [("listed", json!(true), json!(false))]);
            assert_eq!(shop.problems().await, []);
        });
    }
}

#[test]
fn removals_are_not_confirmed_once_more_are_held_than_the_admin_saw() {
    crawled_shop(40, async |shop| {
        shop.take_off_sale(0..22);
        shop.news().await;
        shop.take_off_sale(22..40);
        shop.news().await;
        let refusal = shop
            .crawler
            .admin
            .holds
            .confirm_removals(&shop.id, Seen { count: Some(22), as_of: None })
            .await
            .unwrap_err();
        assert!(refusal.to_string().contains("40 are held now"), "{refusal}");
        shop.come_to_rest().await.unwrap();
        assert_eq!(shop.events(), []);
    });
}

#[test]
fn a_product_that_moves_to_another_seller_keeps_its_demand() {
    crawled_shop(2, async |shop| {
        let weights = [(shop.item(0), crawler_domain::Demand::new(7.0).unwrap())].into();
        shop.crawler.admin.demand.set(None, &weights).await.unwrap();
        shop.edit(0, |item| item.seller = "rival".into());
        shop.crawl(&shop.register("rival", &Default::default(), false).await.unwrap()).await.unwrap();
        let moved = shop.crawler.queries.products.get(shop.item(0)).await.unwrap().unwrap();
        assert_eq!((moved.product.seller_id.as_str(), moved.demand), ("rival", 7.0));
    });
}

#[test]
fn a_seller_is_retired_during_its_first_crawl_by_the_count_that_was_shown() {
    crate::shop::new_shop(400, async |shop| {
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        let count = async || shop.crawler.queries.sellers.all().await.unwrap()[0].total_product_count;
        shop.wait_until("some are announced", async || Ok(count().await > 0)).await.unwrap();
        let shown = count().await;
        shop.pass_minutes(1).await;
        assert!((shown + 1..400).contains(&count().await));
        assert!(shop.crawler.admin.departures.retire(&shop.id, Some(400)).await.is_err());
        shop.crawler.admin.departures.retire(&shop.id, Some(shown)).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert_eq!((count().await, shop.receiver.catalogue().len()), (0, 0));
    });
}
