use crawler_contract::StoredEvent;
use crawler_domain::{Destinations, EventId, EventSummary, ItemNo, OutboxId, ProductOutbox};
use crawler_store::{EventKinds, Order, Page, PageRequest, Reader, ReplayFilter, Stored};

use super::concurrent::in_order;
use crate::{EngineError, error::Result, present};

pub struct EventQueries {
    pub(super) store: Reader,
}

impl EventQueries {
    /// An event that was made for one destination's start is only in that one's outbox.
    pub async fn get(&self, id: EventId) -> Result<StoredEvent> {
        let added = self.store.get::<Destinations>(&()).await?.unwrap_or_default();
        let outboxes = [OutboxId::Default].into_iter().chain(added.iter().map(|destination| destination.outbox));
        let entries =
            self.store.get_many::<ProductOutbox>(&outboxes.map(|outbox| (outbox, id)).collect::<Vec<_>>()).await?;
        self.of_entry(entries.first().ok_or_else(|| EngineError::not_found("event", id))?).await
    }

    pub async fn of_entry(&self, entry: &ProductOutbox) -> Result<StoredEvent> {
        self.view(entry, &EventKinds::default()).await?.ok_or_else(|| EngineError::not_found("event", entry.id))
    }

    /// Newest first.
    pub async fn matching(
        &self,
        filter: &ReplayFilter,
        kinds: &EventKinds,
        request: &PageRequest,
    ) -> Result<Page<StoredEvent>> {
        let page = self.store.outboxes().matching(filter, kinds, Order::NewestFirst, request).await?;
        Ok(page.with_items(self.views(&page.items, kinds).await?))
    }

    /// Newest first.
    pub async fn of_product(&self, item: ItemNo, request: &PageRequest) -> Result<Page<StoredEvent>> {
        let page = self.store.events().history(item, request).await?.map(|event| (OutboxId::Default, event.id));
        let entries = self.store.get_many(&page.items).await?;
        Ok(page.with_items(self.views(&entries, &EventKinds::default()).await?))
    }

    async fn views(&self, entries: &[Stored<ProductOutbox>], kinds: &EventKinds) -> Result<Vec<StoredEvent>> {
        let views = in_order(entries.iter().map(|entry| self.view(entry, kinds)).collect()).await?;
        Ok(views.into_iter().flatten().collect())
    }

    /// Nothing, if the event is of another kind, has expired or is damaged.
    async fn view(&self, entry: &ProductOutbox, kinds: &EventKinds) -> Result<Option<StoredEvent>> {
        let event = present::event_of(&self.store, entry).await?.ok();
        let Some(event) = event.filter(|event| kinds.matches(&EventSummary::of(event))) else { return Ok(None) };
        let Ok(event) = present::event(&self.store, &event).await? else { return Ok(None) };
        let delivery = &entry.delivery;
        Ok(Some(StoredEvent {
            event,
            status: delivery.status,
            retry_count: delivery.retry_count,
            last_error: delivery.error.clone(),
            next_attempt_at: delivery.next_attempt_at(),
            sent_at: delivery.sent_at,
        }))
    }
}
