//! Searches, which read every product's small row. A cursor is the number of the last item that was looked at.

use crawler_domain::{ItemNo, ProductFilter, SearchRow, SearchText};

use crate::{Page, PageRequest, StoreError, layout, pager::Pager, range::Range, table::Table};

/// A page ends here, full or not, so that it comes well within API Gateway's 30 seconds.
const MAX_EXAMINED: usize = 50_000;
const ROWS_AT_ONCE: usize = 2_000;

#[derive(Clone, Copy)]
pub struct SearchLists<'a>(pub(crate) &'a Table);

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
        while examined < MAX_EXAMINED {
            let rows = Pager(self.0).page(&range, &step, |_: &SearchRow| true).await?;
            examined += step.limit;
            for row in rows.items {
                let is_found = filter.finds(&row);
                if is_found && found.items.len() == request.limit {
                    return Ok(found);
                }
                found.next = Some(row.item_no.to_string());
                found.items.extend(is_found.then(|| row.into_inner()));
            }
            if rows.next.is_none() {
                return Ok(Page { next: None, ..found });
            }
            step = PageRequest { limit: ROWS_AT_ONCE, cursor: rows.next };
        }
        Ok(found)
    }
}
