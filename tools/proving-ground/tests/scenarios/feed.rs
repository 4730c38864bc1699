use std::time::Duration;

use crawler_contract::FeedPage;
use crawler_domain::EventReason;
use crawler_engine::EngineError;

use crate::shop::{Shop, crawled_shop, outline};

async fn read(shop: &Shop, after: &str) -> Result<FeedPage, EngineError> {
    shop.crawler.queries.feed.read(after.parse().unwrap(), 100).await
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
