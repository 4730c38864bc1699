use chrono::NaiveDate;
use crawler_domain::{Schedule, Seller, SellerActivity, SellerId};

use crate::{
    DailyStats, Order, Page, PageRequest, StoreError, Stored, layout, pager::Pager, range::Range, table::Table,
};

#[derive(Clone, Copy)]
pub struct SellerLists<'a>(pub(crate) &'a Table);

impl SellerLists<'_> {
    pub async fn page(&self, request: &PageRequest) -> Result<Page<Stored<Seller>>, StoreError> {
        Pager(self.0).page(&Range::table(layout::SELLERS), request, |_| true).await
    }

    pub async fn all(&self) -> Result<Vec<Seller>, StoreError> {
        Pager(self.0).all(&Range::table(layout::SELLERS), Stored::into_inner).await
    }

    pub async fn schedules(&self) -> Result<Vec<Schedule>, StoreError> {
        Pager(self.0).all(&Range::table(layout::SCHEDULES), Stored::into_inner).await
    }

    pub async fn activity(&self) -> Result<Vec<SellerActivity>, StoreError> {
        Pager(self.0).all(&Range::table(layout::ACTIVITY), Stored::into_inner).await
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
