//! How far each named reader of the feed has got.

use std::sync::Arc;

use crawler_contract::FeedReader;
use crawler_domain::{self as domain, FeedReaders};
use crawler_store::Reader;

use super::concurrent::in_order;
use crate::Clock;
use crate::error::Result;

#[derive(Clone)]
pub struct ReaderQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
}

impl ReaderQueries {
    /// In order of name.
    pub async fn all(&self) -> Result<Vec<FeedReader>> {
        let readers = self.store.get::<FeedReaders>(&()).await?.unwrap_or_default();
        in_order(readers.iter().map(|reader| self.view(reader)).collect()).await
    }

    async fn view(&self, reader: &domain::FeedReader) -> Result<FeedReader> {
        let now = self.clock.now();
        let first_unread = self.store.log().after(reader.position, 1, now).await?.pop();
        let unread_since = first_unread.map(|(_, event)| reader.unread_since(event.occurred_at, now));
        Ok(FeedReader {
            name: reader.name.to_string(),
            last_read_at: reader.last_read_at,
            unread_since,
            silent: unread_since.is_some_and(|since| now - since >= domain::FeedReader::LONG_SILENCE),
        })
    }
}
