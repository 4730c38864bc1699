use crawler_contract::List;
use crawler_domain::InvalidValue;
use crawler_engine::EngineError;
use crawler_store::{Page, PageRequest};
use serde::Serialize;

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1_000;
/// API Gateway carries 6 MB, and escapes the body once more on the way.
const MAX_PAGE_BYTES: usize = 3 * 1024 * 1024;
const LARGE_ITEMS_AT_ONCE: usize = 5;

pub(crate) fn page_request(limit: Option<usize>, cursor: Option<String>) -> Result<PageRequest, InvalidValue> {
    match limit.unwrap_or(DEFAULT_LIMIT) {
        limit @ 1..=MAX_LIMIT => Ok(PageRequest { limit, cursor: cursor.filter(|cursor| !cursor.is_empty()) }),
        _ => Err(InvalidValue::new("limit", format!("must be a whole number from 1 to {MAX_LIMIT}"))),
    }
}

pub(crate) fn list<T>(page: Page<T>) -> List<T> {
    List { items: page.items, next_cursor: page.next }
}

/// Builds a page of items that may each hold a megabyte of description, a few at a time, and stops before it is too large.
pub(crate) async fn within_size<T: Serialize, Read>(
    request: PageRequest,
    read: impl Fn(PageRequest) -> Read,
) -> Result<List<T>, EngineError>
where
    Read: Future<Output = Result<Page<T>, EngineError>>,
{
    let mut list = List { items: Vec::new(), next_cursor: request.cursor };
    let (mut bytes, mut step) = (0, LARGE_ITEMS_AT_ONCE);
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
        if is_empty || list.next_cursor.is_none() || list.items.len() == request.limit {
            return Ok(list);
        }
    }
}
