//! Sellers and their schedules.

use std::sync::Arc;

use chrono::{Days, NaiveDate};
use crawler_contract::{self as contract, Freshness, RequestUse};
use crawler_domain::{CrawlMode, Schedule, Seller, SellerActivity, SellerId, Subject};
use crawler_store::{DailyStats, Page, PageRequest, Reader, Reads};

use super::{concurrent::in_order, forecast::Forecaster, runs::run_view};
use crate::{Clock, EngineError, RunReport, error::Result};

pub struct SellerQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) forecaster: Forecaster,
}

impl SellerQueries {
    pub async fn require(&self, id: &SellerId) -> Result<Seller> {
        let seller = self.store.get::<Seller>(id).await?;
        Ok(seller.ok_or_else(|| EngineError::not_found(Subject::Seller, id))?.into_inner())
    }

    pub async fn get(&self, id: &SellerId) -> Result<contract::Seller> {
        let mut seller = self.view(&self.require(id).await?).await?;
        self.forecaster.add_to(seller.latest_run.iter_mut().collect()).await?;
        Ok(seller)
    }

    /// In order of id.
    pub async fn page(&self, request: &PageRequest) -> Result<Page<contract::Seller>> {
        let page = self.store.sellers().page(request).await?;
        let mut views = in_order(page.items.iter().map(|seller| self.view(seller)).collect()).await?;
        self.forecaster.add_to(views.iter_mut().flat_map(|seller| &mut seller.latest_run).collect()).await?;
        Ok(page.with_items(views))
    }

    /// Without the times of their open runs.
    pub async fn all(&self) -> Result<Vec<contract::Seller>> {
        let sellers = self.store.sellers().all().await?;
        in_order(sellers.iter().map(|seller| self.view(seller)).collect()).await
    }

    pub async fn schedule(&self, id: &SellerId) -> Result<contract::Schedule> {
        let schedule = self.store.get::<Schedule>(id).await?;
        let schedule = schedule.ok_or_else(|| EngineError::not_found(Subject::Schedule, id))?;
        Ok(contract::Schedule::from(&*schedule))
    }

    async fn view(&self, seller: &Seller) -> Result<contract::Seller> {
        let id = &seller.id;
        let today = self.clock.now().date_naive();
        let days = [today, today - Days::new(1)].map(|day| (day, id.clone()));
        let reads = Reads::default().and::<Schedule>(id).and::<SellerActivity>(id).and_product_counts(id);
        let found = self.store.fetch(reads.and::<DailyStats>(&days[0]).and::<DailyStats>(&days[1])).await?;
        let activity = found.require::<SellerActivity>(id)?;
        let latest_id = activity.open_run.or(activity.last_run.as_ref().map(|run| run.id));
        let latest = RunReport::load_many(&self.store, latest_id.as_slice()).await?.pop();
        let requests_on = |day: &(NaiveDate, SellerId)| {
            let open =
                latest.iter().filter(|latest| latest.run.is_open() && latest.run.started_at.date_naive() == day.0);
            let ended = found.get::<DailyStats>(day)?.map_or(0, |stats| stats.tally.requests);
            Ok::<_, EngineError>(ended + open.map(|open| open.tally.requests).sum::<i64>())
        };
        let stored = found.product_counts(id);
        let allowance = activity.allowance(seller);
        Ok(contract::Seller {
            seller_id: id.to_string(),
            name: seller.name.to_string(),
            interval_days: seller.interval.days(),
            listing: seller.listing,
            mode: seller.mode,
            daily_requests: seller.daily_requests,
            sweep_minutes: seller.sweep.minutes(),
            status: seller.status,
            price_guard: seller.price_guard.map(guard_view),
            last_price_guard: guard_view(seller.last_price_guard()),
            total_product_count: stored.announced(seller),
            unread_product_count: u32::try_from(stored.counts.unread).unwrap_or(0),
            held_prices: activity.held_prices,
            held_removals: activity.held_removals,
            schedule: found.get::<Schedule>(id)?.map(|schedule| contract::Schedule::from(&*schedule)),
            freshness: Freshness {
                prices_checked_at: activity.listing_read_at,
                mean_stock_checked_at: activity.stock_age.map(|age| age.mean_checked_at),
                oldest_stock_checked_at: activity.stock_age.map(|age| age.oldest_checked_at),
            },
            requests: RequestUse {
                daily_allowance: allowance.daily_requests(),
                today: requests_on(&days[0])?,
                yesterday: requests_on(&days[1])?,
                sweep_every_minutes: (seller.mode == CrawlMode::Adaptive)
                    .then(|| allowance.sweep_every().num_minutes()),
            },
            latest_run: match latest {
                Some(report) => Some(run_view(&self.store, report).await?),
                None => None,
            },
            created_at: seller.created_at,
            updated_at: seller.updated_at,
        })
    }
}

fn guard_view(guard: crawler_domain::PriceGuard) -> contract::PriceGuard {
    contract::PriceGuard {
        drop_percent: Some(guard.drop_percent().into()),
        allowed_per_listing: Some(guard.allowed_per_listing().into()),
    }
}
