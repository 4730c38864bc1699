use std::time::Duration;

use crawler_contract::{FeedPage, ProblemKind};
use crawler_domain::EventReason;
use crawler_engine::EngineError;

use crate::shop::{Shop, crawled_shop, outline};

async fn read(shop: &Shop, after: &str) -> Result<FeedPage, EngineError> {
    shop.crawler.feed.read(after.parse().unwrap(), 100, None).await
}

#[test]
fn each_event_says_why_it_happened() {
    crawled_shop(1, async |shop| {
        shop.edit(0, |item| item.price += 1);
        shop.news().await;
        let gone = shop.take_off_sale([0]);
        shop.news().await;
        shop.put_back(gone);
        shop.news().await;
        shop.crawler.admin.events.resync(&shop.id, 0).await.unwrap();
        shop.come_to_rest().await.unwrap();
        let reasons: Vec<_> = read(shop, "").await.unwrap().items.iter().map(|event| event.data.reason).collect();
        use EventReason::*;
        assert_eq!(reasons, [New, Changed, Gone, Returned, Resync]);
    });
}

#[test]
fn a_cursor_is_gone_once_the_events_after_it_have_expired() {
    crawled_shop(2, async |shop| {
        let behind = read(shop, "now").await.unwrap().cursor;
        shop.edit(0, |item| item.price += 1);
        shop.news().await;
        let caught_up = read(shop, &behind).await.unwrap().cursor;
        tokio::time::sleep(Duration::from_hours(366 * 24)).await;
        assert!(matches!(read(shop, &behind).await, Err(EngineError::CursorGone(_))));

        shop.edit(1, |item| item.price += 1);
        shop.news().await;
        assert!(matches!(read(shop, &behind).await, Err(EngineError::CursorGone(_))));
        for after in [caught_up.as_str(), ""] {
            assert_eq!(outline(&read(shop, after).await.unwrap().items), [("UPDATED", shop.items[1], 2)]);
        }
    });
}

#[test]
fn a_cursor_from_before_a_restore_is_gone() {
    crawled_shop(2, async |shop| {
        let cursor = read(shop, "").await.unwrap().cursor;
        shop.crawler.store().mark_restored(shop.crawler.now()).await.unwrap();
        assert!(matches!(read(shop, &cursor).await, Err(EngineError::CursorGone(_))));
        assert_eq!(read(shop, "").await.unwrap().items.len(), 2);
    });
}

#[test]
fn a_cursor_that_names_another_event_gives_away_a_restore_once() {
    crawled_shop(2, async |shop| {
        let first = shop.crawler.feed.read("".parse().unwrap(), 1, None).await.unwrap().cursor;
        let of_lost_history = first.replacen("-1-", "-2-", 1);
        assert!(matches!(read(shop, &of_lost_history).await, Err(EngineError::CursorGone(_))));
        assert_eq!(shop.problems().await, [ProblemKind::Restored]);
        assert_eq!(read(shop, &first).await.unwrap().items.len(), 1, "other readers go on");

        shop.crawler.admin.events.resync(&shop.id, 0).await.unwrap();
        shop.come_to_rest().await.unwrap();
        assert!(shop.events().iter().all(|event| event.data.version > 1_700_000_000));
        assert!(read(shop, &of_lost_history).await.is_err());
        assert_eq!(shop.problems().await, []);
    });
}

#[test]
fn a_cursor_of_format_2_goes_on() {
    crawled_shop(2, async |shop| assert_eq!(read(shop, "0-1").await.unwrap().items.len(), 1));
}

#[test]
fn every_event_after_a_restore_is_above_the_lost_versions() {
    crawled_shop(2, async |shop| {
        shop.crawler.store().mark_restored(shop.crawler.now()).await.unwrap();
        shop.edit(0, |item| item.price += 1);
        let mut events = shop.news().await;
        shop.crawler.admin.departures.retire(&shop.id, None).await.unwrap();
        shop.come_to_rest().await.unwrap();
        events.extend(shop.events());
        assert_eq!(events.iter().filter(|event| event.data.version > 1_700_000_000).count(), 3);
    });
}

#[test]
fn an_event_that_the_feed_cannot_decode_is_a_problem_and_is_made_up_for_once() {
    crawled_shop(2, async |shop| {
        shop.damage(&format!("PRODUCT#{}", shop.items[0]), "EVENT#0000000000000001").await.unwrap();
        let page = read(shop, "").await.unwrap();
        assert_eq!((page.items.len(), read(shop, "").await.unwrap().items.len()), (1, 1));
        assert_eq!(shop.problems().await, [ProblemKind::StorageTrouble]);
        shop.come_to_rest().await.unwrap();
        assert_eq!(outline(&read(shop, &page.cursor).await.unwrap().items), [("CREATED", shop.items[0], 2)]);
    });
}
