//! Pages of lists, cut to what API Gateway carries and waits for.

use std::time::Duration;

use crawler_contract::List;
use crawler_domain::{InvalidValue, Rule};
use crawler_engine::EngineError;
use crawler_store::{Page, PageRequest};
use serde::Serialize;
use tokio::time::Instant;

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1_000;
/// API Gateway carries 6 MB, and escapes the body once more on the way.
pub(crate) const MAX_PAGE_BYTES: usize = 3 * 1024 * 1024;
/// Half of what API Gateway waits for.
pub(crate) const MAX_PAGE_TIME: Duration = Duration::from_secs(15);
pub(crate) const LARGE_ITEMS_AT_ONCE: usize = 5;

pub(crate) fn page_request(limit: Option<usize>, cursor: Option<String>) -> Result<PageRequest, InvalidValue> {
    match limit.unwrap_or(DEFAULT_LIMIT) {
        limit @ 1..=MAX_LIMIT => Ok(PageRequest { limit, cursor: cursor.filter(|cursor| !cursor.is_empty()) }),
        _ => Err(InvalidValue::new("limit", Rule::WholeNumber { min: 1, max: MAX_LIMIT as u64 })),
    }
}

pub(crate) fn list<T>(page: Page<T>) -> List<T> {
    List { items: page.items, next_cursor: page.next }
}

/// A page of a short list that has been read whole. Its cursor is the `key` of its last item, so items that share a key
/// stay together.
pub(crate) fn page_of_all<T>(mut items: Vec<T>, request: &PageRequest, key: impl Fn(&T) -> String) -> List<T> {
    items.retain(|item| Some(key(item)) > request.cursor);
    items.sort_by_cached_key(&key);
    let last = items.get(request.limit - 1).map(&key);
    let end = items.partition_point(|item| last.as_ref().is_none_or(|last| key(item) <= *last));
    let next_cursor = last.filter(|_| end < items.len());
    items.truncate(end);
    List { items, next_cursor }
}

/// Builds a page of items that may each hold a megabyte of description, a few at a time, and stops before it is too large
/// or too late.
pub(crate) async fn within_size<T: Serialize, Read>(
    request: PageRequest,
    read: impl Fn(PageRequest) -> Read,
) -> Result<List<T>, EngineError>
where
    Read: Future<Output = Result<Page<T>, EngineError>>,
{
    let mut list = List { items: Vec::new(), next_cursor: request.cursor };
    let (mut bytes, mut step) = (0, LARGE_ITEMS_AT_ONCE);
    let began = Instant::now();
    loop {
        let limit = step.min(request.limit - list.items.len());
        let page = read(PageRequest { limit, cursor: list.next_cursor.clone() }).await?;
        let size = page.items.iter().map(|item| serde_json::to_vec(item).map_or(0, |json| json.len())).sum::<usize>();
        if bytes + size > MAX_PAGE_BYTES {
            match (list.items.is_empty(), limit) {
                (false, _) => return Ok(list),
                (true, 2..) => {
                    step = 1;
                    continue;
                }
                (true, _) => {}
            }
        }
        let is_empty = page.items.is_empty();
        bytes += size;
        list.items.extend(page.items);
        list.next_cursor = page.next;
        if is_empty
            || list.next_cursor.is_none()
            || list.items.len() == request.limit
            || began.elapsed() >= MAX_PAGE_TIME
        {
            return Ok(list);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_slow_page_ends_in_time_with_a_cursor() {
        let read = async |request: PageRequest| {
            tokio::time::sleep(Duration::from_secs(4)).await;
            Ok(Page { items: vec![0; request.limit], next: Some("more".to_owned()) })
        };
        let list = within_size(PageRequest::first(MAX_LIMIT), read).await.unwrap();
        assert_eq!((list.items.len(), list.next_cursor.as_deref()), (4 * LARGE_ITEMS_AT_ONCE, Some("more")));
    }
}
