//! Sellers, their schedules and their daily sums.

use chrono::NaiveDate;
use crawler_domain::{Schedule, Seller, SellerActivity, SellerId, Time};

use crate::{
    DailyStats, Order, Page, PageRequest, StoreError, Stored,
    layout::{self, sortable},
    pager::Pager,
    range::Range,
    records_by_key::RecordsByKey,
};

#[derive(Clone, Copy)]
pub struct SellerLists<'a>(pub(crate) &'a RecordsByKey);

impl SellerLists<'_> {
    pub async fn page(&self, request: &PageRequest) -> Result<Page<Stored<Seller>>, StoreError> {
        Pager(self.0).page(&Range::table(layout::SELLERS), request, |_| true).await
    }

    pub async fn all(&self) -> Result<Vec<Seller>, StoreError> {
        Pager(self.0).all(&Range::table(layout::SELLERS), Stored::into_inner).await
    }

    /// The next in order of id.
    pub async fn first_after(&self, after: Option<&SellerId>) -> Result<Option<SellerId>, StoreError> {
        let range = Range::table(layout::SELLERS).starting_at(&format!("{}!", after.map_or("", SellerId::as_str)));
        let page = Pager(self.0).page(&range, &PageRequest::first(1), |_: &Seller| true).await?;
        Ok(page.items.first().map(|seller| seller.id.clone()))
    }

    pub async fn schedules(&self) -> Result<Vec<Schedule>, StoreError> {
        Pager(self.0).all(&Range::table(layout::SCHEDULES), Stored::into_inner).await
    }

    pub async fn activity(&self) -> Result<Vec<SellerActivity>, StoreError> {
        Pager(self.0).all(&Range::table(layout::ACTIVITY), Stored::into_inner).await
    }

    /// The sellers that may have a problem.
    pub async fn in_doubt(&self, now: Time) -> Result<Vec<SellerId>, StoreError> {
        self.reviews_by(now, |_| true).await
    }

    /// The sellers whose sweep may be due, or that have changed since their last review. The longest waiting come first.
    pub async fn due_for_review(&self, now: Time) -> Result<Vec<SellerId>, StoreError> {
        self.reviews_by(now, |sweep_at| *sweep_at <= *sortable(now)).await
    }

    async fn reviews_by(&self, now: Time, keep: impl Fn(&str) -> bool) -> Result<Vec<SellerId>, StoreError> {
        let keys =
            Pager(self.0).index_keys(&Range::index(layout::SELLER_REVIEWS).through(&sortable(now)), usize::MAX).await?;
        let kept = keys.iter().filter(|(_, sort)| sort.split_once('#').is_some_and(|(_, sweep_at)| keep(sweep_at)));
        kept.map(|(key, _)| key.sort.parse().map_err(|cause| StoreError::corrupt(key, cause))).collect()
    }

    /// Newest day first.
    pub async fn daily_stats(
        &self,
        since: NaiveDate,
        seller: Option<&SellerId>,
        request: &PageRequest,
    ) -> Result<Page<Stored<DailyStats>>, StoreError> {
        let range = Range::table(layout::DAILY).starting_at(&since.to_string()).ordered(Order::NewestFirst);
        Pager(self.0)
            .page(&range, request, |stats: &DailyStats| seller.is_none_or(|seller| *seller == stats.seller_id))
            .await
    }
}
