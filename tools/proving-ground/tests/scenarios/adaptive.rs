use chrono::TimeDelta;
use clap::Parser;
use crawler_contract::ProblemKind;
use crawler_domain::CrawlMode;
use crawler_engine::{EngineError, SellerChanges};
use crawler_proving_ground::bench::{Comparison, Model};
use serde_json::json;

use crate::shop::{Shop, changes, crawled_shop, is_listing, new_shop};

fn adaptive(daily_requests: u32) -> SellerChanges {
    SellerChanges {
        mode: Some(CrawlMode::Adaptive),
        daily_requests: Some(Some(daily_requests)),
        ..SellerChanges::default()
    }
}

async fn watch(shop: &Shop, daily_requests: u32) {
    shop.change(adaptive(daily_requests)).await;
    shop.crawler.admin.sellers.create_schedule(&shop.id).await.unwrap();
}

#[test]
fn prices_arrivals_and_removals_are_noticed_within_a_sweep() {
    crawled_shop(30, async |shop| {
        watch(shop, 1_000).await;
        shop.pass_minutes(40).await;
        shop.edit(0, |item| item.price = 900_000);
        shop.take_off_sale([1]);
        shop.market().catalogue.add("shop", 1);
        shop.pass_minutes(33).await;
        let events = shop.events();
        let mut kinds: Vec<_> = events.iter().map(|event| event.kind.as_ref()).collect();
        kinds.sort_unstable();
        assert_eq!(kinds, ["PRODUCT_CREATED", "PRODUCT_REMOVED", "PRODUCT_UPDATED"]);
        assert_eq!(changes(&events)[0].2, json!(900_000));
    });
}

#[test]
fn a_day_of_watching_keeps_within_the_allowance_tokens_included() {
    crawled_shop(60, async |shop| {
        watch(shop, 400).await;
        shop.pass_minutes(24 * 60).await;
        let requests = shop.requests(|_| true);
        assert!((380..=410).contains(&requests), "{requests} requests");
        assert!((40..=48).contains(&shop.requests(is_listing)), "{} sweeps", shop.requests(is_listing));
    });
}

#[test]
fn an_adaptive_seller_without_an_active_schedule_is_left_alone() {
    crawled_shop(3, async |shop| {
        shop.change(adaptive(1_000)).await;
        let start = shop.crawler.now();
        shop.pass_minutes(90).await;
        assert_eq!((shop.requests(|_| true), shop.crawler.now() - start), (0, TimeDelta::minutes(90)));
    });
}

#[test]
fn an_allowance_too_small_is_refused_and_one_outgrown_is_a_problem() {
    new_shop(100, async |shop| {
        watch(shop, 20).await;
        shop.come_to_rest().await.unwrap();
        assert_eq!(shop.problems().await, [ProblemKind::AllowanceTooSmall]);
        let refusal = shop.crawler.admin.sellers.update(&shop.id, &adaptive(21)).await.unwrap_err();
        assert!(
            matches!(refusal, EngineError::Invalid(invalid) if invalid.to_string().contains("the smallest that would do is 69"))
        );
    });
}

#[test]
fn the_model_shows_a_daily_read_to_be_twelve_hours_late_and_sweeps_a_quarter_of_an_hour() {
    #[derive(Parser)]
    struct Arguments {
        #[command(flatten)]
        model: Model,
    }
    let model = Arguments::parse_from(["", "--products", "2000", "--sellers", "1", "--days", "10"]).model;
    let comparison = json!(Comparison::of(&model).unwrap());
    let hours = |mode: &str, figure: &str| comparison[mode][figure].as_f64().unwrap();
    assert!(
        (hours("full", "priceDelayHours") - 12.0).abs() < 1.0 && (hours("full", "stockDelayHours") - 12.0).abs() < 1.0
    );
    assert!((hours("adaptive", "priceDelayHours") - 0.25).abs() < 0.05);
    assert!(hours("adaptive", "requestsPerDay") <= hours("full", "requestsPerDay") * 1.01);
}

#[test]
fn a_listing_that_always_breaks_does_not_turn_every_sweep_into_a_full_read() {
    new_shop(45, async |shop| {
        shop.use_search().await;
        shop.market().quirks.search_loops = true;
        watch(shop, 480).await;
        shop.pass_minutes(6 * 60).await;
        assert!(shop.requests(|_| true) < 300, "{} requests", shop.requests(|_| true));
    });
}
