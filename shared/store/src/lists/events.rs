use crawler_domain::{DeliveryStatus, EventId, ItemNo, ProductEvent, ProductOutbox, Time};

use crate::{
    Order, Page, PageRequest, ReplayFilter, StoreError, Stored,
    layout::{self, sortable},
    lists::ids::id_after_hash,
    pager::Pager,
    range::Range,
    table::Table,
};

#[derive(Clone, Copy)]
pub struct EventLists<'a>(pub(crate) &'a Table);

impl EventLists<'_> {
    /// Entries that have not ended and are due by `time`, longest due first, with their products.
    pub async fn open_entries(&self, time: Time, limit: usize) -> Result<Vec<(ItemNo, EventId)>, StoreError> {
        let keys =
            Pager(self.0).index_keys(&Range::index(layout::OPEN_ENTRIES).through(&sortable(time)), limit).await?;
        let item = |sort: &str, key| {
            sort.split('#').nth(1).unwrap_or_default().parse().map_err(|cause| StoreError::corrupt(key, cause))
        };
        keys.iter().map(|(key, sort)| Ok((item(sort, key)?, id_after_hash(&key.partition, key)?))).collect()
    }

    /// How many entries have failed for good, counted up to `max`.
    pub async fn count_failed_entries(&self, max: usize) -> Result<usize, StoreError> {
        Ok(Pager(self.0).index_keys(&Range::index(layout::FAILED_ENTRIES), max).await?.len())
    }

    /// A product's events, newest first.
    pub async fn history(&self, item: ItemNo, request: &PageRequest) -> Result<Page<Stored<ProductEvent>>, StoreError> {
        Pager(self.0)
            .page(
                &Range::table(layout::of_product(item)).prefixed("EVENT#").ordered(Order::NewestFirst),
                request,
                |_| true,
            )
            .await
    }

    /// Outbox entries by time. A page may be short, or even empty, and still have a next one.
    pub async fn entries(
        &self,
        filter: &ReplayFilter,
        order: Order,
        request: &PageRequest,
    ) -> Result<Page<Stored<ProductOutbox>>, StoreError> {
        let matches = |entry: &ProductOutbox| filter.matches(entry);
        let by_time = |partition| {
            let range = Range::index(partition).ordered(order);
            let (from, to) = (filter.from.unwrap_or(Time::MIN_UTC), filter.to.unwrap_or(Time::MAX_UTC));
            range.starting_at(&sortable(from)).through(&sortable(to))
        };
        match filter.status {
            Some(DeliveryStatus::Waiting | DeliveryStatus::Sending) => {
                Pager(self.0).page(&Range::index(layout::OPEN_ENTRIES).ordered(order), request, matches).await
            }
            Some(DeliveryStatus::Failed) => {
                Pager(self.0).page(&by_time(layout::FAILED_ENTRIES), request, matches).await
            }
            Some(DeliveryStatus::Completed) | None => {
                let of_seller =
                    |event: &ProductEvent| filter.seller_id.as_ref().is_none_or(|id| *id == event.product.seller_id);
                let events = Pager(self.0).page(&by_time(layout::FEED), request, of_seller).await?;
                let mut entries =
                    self.0.get_many(&events.items.iter().map(|event| event.id).collect::<Vec<_>>()).await?;
                entries.retain(|entry| matches(entry));
                Ok(events.with_items(entries))
            }
        }
    }
}
