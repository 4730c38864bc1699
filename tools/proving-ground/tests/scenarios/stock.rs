//! What is sold out must be seen to be, and what is in stock must not lose its sizes.

use crawler_contract::ProblemKind;
use crawler_domain::RunStatus;
use crawler_simulator::{Route, Trouble};
use serde_json::json;

use crate::shop::{changes, crawled_shop, is_options, outline};

#[test]
fn a_stock_below_zero_is_sold_out() {
    crawled_shop(1, async |shop| {
        shop.market().quirks.oversells = true;
        shop.sell_out(0);
        let product = shop.news().await.remove(0).data.product;
        assert_eq!((product.sold_out, product.total_stock, shop.problems().await), (true, Some(0), vec![]));
    });
}

#[test]
fn a_product_behind_a_page_that_always_fails_is_still_read() {
    crawled_shop(20, async |shop| {
        shop.market().quirks.largest_page = 5;
        shop.trouble(usize::MAX, Trouble::Status(500), |route| matches!(route, Route::Minishop { page: 2, .. }));
        shop.sell_out(0);
        assert_eq!(shop.run().await.run.status, RunStatus::Failed);
        let news = shop.events();
        assert_eq!((outline(&news), news[0].data.product.sold_out), (vec![("UPDATED", shop.items[0], 2)], true));
    });
}

#[test]
fn a_refresh_that_reads_no_stock_fails_and_leaves_the_checked_time() {
    let renamed = |item: u64| json!([{"optionNo": item * 40, "itemNo": item, "size": "IT 38", "quantity": 0}]);
    for is_renamed in [false, true] {
        crawled_shop(1, async |shop| {
            let checked_at =
                async || shop.crawler.queries.products.get(shop.item(0)).await.unwrap().unwrap().stock_checked_at;
            let before = checked_at().await;
            let body = Trouble::Body(renamed(shop.items[0]).to_string());
            shop.trouble(usize::MAX, if is_renamed { body } else { Trouble::Status(404) }, is_options);
            let refresh = shop.crawler.admin.runs.refresh_product(shop.item(0)).await.unwrap();
            assert_eq!(shop.finish(refresh).await.unwrap().run.status, RunStatus::Failed);
            assert_eq!(checked_at().await, before);
            assert_eq!(shop.problems().await.len(), 1);
        });
    }
}

#[test]
fn one_run_of_empty_option_lists_takes_no_size_away() {
    crawled_shop(150, async |shop| {
        shop.trouble(usize::MAX, Trouble::Body("[]".into()), is_options);
        let report = shop.run().await;
        assert_eq!((report.tally.warnings, shop.events()), (150, vec![]));
        assert_eq!(shop.problems().await, [ProblemKind::UnreadableData]);
        shop.market().calm_down();
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![]));
    });
}

#[test]
fn options_that_are_really_gone_are_believed_in_the_second_run() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| item.stock.clear());
        assert_eq!(shop.news().await, []);
        assert_eq!(shop.news().await.pop().unwrap().data.product.options, []);
    });
}

#[test]
fn options_that_go_to_zero_and_then_away_stay_sold_out_while_the_detail_is_older() {
    crawled_shop(1, async |shop| {
        let item = shop.items[0];
        shop.trouble(usize::MAX, Trouble::Status(500), move |route| *route == Route::Detail { item });
        shop.sell_out(0);
        shop.run().await;
        shop.edit(0, |item| item.stock.clear());
        shop.run().await;
        shop.run().await;
        let news = shop.events();
        assert_eq!((news.len(), &news[1].data.product.options), (2, &vec![]));
        assert!(news.iter().all(|event| event.data.product.sold_out));
    });
}

#[test]
fn a_sale_that_ends_leaves_no_list_price() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| (item.price, item.original_price) = (1_200_000, 0));
        let product = shop.news().await.remove(0).data.product;
        assert_eq!((product.price, product.original_price), (1_200_000, None));
    });
}

#[test]
fn another_spelling_is_no_change_and_hides_none() {
    crawled_shop(3, async |shop| {
        shop.market().quirks.respelt = true;
        assert_eq!((shop.news().await, shop.problems().await), (vec![], vec![]));
        shop.edit(0, |item| item.price = 888_000);
        let news = shop.news().await;
        assert_eq!(
            changes(&news).iter().map(|(field, _, to)| (*field, to)).collect::<Vec<_>>(),
            [("price", &json!(888_000))]
        );
    });
}
