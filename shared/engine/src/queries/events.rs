//! Events, each with its delivery to `default`.

use std::sync::Arc;

use crawler_contract::StoredEvent;
use crawler_domain::{
    DestinationHealth, Destinations, EventId, EventSummary, ItemNo, OutboxId, ProductOutbox, Subject, Time,
};
use crawler_store::{EventKinds, Order, Page, PageRequest, Reader, ReplayFilter, Stored};

use super::concurrent::in_order;
use crate::{Clock, EngineError, error::Result, present};

pub struct EventQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
}

impl EventQueries {
    /// An event that was made for one destination's start is only in that one's outbox.
    pub async fn get(&self, id: EventId) -> Result<StoredEvent> {
        let mut entries = self.store.outboxes().of_default(&[id]).await?;
        if entries.is_empty() {
            let added = self.store.get::<Destinations>(&()).await?.unwrap_or_default();
            entries = self.store.get_many(&added.iter().map(|added| (added.outbox, id)).collect::<Vec<_>>()).await?;
        }
        self.of_entry(entries.first().ok_or_else(|| EngineError::not_found(Subject::Event, id))?).await
    }

    pub async fn of_entry(&self, entry: &ProductOutbox) -> Result<StoredEvent> {
        let view = self.view(entry, &EventKinds::default(), self.waits_until(entry.outbox).await?).await?;
        view.ok_or_else(|| EngineError::not_found(Subject::Event, entry.id))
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
        let page = self.store.events().history(item, request).await?.map(|event| event.id);
        let entries = self.store.outboxes().of_default(&page.items).await?;
        Ok(page.with_items(self.views(&entries, &EventKinds::default()).await?))
    }

    async fn views(&self, entries: &[Stored<ProductOutbox>], kinds: &EventKinds) -> Result<Vec<StoredEvent>> {
        let not_before = self.waits_until(OutboxId::Default).await?;
        let views = in_order(entries.iter().map(|entry| self.view(entry, kinds, not_before)).collect()).await?;
        Ok(views.into_iter().flatten().collect())
    }

    async fn waits_until(&self, outbox: OutboxId) -> Result<Option<Time>> {
        Ok(self.store.get::<DestinationHealth>(&outbox).await?.and_then(|health| health.waits_until(self.clock.now())))
    }

    /// Nothing, if the event is of another kind, has expired or is damaged.
    async fn view(
        &self,
        entry: &ProductOutbox,
        kinds: &EventKinds,
        not_before: Option<Time>,
    ) -> Result<Option<StoredEvent>> {
        let event = present::event_of(&self.store, entry).await?.ok();
        let Some(event) = event.filter(|event| kinds.matches(&EventSummary::of(event))) else { return Ok(None) };
        let Ok(event) = present::event(&self.store, &event).await? else { return Ok(None) };
        let delivery = &entry.delivery;
        Ok(Some(StoredEvent {
            event,
            status: delivery.status,
            retry_count: delivery.retry_count,
            last_error: delivery.error.clone(),
            next_attempt_at: delivery.next_attempt_at(not_before),
            sent_at: delivery.sent_at,
        }))
    }
}
