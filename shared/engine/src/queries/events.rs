use crawler_contract::StoredEvent;
use crawler_domain::{DeliveryStatus, EventId, ItemNo, ProductEvent, ProductOutbox};
use crawler_store::{Order, Page, PageRequest, Reader, ReplayFilter, Stored};

use super::concurrent::in_order;
use crate::{EngineError, error::Result, present};

pub struct EventQueries {
    pub(super) store: Reader,
}

impl EventQueries {
    pub async fn get(&self, id: EventId) -> Result<StoredEvent> {
        let entry = self.store.get::<ProductOutbox>(&id).await?.ok_or_else(|| EngineError::not_found("event", id))?;
        self.of_entry(&entry).await
    }

    pub async fn of_entry(&self, entry: &ProductOutbox) -> Result<StoredEvent> {
        self.view(entry).await?.ok_or_else(|| EngineError::not_found("event", entry.id))
    }

    /// Newest first.
    pub async fn matching(&self, filter: &ReplayFilter, request: &PageRequest) -> Result<Page<StoredEvent>> {
        let page = self.store.events().entries(filter, Order::NewestFirst, request).await?;
        Ok(page.with_items(self.views(&page.items).await?))
    }

    /// Newest first.
    pub async fn of_product(&self, item: ItemNo, request: &PageRequest) -> Result<Page<StoredEvent>> {
        let page = self.store.events().history(item, request).await?.map(|event| event.id);
        let entries = self.store.get_many(&page.items).await?;
        Ok(page.with_items(self.views(&entries).await?))
    }

    async fn views(&self, entries: &[Stored<ProductOutbox>]) -> Result<Vec<StoredEvent>> {
        let views = in_order(entries.iter().map(|entry| self.view(entry)).collect()).await?;
        Ok(views.into_iter().flatten().collect())
    }

    /// Nothing, if the event has expired.
    async fn view(&self, entry: &ProductOutbox) -> Result<Option<StoredEvent>> {
        let Some(event) = self.store.get::<ProductEvent>(&(entry.item_no, entry.version)).await? else {
            return Ok(None);
        };
        let delivery = &entry.delivery;
        Ok(Some(StoredEvent {
            event: present::event(&self.store, &event).await?,
            status: delivery.status,
            retry_count: delivery.retry_count,
            last_error: delivery.error.clone(),
            next_attempt_at: (delivery.status == DeliveryStatus::Waiting).then_some(delivery.due_at),
            sent_at: delivery.sent_at,
        }))
    }
}
