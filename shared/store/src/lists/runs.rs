//! Runs, and what each has recorded.

use crawler_domain::{Run, RunId, SellerId};

use crate::{
    ListingPageRecord, Order, Page, PageRequest, RunWarnings, StoreError, Stored, layout, lists::ids::id_after_hash,
    pager::Pager, range::Range, records_by_key::RecordsByKey,
};

#[derive(Clone, Copy)]
pub struct RunLists<'a>(pub(crate) &'a RecordsByKey);

impl RunLists<'_> {
    /// Newest first.
    pub async fn of_seller(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<Stored<Run>>, StoreError> {
        Pager(self.0).page(&Range::index(layout::runs(seller)).ordered(Order::NewestFirst), request, |_| true).await
    }

    /// Runs that are open or still have tasks to drain, oldest first.
    pub async fn unsettled(&self) -> Result<Vec<RunId>, StoreError> {
        let keys = Pager(self.0).index_keys(&Range::index(layout::UNSETTLED_RUNS), usize::MAX).await?;
        keys.iter().map(|(key, _)| id_after_hash(&key.partition, key)).collect()
    }

    pub async fn listing_pages(&self, run: RunId) -> Result<Vec<ListingPageRecord>, StoreError> {
        Pager(self.0).all(&Range::table(layout::of_run(run)).prefixed("PAGE#"), Stored::into_inner).await
    }

    pub async fn warnings(&self, run: RunId, max: usize) -> Result<Vec<String>, StoreError> {
        let range = Range::table(layout::of_run(run)).prefixed("WARNINGS#");
        let page = Pager(self.0).page(&range, &PageRequest::first(max), |_: &RunWarnings| true).await?;
        Ok(page.items.into_iter().flat_map(|warnings| warnings.into_inner().messages).take(max).collect())
    }
}
