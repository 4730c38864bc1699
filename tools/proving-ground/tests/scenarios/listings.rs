use crawler_contract::ProblemKind;
use crawler_domain::{ListingKind, RunStatus, TaskStatus};
use crawler_engine::SellerChanges;
use crawler_simulator::{Route, Trouble};

use crate::shop::{is_listing, new_shop, outline, shop_with};

#[test]
fn the_minishop_is_read_whole_however_its_pages_work() {
    for first_page in [0, 1] {
        for largest_page in [4, 500] {
            for missing_page_status in [None, Some(404), Some(400)] {
                new_shop(10, async |shop| {
                    {
                        let quirks = &mut shop.market().quirks;
                        (quirks.first_page, quirks.largest_page, quirks.missing_page_status) =
                            (first_page, largest_page, missing_page_status);
                    }
                    assert_eq!(shop.news().await.len(), 10);
                    assert!(shop.requests(is_listing) <= 10usize.div_ceil(largest_page) + first_page);
                    shop.take_off_sale([3]);
                    assert_eq!(outline(&shop.news().await), [("REMOVED", shop.items[3], 2)]);
                    shop.market().catalogue.items.clear();
                    let kinds: Vec<_> = outline(&shop.news().await).iter().map(|(kind, ..)| kind.to_string()).collect();
                    assert_eq!(
                        (kinds, shop.problems().await),
                        (vec!["UPDATED".to_owned(); 9], vec![ProblemKind::HeldRemovals])
                    );
                });
            }
        }
    }
}

#[test]
fn a_server_error_for_page_zero_is_harmless_only_where_pages_count_from_one() {
    for (first_page, status) in [(1, RunStatus::Completed), (0, RunStatus::Failed)] {
        new_shop(10, async |shop| {
            shop.market().quirks.first_page = first_page;
            shop.market().quirks.largest_page = 4;
            shop.trouble(9, Trouble::Status(500), |route| matches!(route, Route::Minishop { page: 0, .. }));
            assert_eq!(shop.run().await.run.status, status);
        });
    }
}

#[test]
fn the_minishop_path_is_a_setting() {
    shop_with(&[("CRAWLER_MINISHOP_PATH", "/elsewhere")], 2, async |shop| {
        shop.market().quirks.minishop_path = "/elsewhere".into();
        assert_eq!(shop.news().await.len(), 2);
        assert_eq!(shop.requests(|route| matches!(route, Route::Unknown | Route::Search { .. })), 0);
    });
}

#[test]
fn a_listing_of_forty_pages_takes_no_chain_of_messages() {
    new_shop(40, async |shop| {
        shop.market().quirks.largest_page = 1;
        shop.crawler.admin.runs.start(&shop.id).await.unwrap();
        shop.invoke_relay(std::time::Duration::ZERO);
        tokio::time::sleep(std::time::Duration::from_secs(120)).await;
        assert_eq!((shop.requests(is_listing), shop.messages_handled()), (40, 1));
        assert_eq!(shop.news().await.len(), 40);
    });
}

#[test]
fn a_listing_too_long_for_one_invocation_carries_on_where_it_stopped() {
    shop_with(&[("CRAWLER_POOL_PER_SECOND", "0.5")], 60, async |shop| {
        shop.market().quirks.largest_page = 1;
        assert_eq!((shop.news().await.len(), shop.requests(is_listing)), (60, 60));
    });
}

#[test]
fn a_search_leaves_other_sellers_items_alone() {
    new_shop(45, async |shop| {
        shop.use_search().await;
        let foreign = ["rival", "stranger"].map(|seller| shop.market().catalogue.add(seller, 1)[0]);
        foreign
            .iter()
            .for_each(|item| shop.market().catalogue.items.get_mut(item).unwrap().name = "better than shop".into());
        shop.crawl(&shop.register("rival", &SellerChanges::default(), false).await.unwrap()).await.unwrap();
        assert_eq!(outline(&shop.events()), [("CREATED", foreign[0], 1)]);

        let events = shop.news().await;
        assert!(events.len() == 45 && events.iter().all(|event| shop.items.contains(&event.data.product.item_no)));
        shop.market().log.clear();
        assert_eq!(shop.news().await, []);
        assert_eq!(
            shop.requests(
                |route| matches!(route, Route::Detail { item } | Route::Options { item } if foreign.contains(item))
            ),
            0
        );
    });
}

#[test]
fn a_search_whose_cursor_loops_ends_and_removes_nothing() {
    new_shop(45, async |shop| {
        shop.use_search().await;
        shop.news().await;
        shop.take_off_sale([0]);
        shop.market().quirks.search_loops = true;
        let run = shop.run().await.run;
        assert!(run.error.as_ref().unwrap().contains("cursor leads back"));
        assert_eq!((shop.requests(is_listing), shop.events()), (4, vec![]));
    });
}

#[test]
fn changing_the_kind_of_listing_is_no_change() {
    new_shop(5, async |shop| {
        shop.news().await;
        shop.use_search().await;
        assert_eq!(shop.news().await, []);
    });
}

#[test]
fn products_that_a_search_briefly_gives_to_another_seller_come_back() {
    new_shop(2, async |shop| {
        shop.use_search().await;
        shop.edit(0, |item| item.name = "from shop".into());
        shop.news().await;
        shop.edit(0, |item| item.seller = "rival".into());
        assert_eq!(outline(&shop.news().await), [("REMOVED", shop.items[0], 2)]);
        shop.edit(0, |item| item.seller = "shop".into());
        assert_eq!(outline(&shop.news().await), [("CREATED", shop.items[0], 3)]);
    });
}

#[test]
fn a_minishop_reclaims_an_item_that_a_search_took_for_foreign() {
    new_shop(1, async |shop| {
        shop.use_search().await;
        shop.edit(0, |item| (item.name, item.seller) = ("from shop".into(), "rival".into()));
        assert_eq!(shop.news().await, []);
        shop.edit(0, |item| item.seller = "shop".into());
        shop.change(SellerChanges { listing: Some(ListingKind::Minishop), ..SellerChanges::default() }).await;
        assert_eq!(outline(&shop.news().await), [("CREATED", shop.items[0], 1)]);
    });
}

#[test]
fn sellers_whose_ids_differ_only_in_case_do_not_take_a_product_from_each_other() {
    new_shop(1, async |shop| {
        shop.edit(0, |item| item.name = "from Shop".into());
        shop.news().await;
        let searched = SellerChanges { listing: Some(ListingKind::Search), ..SellerChanges::default() };
        shop.crawl(&shop.register("Shop", &searched, false).await.unwrap()).await.unwrap();
        assert_eq!(shop.news().await, []);
    });
}

#[test]
fn listings_that_answer_404_fail_their_runs_without_pausing_the_pool() {
    new_shop(1, async |shop| {
        shop.trouble(usize::MAX, Trouble::Status(404), |route| is_listing(route) || *route == Route::Unknown);
        for number in 0..12 {
            shop.register(&format!("seller{number}"), &SellerChanges::default(), true).await.unwrap();
        }
        let tasks = shop.tasks(&shop.run().await, None).await;
        assert_eq!((tasks[0].status, tasks[0].retry_count), (TaskStatus::Failed, 2));
        assert_eq!(shop.crawler.queries.status.get().await.unwrap().pool_pause.map(|pause| pause.cause), None);
        assert!(
            shop.crawler.queries.agents.reports().await.unwrap().iter().all(|report| report.agent.health.get() == 100)
        );
    });
}
