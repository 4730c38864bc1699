//! Queries of one partition, of the table or of its index.

use crawler_domain::Time;

use crate::{
    Entity, Item, ItemPage, Key, Page, PageRequest, Position, Reads, Source, StoreError, Stored, layout::sortable,
    range::Range, records_by_key::RecordsByKey,
};

/// A filtered page stops after this many items, full or not, so that its cost does not grow with the table.
const MAX_EXAMINED: usize = 2_000;
const MAX_QUERY_ITEMS: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Pager<'a>(pub(crate) &'a RecordsByKey);

impl Pager<'_> {
    /// Up to `request.limit` of the values in `range` that `keep` accepts.
    pub(crate) async fn page<T: Entity>(
        &self,
        range: &Range,
        request: &PageRequest,
        keep: impl Fn(&T) -> bool,
    ) -> Result<Page<Stored<T>>, StoreError> {
        let mut start = request.cursor.as_deref().map(|cursor| range.position_of(cursor)).transpose()?;
        let mut page = Page { items: Vec::new(), next: None };
        let mut examined = 0;
        loop {
            // One more than the limit shows whether there is a next page. Once the filter has dropped items, it asks for many.
            let wanted = if examined == 0 { request.limit + 1 } else { MAX_QUERY_ITEMS };
            let ItemPage { mut items, next: last_key } = self.query(range, start.as_ref(), wanted).await?;
            examined += items.len().max(1);
            let values = self.values_of::<T>(range, &mut items).await?;

            for (place, value) in values.into_iter().enumerate() {
                let kept = value.filter(|value| keep(value));
                if kept.is_some() && page.items.len() == request.limit {
                    let last_passed =
                        place.checked_sub(1).map(|last| Position::of(&items[last], range.source)).or(start);
                    return Ok(Page { next: last_passed.as_ref().map(Range::cursor_after), ..page });
                }
                page.items.extend(kept);
            }
            page.next = last_key.as_ref().map(Range::cursor_after);
            if last_key.is_none() || page.items.len() == request.limit || examined >= MAX_EXAMINED {
                return Ok(page);
            }
            start = last_key;
        }
    }

    /// Every value in a range of the table, without holding more than a page of raw items.
    pub(crate) async fn all<T: Entity, U>(
        &self,
        range: &Range,
        take: impl Fn(Stored<T>) -> U,
    ) -> Result<Vec<U>, StoreError> {
        let (mut values, mut start) = (Vec::new(), None);
        loop {
            let ItemPage { mut items, next: last_key } = self.query(range, start.as_ref(), MAX_QUERY_ITEMS).await?;
            values.extend(self.values_of(range, &mut items).await?.into_iter().flatten().map(&take));
            if last_key.is_none() {
                return Ok(values);
            }
            start = last_key;
        }
    }

    /// The keys of the first `limit` items of an index range: their table keys and their index sort keys.
    pub(crate) async fn index_keys(&self, range: &Range, limit: usize) -> Result<Vec<(Key, String)>, StoreError> {
        let (mut keys, mut start) = (Vec::new(), None);
        while keys.len() < limit {
            let ItemPage { items, next: last_key } = self.query(range, start.as_ref(), limit - keys.len()).await?;
            keys.extend(items.into_iter().map(|item| (item.key, item.index_key.unwrap_or_default().sort)));
            if last_key.is_none() {
                break;
            }
            start = last_key;
        }
        Ok(keys)
    }

    /// The first values in an index partition that is ordered by time, up to `now`.
    pub(crate) async fn due<T: Entity>(
        &self,
        partition: &str,
        now: Time,
        limit: usize,
        is_due: impl Fn(&T) -> bool,
    ) -> Result<Vec<Stored<T>>, StoreError> {
        let range = Range::index(partition).through(&sortable(now));
        Ok(self.page(&range, &PageRequest::first(limit), is_due).await?.items)
    }

    async fn values_of<T: Entity>(
        &self,
        range: &Range,
        items: &mut [Item],
    ) -> Result<Vec<Option<Stored<T>>>, StoreError> {
        let unless_skipped = |decoded: Result<_, _>| if range.skips_damage { decoded.or(Ok(None)) } else { decoded };
        if range.source == Source::Index {
            let found = self.0.fetch(Reads(items.iter().map(|item| item.key.clone()).collect())).await?;
            return items.iter().map(|item| unless_skipped(found.at(&item.key))).collect();
        }
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            self.0.make_readable(item).await?;
            let has_expired = range.unexpired_at.zip(item.expires_at).is_some_and(|(now, ttl)| ttl <= now.timestamp());
            values.push(unless_skipped(Stored::from_item(item).map(Some))?.filter(|_| !has_expired));
        }
        Ok(values)
    }

    async fn query(&self, range: &Range, after: Option<&Position>, limit: usize) -> Result<ItemPage, StoreError> {
        if range.from > range.to {
            return Ok(ItemPage::default());
        }
        Ok(self.0.table.page(&range.query(after, limit.min(MAX_QUERY_ITEMS))).await?)
    }
}
