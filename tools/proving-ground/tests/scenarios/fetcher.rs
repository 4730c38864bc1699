//! The fetcher on its own, with no run and no task.

use crawler_domain::{RequestClass, Setback, TaskType, Time};
use crawler_engine::{Caller, Deadline, FetchError, Fetched, TimeLimit};
use crawler_marketplace::parse_options;
use crawler_simulator::{Route, Trouble};

use crate::shop::{Shop, new_shop};

async fn count_options(shop: &Shop) -> Fetched<usize> {
    let item = shop.item(0);
    let url = shop.crawler.context.settings.paths.product_url(item, TaskType::ProductOption).unwrap();
    let deadline = Deadline::At(Time::MAX_UTC);
    let caller = Caller {
        id: "a test".to_owned().into(),
        kind: TaskType::ProductOption,
        class: RequestClass::Routine,
        limit: TimeLimit::Work(&deadline),
        guard: None,
    };
    shop.fetcher().fetch(&caller, url.as_str(), &[404], |body| Ok(parse_options(item, body)?.len())).await
}

#[test]
fn a_read_takes_robots_txt_a_token_and_the_request() {
    new_shop(1, async |shop| {
        let Fetched { requests, result } = count_options(shop).await;
        assert_eq!((result.unwrap().content.unwrap().0, requests, shop.requests(|_| true)), (3, 3, 3));
    });
}

#[test]
fn a_429_pauses_the_pool_for_the_next_caller_too() {
    new_shop(1, async |shop| {
        shop.trouble(1, Trouble::RetryAfterSeconds(600), Route::is_data);
        count_options(shop).await;
        let Fetched { requests, result } = count_options(shop).await;
        assert!(matches!(result, Err(FetchError::Setback(Setback::Postponed))));
        assert_eq!(requests, 0);
    });
}
