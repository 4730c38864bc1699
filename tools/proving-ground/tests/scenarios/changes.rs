use crawler_contract::ProblemKind;
use crawler_domain::RunStatus;
use crawler_simulator::{Route, Trouble};
use serde_json::json;

use crate::shop::{changes, crawled_shop, is_detail, is_listing, new_shop, outline};

#[test]
fn a_first_crawl_takes_one_request_a_page_and_two_a_product() {
    new_shop(30, async |shop| {
        let report = shop.run().await;
        assert_eq!((report.tally.total, report.tally.completed, report.tally.failed), (61, 61, 0));
        assert_eq!(shop.requests(Route::is_data), 61);
        assert_eq!(shop.requests(|route| *route == Route::Robots), 1);
        assert_eq!(report.tally.requests as usize, shop.requests(|_| true));
        assert!(outline(&shop.events()).iter().all(|&(kind, _, version)| (kind, version) == ("CREATED", 1)));
    });
}

#[test]
fn reordered_keys_and_options_are_no_change() {
    crawled_shop(5, async |shop| {
        let archived = shop.archived_keys().len();
        shop.market().quirks.reordered = true;
        assert_eq!(shop.news().await, []);
        assert_eq!(shop.archived_keys().len(), archived);
    });
}

#[test]
fn a_price_as_text_and_then_as_a_number_is_no_change() {
    new_shop(1, async |shop| {
        shop.edit(0, |item| (item.price, item.original_price) = (39_000, 78_000));
        assert_eq!(shop.news().await[0].data.product.price, 39_000);
        shop.market().quirks.prices_as_numbers = true;
        assert_eq!(shop.news().await, []);
    });
}

#[test]
fn a_200_that_cannot_be_understood_is_one_failed_attempt_and_no_event() {
    let is_options: fn(&Route) -> bool = |route| matches!(route, Route::Options { .. });
    for applies in [is_listing, is_detail, is_options] {
        for trouble in [Trouble::Body("{}".into()), Trouble::Body("<html>점검 중</html>".into()), Trouble::Truncated]
        {
            crawled_shop(1, async |shop| {
                shop.trouble(1, trouble, applies);
                assert_eq!(shop.news().await, []);
                assert_eq!(shop.requests(applies), 2);
                assert_eq!(shop.archived_keys().iter().filter(|key| key.starts_with("unreadable/")).count(), 1);
            });
        }
    }
}

#[test]
fn a_renamed_price_field_is_a_problem_until_it_recovers() {
    crawled_shop(8, async |shop| {
        shop.market().quirks.price_key = "salePrice".into();
        let report = shop.run().await;
        assert_eq!((report.run.status, shop.events()), (RunStatus::Completed, vec![]));
        assert!(shop.warnings(&report).await.contains("price is missing"));
        assert_eq!(shop.problems().await, [ProblemKind::UnreadableData]);

        shop.market().quirks.price_key = "price".into();
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![]));
    });
}

#[test]
fn a_price_of_zero_keeps_the_stored_price_and_the_product_listed() {
    crawled_shop(4, async |shop| {
        let before = shop.market().catalogue.items[&shop.items[0]].price;
        shop.edit(0, |item| item.price = 0);
        for _ in 0..2 {
            let report = shop.run().await;
            assert!(shop.warnings(&report).await.contains(&format!("item {}: price", shop.items[0])));
        }
        assert_eq!(shop.events(), []);
        shop.edit(0, |item| item.price = 500_000);
        assert_eq!(changes(&shop.news().await), [("price", json!(before), json!(500_000))]);
    });
}

#[test]
fn a_description_of_a_megabyte_arrives_whole() {
    crawled_shop(1, async |shop| {
        let long = "<p>긴 설명</p>".repeat(62_000);
        assert!(long.len() > 1024 * 1024);
        shop.edit(0, |item| item.description.clone_from(&long));
        let events = shop.news().await;
        assert!(events[0].data.product.description.as_ref() == Some(&long));
        assert!(events[0].data.changes[0].to == json!(long));
    });
}

#[test]
fn a_product_too_large_for_one_database_item_arrives_whole() {
    new_shop(1, async |shop| {
        shop.edit(0, |item| item.stock = (1..=12_000).map(|option| (option, 1)).collect());
        assert_eq!(shop.news().await[0].data.product.options.len(), 12_000);
    });
}

#[test]
fn selling_the_last_piece_changes_the_stock_and_sold_out() {
    new_shop(1, async |shop| {
        shop.edit(0, |item| item.stock = [(7, 1)].into());
        shop.news().await;
        shop.edit(0, |item| item.stock = [(7, 0)].into());
        let expected = [("soldOut", json!(false), json!(true)), ("options.7.stock", json!(1), json!(0))];
        assert_eq!(changes(&shop.news().await), expected);
    });
}

#[test]
fn a_description_is_sent_inert_and_a_change_to_its_script_alone_is_none() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| item.description = "<p onclick='go()'>울</p><script>go(1)</script>".to_owned());
        assert_eq!(changes(&shop.news().await)[0].2, "<p>울</p>");
        shop.edit(0, |item| item.description = "<p>울</p><script>go(2)</script>".to_owned());
        assert_eq!(shop.news().await, []);
        shop.edit(0, |item| item.description = "<div>".repeat(100_000));
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![ProblemKind::UnreadableData]));
    });
}
