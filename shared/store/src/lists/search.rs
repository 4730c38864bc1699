//! Searches, which read every product's small row. A cursor is the number of the last item that was looked at.

use std::time::Duration;

use crawler_domain::{ItemNo, ProductFilter, SearchRow, SearchText};

use tokio::time::Instant;

use crate::{Page, PageRequest, StoreError, layout, pager::Pager, range::Range, records_by_key::RecordsByKey};

/// A page ends at either of these, full or not. The time leaves half of API Gateway's 30 seconds for loading what was found.
const MAX_EXAMINED: usize = 50_000;
const MAX_TIME: Duration = Duration::from_secs(12);
const ROWS_AT_ONCE: usize = 2_000;

#[derive(Clone, Copy)]
pub struct SearchLists<'a>(pub(crate) &'a RecordsByKey);

impl SearchLists<'_> {
    /// In item order.
    pub async fn rows(&self, filter: &ProductFilter, request: &PageRequest) -> Result<Page<SearchRow>, StoreError> {
        let after =
            request.cursor.as_deref().map(str::parse::<ItemNo>).transpose().map_err(|_| StoreError::BadCursor)?;
        let mut range =
            Range::table(layout::SEARCH).starting_at(&layout::padded(after.map_or(0, |item| item.get() + 1)));
        if let SearchText::Address(item) = filter.text {
            range = range.starting_at(&layout::padded(item.get())).through(&layout::padded(item.get()));
        }

        let mut found = Page { items: Vec::new(), next: None };
        // A search that most products meet is answered from its first few rows.
        let mut step = PageRequest::first(request.limit + 1);
        let mut examined = 0;
        let began = Instant::now();
        while examined < MAX_EXAMINED && began.elapsed() < MAX_TIME {
            let rows = Pager(self.0).page(&range, &step, |_: &SearchRow| true).await?;
            examined += step.limit;
            let mut last_passed = None;
            for row in rows.items {
                let is_found = filter.finds(&row);
                if is_found && found.items.len() == request.limit {
                    return Ok(Page { next: last_passed.as_ref().map(ItemNo::to_string).or(found.next), ..found });
                }
                last_passed = Some(row.item_no);
                found.items.extend(is_found.then(|| row.into_inner()));
            }
            found.next = last_passed.as_ref().map(ItemNo::to_string).or(found.next);
            if rows.next.is_none() {
                return Ok(Page { next: None, ..found });
            }
            step = PageRequest { limit: ROWS_AT_ONCE, cursor: rows.next };
        }
        Ok(found)
    }
}
