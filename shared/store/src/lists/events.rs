//! Events by product and by time.

use crawler_domain::{EventId, EventSummary, ItemNo, ProductEvent};

use crate::{
    Backfill, EventKinds, Order, Page, PageRequest, ReplayFilter, StoreError, Stored, layout, pager::Pager,
    range::Range, records_by_key::RecordsByKey,
};

#[derive(Clone, Copy)]
pub struct EventLists<'a>(pub(crate) &'a RecordsByKey);

impl EventLists<'_> {
    /// A product's events, newest first.
    pub async fn history(&self, item: ItemNo, request: &PageRequest) -> Result<Page<Stored<ProductEvent>>, StoreError> {
        Pager(self.0).page(&history_of(item), request, |_| true).await
    }

    /// The product's event before `version`.
    pub async fn before(&self, item: ItemNo, version: u64) -> Result<Option<ProductEvent>, StoreError> {
        let range = history_of(item).through(&layout::event_sort_key(version.saturating_sub(1)));
        Ok(Pager(self.0).page(&range, &PageRequest::first(1), |_| true).await?.items.pop().map(Stored::into_inner))
    }

    /// Every seller's events.
    pub async fn oldest_first(&self, request: &PageRequest) -> Result<Page<Stored<ProductEvent>>, StoreError> {
        let range = Range::index(layout::ALL_EVENTS).skipping_damage();
        Pager(self.0).page(&range, request, |_| true).await
    }

    /// Events by time, whatever has become of their deliveries.
    pub(super) async fn ids(
        &self,
        filter: &ReplayFilter,
        kinds: &EventKinds,
        order: Order,
        request: &PageRequest,
    ) -> Result<Page<EventId>, StoreError> {
        let by_time =
            |partition| Range::index(partition).ordered(order).between(filter.from, filter.to).skipping_damage();
        if let Some(seller) = &filter.seller_id
            && self.0.get::<Backfill>(&()).await?.is_none_or(|backfill| backfill.is_done)
        {
            let range = by_time(layout::events_of(seller));
            return Ok(Pager(self.0).page(&range, request, |event| kinds.matches(event)).await?.map(|event| event.id));
        }
        let matches = |event: &ProductEvent| {
            filter.seller_id.as_ref().is_none_or(|seller| *seller == event.product.seller_id)
                && kinds.matches(&EventSummary::of(event))
        };
        Ok(Pager(self.0).page(&by_time(layout::ALL_EVENTS.to_owned()), request, matches).await?.map(|event| event.id))
    }
}

fn history_of(item: ItemNo) -> Range {
    Range::table(layout::of_product(item)).prefixed("EVENT#").ordered(Order::NewestFirst).skipping_damage()
}
