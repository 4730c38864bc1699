//! What rules and admins do while the faults last.

use std::time::Duration;

use crawler_domain::{Interval, ItemNo, ScheduleStatus, SellerId};
use crawler_engine::{EngineError, Seen, SellerChanges};
use crawler_store::{PageRequest, ReplayFilter};

use super::prices::Confirmed;
use crate::{Crawler, faults::happens};

/// One thing that a rule or an admin does.
pub(super) async fn act_as_admin(
    crawler: &Crawler,
    seller: &SellerId,
    item: u64,
    confirmed: &Confirmed,
) -> Result<(), EngineError> {
    match fastrand::u8(..22) {
        0..2 => crawler.admin.runs.start_listing(seller).await.map(drop),
        2..6 => crawler.admin.runs.start(seller).await.map(drop),
        6..11 => {
            let time = crawler.now();
            futures::try_join!(
                crawler.relay.scheduler.starter.fire(seller, time),
                crawler.relay.scheduler.starter.fire(seller, time)
            )
            .map(drop)
        }
        11 => crawler.admin.runs.cancel(crawler.admin.runs.start(seller).await?.id).await,
        12..15 => crawler.admin.runs.refresh_product(ItemNo::new(item)?).await.map(drop),
        15 => crawler.admin.events.resync(seller, 0).await.map(drop),
        16 => crawler
            .admin
            .events
            .replay_matching(ReplayFilter { seller_id: Some(seller.clone()), ..ReplayFilter::default() })
            .await
            .map(drop),
        17 => {
            crawler.admin.sellers.set_schedule_status(seller, ScheduleStatus::Inactive).await?;
            crawler.admin.sellers.set_schedule_status(seller, ScheduleStatus::Active).await.map(drop)
        }
        18 => {
            let interval = Some(Interval::of_days(fastrand::i64(1..4))?);
            crawler.admin.sellers.update(seller, &SellerChanges { interval, ..SellerChanges::default() }).await
        }
        19 | 20 => confirm_prices_late(crawler, seller, confirmed).await,
        _ => crawler.admin.switches.set_paused(Some(happens(0.2)), Some(happens(0.2))).await,
    }
}

/// Prices may move again between the look and the confirmation.
async fn confirm_prices_late(crawler: &Crawler, seller: &SellerId, confirmed: &Confirmed) -> Result<(), EngineError> {
    let shown = crawler.queries.holds.prices(seller, &PageRequest::first(1_000)).await?;
    confirmed.lock().extend(shown.items.iter().map(|held| (held.item_no, held.to)));
    tokio::time::sleep(Duration::from_mins(fastrand::u64(..10))).await;
    crawler.admin.holds.confirm_prices(seller, Seen { count: None, as_of: Some(shown.as_of) }, None).await.map(drop)
}
