//! Queries of one partition, of the table or of its index.

use aws_sdk_dynamodb::{operation::query::builders::QueryFluentBuilder, types::AttributeValue};
use crawler_domain::Time;

use crate::{
    Entity, Order, Page, PageRequest, Reads, StoreError, Stored,
    item::{Item, Key, number, text},
    layout::{INDEX, sortable},
    range::Range,
    table::Table,
};

/// A filtered page stops after this many items, full or not, so that its cost does not grow with the table.
const MAX_EXAMINED: usize = 2_000;
const MAX_QUERY_ITEMS: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Pager<'a>(pub(crate) &'a Table);

impl Pager<'_> {
    /// Up to `request.limit` of the values in `range` that `keep` accepts.
    pub(crate) async fn page<T: Entity>(
        &self,
        range: &Range,
        request: &PageRequest,
        keep: impl Fn(&T) -> bool,
    ) -> Result<Page<Stored<T>>, StoreError> {
        let mut start = request.cursor.as_deref().map(|cursor| range.start_after(cursor)).transpose()?;
        let mut page = Page { items: Vec::new(), next: None };
        let mut examined = 0;
        loop {
            // One more than the limit shows whether there is a next page. Once the filter has dropped items, it asks for many.
            let wanted = if examined == 0 { request.limit + 1 } else { MAX_QUERY_ITEMS };
            let (mut items, last_key) = self.query(range, start, wanted).await?;
            examined += items.len().max(1);
            let values = self.values_of::<T>(range, &mut items).await?;
            for (item, value) in items.iter().zip(values) {
                let kept = value.filter(|value| keep(value));
                if kept.is_some() && page.items.len() == request.limit {
                    return Ok(page);
                }
                page.items.extend(kept);
                page.next = Some(range.cursor_after(item));
            }
            page.next = last_key.as_ref().map(|key| range.cursor_after(key));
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
            let (mut items, last_key) = self.query(range, start, MAX_QUERY_ITEMS).await?;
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
            let (items, last_key) = self.query(range, start, limit - keys.len()).await?;
            keys.extend(
                items.iter().map(|item| (Key::of_item(item), text(item, "isk").unwrap_or_default().to_owned())),
            );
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
        if range.indexed {
            let found = self.0.fetch(Reads(items.iter().map(Key::of_item).collect())).await?;
            return items.iter().map(|item| unless_skipped(found.at(&Key::of_item(item)))).collect();
        }
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            self.0.make_readable(item).await?;
            let has_expired = range
                .unexpired_at
                .zip(number(item, "ttl"))
                .is_some_and(|(now, ttl): (Time, i64)| ttl <= now.timestamp());
            values.push(unless_skipped(Stored::from_item(item).map(Some))?.filter(|_| !has_expired));
        }
        Ok(values)
    }

    async fn query(
        &self,
        range: &Range,
        start: Option<Item>,
        limit: usize,
    ) -> Result<(Vec<Item>, Option<Item>), StoreError> {
        if range.from > range.to {
            return Ok((Vec::new(), None));
        }
        let reply =
            self.query_of(range).set_exclusive_start_key(start).limit(limit.min(MAX_QUERY_ITEMS) as i32).send().await?;
        Ok((reply.items.unwrap_or_default(), reply.last_evaluated_key))
    }

    fn query_of(&self, range: &Range) -> QueryFluentBuilder {
        let names = range.key_names();
        (self.0.items.client.query().table_name(&self.0.items.table))
            .set_index_name(range.indexed.then(|| INDEX.to_owned()))
            .consistent_read(!range.indexed)
            .scan_index_forward(range.order == Order::OldestFirst)
            .key_condition_expression(format!("{} = :partition AND {} BETWEEN :low AND :high", names[0], names[1]))
            .expression_attribute_values(":partition", AttributeValue::S(range.partition.clone()))
            .expression_attribute_values(":low", AttributeValue::S(range.from.clone()))
            .expression_attribute_values(":high", AttributeValue::S(range.to.clone()))
    }
}
