//! The log, and the events that are waiting for their numbers.

use crawler_domain::{EventSummary, LogPage, Time};

use crate::{
    EventPosition, PageRequest, StoreError, Stored, layout, pager::Pager, range::Range, records_by_key::RecordsByKey,
};

const PAGES_AT_ONCE: usize = 20;

#[derive(Clone, Copy)]
pub struct LogLists<'a>(pub(crate) &'a RecordsByKey);

impl LogLists<'_> {
    /// Events that have no number yet, oldest first. The index may not show the newest.
    pub async fn unnumbered(&self, limit: usize) -> Result<Vec<Stored<EventPosition>>, StoreError> {
        let range = Range::index(layout::UNNUMBERED).skipping_damage();
        let is_waiting = |place: &EventPosition| place.number.is_none();
        Ok(Pager(self.0).page(&range, &PageRequest::first(limit), is_waiting).await?.items)
    }

    /// Counted up to `max`.
    pub async fn count_unnumbered(&self, max: usize) -> Result<usize, StoreError> {
        Ok(Pager(self.0).index_keys(&Range::index(layout::UNNUMBERED), max).await?.len())
    }

    /// Up to `limit` events after `number`, read consistently. The first is a later one if the next has expired.
    pub async fn after(&self, number: u64, limit: usize, now: Time) -> Result<Vec<(u64, EventSummary)>, StoreError> {
        let range = Range::table(layout::LOG).starting_at(&layout::padded(number.saturating_add(1))).unexpired_at(now);
        // After the history is shortened, older pages would outlast newer ones and leave a gap.
        let is_kept = |page: &LogPage| now < page.numbered_at + self.0.history;
        let mut request = PageRequest::first(PAGES_AT_ONCE.min(limit));
        let mut events = Vec::new();
        loop {
            let pages = Pager(self.0).page(&range, &request, is_kept).await?;
            let numbered = pages.items.into_iter().flat_map(|page| page.into_inner().into_numbered());
            events.extend(numbered.filter(|&(own, _)| own > number));
            if events.len() >= limit || pages.next.is_none() {
                events.truncate(limit);
                return Ok(events);
            }
            request.cursor = pages.next;
        }
    }
}
