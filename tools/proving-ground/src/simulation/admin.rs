//! What rules and admins do while the faults last.

use crawler_domain::{Interval, ItemNo, ScheduleStatus, SellerId};
use crawler_engine::{EngineError, SellerChanges};
use crawler_store::ReplayFilter;

use crate::{Crawler, faults::happens};

/// One thing that a rule or an admin does.
pub(super) async fn act_as_admin(crawler: &Crawler, seller: &SellerId, item: u64) -> Result<(), EngineError> {
    match fastrand::u8(..20) {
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
        _ => crawler.admin.switches.set_paused(Some(happens(0.2)), Some(happens(0.2))).await,
    }
}
