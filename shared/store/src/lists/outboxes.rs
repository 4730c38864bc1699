//! Outbox entries. An entry's status decides its partition of the index, so that finding those due reads no others.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{DeliveryStatus, EventId, ItemNo, OutboxId, ProductOutbox, Time};

use super::{events::EventLists, ids::id_after_hash};
use crate::{
    Entity, EventKinds, EventPosition, LogPosition, Order, Page, PageRequest, ReplayFilter, StoreError, Stored,
    layout::{self, sortable},
    pager::Pager,
    range::Range,
    records_by_key::RecordsByKey,
};

/// The order in which a list of every status goes through them. `Waiting` stands for `Sending` too.
const STAGES: [DeliveryStatus; 3] = [DeliveryStatus::Waiting, DeliveryStatus::Failed, DeliveryStatus::Completed];

type Entries = Page<Stored<ProductOutbox>>;

#[derive(Clone, Copy)]
pub struct OutboxLists<'a>(pub(crate) &'a RecordsByKey);

impl OutboxLists<'_> {
    /// Entries that have not ended and are due by `time`, longest due first, with their products.
    pub async fn open(&self, outbox: OutboxId, time: Time, limit: usize) -> Result<Vec<(ItemNo, EventId)>, StoreError> {
        let range = Range::index(layout::entries(outbox, DeliveryStatus::Waiting)).through(&sortable(time));
        let keys = Pager(self.0).index_keys(&range, limit).await?;
        let item = |sort: &str, key| {
            sort.split('#').nth(1).unwrap_or_default().parse().map_err(|cause| StoreError::corrupt(key, cause))
        };
        keys.iter().map(|(key, sort)| Ok((item(sort, key)?, id_after_hash(&key.partition, key)?))).collect()
    }

    /// Every entry that has not ended, a page at a time.
    pub async fn unended(&self, outbox: OutboxId, request: &PageRequest) -> Result<Entries, StoreError> {
        let range = Range::index(layout::entries(outbox, DeliveryStatus::Waiting)).skipping_damage();
        Pager(self.0).page(&range, request, |entry: &ProductOutbox| !entry.delivery.has_ended()).await
    }

    /// The events among these that have an entry, even one that cannot be decoded.
    pub async fn existing(&self, ids: &[(OutboxId, EventId)]) -> Result<BTreeSet<EventId>, StoreError> {
        let items = self.0.table.get_many(&ids.iter().map(ProductOutbox::key_of).collect()).await?;
        items.iter().map(|item| id_after_hash(&item.key.partition, &item.key)).collect()
    }

    /// How many entries have failed for good, counted up to `max`.
    pub async fn count_failed(&self, outbox: OutboxId, max: usize) -> Result<usize, StoreError> {
        let range = Range::index(layout::entries(outbox, DeliveryStatus::Failed));
        Ok(Pager(self.0).index_keys(&range, max).await?.len())
    }

    /// The entries at one end of the list of a status.
    pub async fn first(
        &self,
        outbox: OutboxId,
        status: DeliveryStatus,
        order: Order,
        limit: usize,
    ) -> Result<Vec<Stored<ProductOutbox>>, StoreError> {
        let filter = ReplayFilter { outbox, status: Some(status), ..ReplayFilter::default() };
        Ok(self.in_stage(status, &filter, order, &PageRequest::first(limit)).await?.items)
    }

    /// A page may be short, or even empty, and still have a next one. `kinds` only spares reads: an entry whose event
    /// is of another kind may still be listed.
    pub async fn matching(
        &self,
        filter: &ReplayFilter,
        kinds: &EventKinds,
        order: Order,
        request: &PageRequest,
    ) -> Result<Entries, StoreError> {
        match (filter.outbox, filter.status) {
            // This outbox takes every event, so the events' own index lists it by time.
            (OutboxId::Default, None | Some(DeliveryStatus::Completed)) => {
                let events = EventLists(self.0).ids(filter, kinds, order, request).await?;
                let mut entries = self.of_default(&events.items).await?;
                entries.retain(|entry| filter.matches(entry));
                Ok(events.with_items(entries))
            }
            (_, Some(status)) => self.in_stage(status, filter, order, request).await,
            (OutboxId::Added(_), None) => self.in_each_stage(filter, order, request).await,
        }
    }

    /// The entries of `default` for these events, in the same order. An event that has yet to reach the outbox is given the
    /// entry that it will have.
    pub async fn of_default(&self, events: &[EventId]) -> Result<Vec<Stored<ProductOutbox>>, StoreError> {
        const OUTBOX: OutboxId = OutboxId::Default;
        // First, so that an entry that is made meanwhile is found one way or the other.
        let lined_up = self.0.get::<LogPosition>(&OUTBOX).await?.map_or(0, |position| position.number);
        let ids: Vec<_> = events.iter().map(|&id| (OUTBOX, id)).collect();
        let stored = self.0.get_many::<ProductOutbox>(&ids).await?;
        let mut entries: BTreeMap<_, _> = stored.into_iter().map(|entry| (entry.id, entry)).collect();
        let missing: Vec<_> = events.iter().copied().filter(|id| !entries.contains_key(id)).collect();
        for EventPosition { event, number } in self.0.get_many(&missing).await?.into_iter().map(Stored::into_inner) {
            if !event.is_backfilled && number.is_none_or(|number| number > lined_up) {
                entries.insert(event.id, Stored::new(ProductOutbox::announcing(OUTBOX, &event, event.previous)));
            }
        }
        Ok(events.iter().filter_map(|id| entries.remove(id)).collect())
    }

    async fn in_stage(
        &self,
        stage: DeliveryStatus,
        filter: &ReplayFilter,
        order: Order,
        request: &PageRequest,
    ) -> Result<Entries, StoreError> {
        let mut range = Range::index(layout::entries(filter.outbox, stage)).ordered(order).skipping_damage();
        // Open entries are in the order of their next attempts.
        if matches!(stage, DeliveryStatus::Failed | DeliveryStatus::Completed) {
            range = range.between(filter.from, filter.to);
        }
        Pager(self.0).page(&range, request, |entry| filter.matches(entry)).await
    }

    /// Its cursor is the stage's place in [`STAGES`], a dot, and the cursor within that stage.
    async fn in_each_stage(
        &self,
        filter: &ReplayFilter,
        order: Order,
        request: &PageRequest,
    ) -> Result<Entries, StoreError> {
        let (first, within) = request.cursor.as_deref().unwrap_or("0.").split_once('.').ok_or(StoreError::BadCursor)?;
        let first = first.parse().ok().filter(|&first| first < STAGES.len()).ok_or(StoreError::BadCursor)?;
        let mut cursor = Some(within.to_owned()).filter(|cursor| !cursor.is_empty());
        let mut items = Vec::new();
        for (place, stage) in STAGES.into_iter().enumerate().skip(first) {
            let limit = request.limit - items.len();
            if limit == 0 {
                return Ok(Page { items, next: Some(format!("{place}.")) });
            }
            let page = self.in_stage(stage, filter, order, &PageRequest { limit, cursor: cursor.take() }).await?;
            items.extend(page.items);
            if let Some(next) = page.next {
                return Ok(Page { items, next: Some(format!("{place}.{next}")) });
            }
        }
        Ok(Page { items, next: None })
    }
}
