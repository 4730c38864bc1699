//! The log, for a reader that keeps its own place.

use std::{fmt, str::FromStr, sync::Arc};

use crawler_contract::{Event, FeedPage};
use crawler_domain::{EventSummary, LogHead};
use crawler_store::{Reader, Reads, Restoration};

use super::concurrent::in_order;
use crate::{Clock, EngineError, LocalDisk, error::Result, present};

/// API Gateway carries 6 MB, and escapes the body once more on the way.
const MAX_PAGE_BYTES: usize = 3 * 1024 * 1024;
/// Each may hold a megabyte of description.
const EVENTS_AT_ONCE: usize = 5;

pub enum FeedStart {
    Oldest,
    Now,
    After(FeedCursor),
}

/// A restore gives numbers out again, so a cursor says which restore it follows.
#[derive(Clone, Copy)]
pub struct FeedCursor {
    restored_at_millis: u64,
    number: u64,
}

impl fmt::Display for FeedCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.restored_at_millis, self.number)
    }
}

impl FromStr for FeedStart {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let cursor = || {
            let (restored_at, number) = text.split_once('-')?;
            Some(FeedCursor { restored_at_millis: restored_at.parse().ok()?, number: number.parse().ok()? })
        };
        match text {
            "" => Ok(Self::Oldest),
            "now" => Ok(Self::Now),
            _ => cursor().map(Self::After).ok_or("after must be a cursor of this feed, or now"),
        }
    }
}

pub struct FeedQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) disk: Option<Arc<dyn LocalDisk>>,
}

impl FeedQueries {
    pub async fn read(&self, start: FeedStart, limit: usize) -> Result<FeedPage> {
        let found = self.store.fetch(Reads::default().and::<LogHead>(&()).and::<Restoration>(&())).await?;
        let head = found.get::<LogHead>(&())?.unwrap_or_default().last_number;
        let restored_at_millis =
            found.get::<Restoration>(&())?.unwrap_or_default().at.timestamp_millis().unsigned_abs();
        let after = match start {
            FeedStart::Oldest => 0,
            FeedStart::Now => head,
            FeedStart::After(cursor) if cursor.restored_at_millis == restored_at_millis && cursor.number <= head => {
                cursor.number
            }
            FeedStart::After(_) => return Err(EngineError::CursorGone("dates from before a restore")),
        };
        let events = if after < head { self.store.log().after(after, limit, self.clock.now()).await? } else { vec![] };
        let first_kept = events.first().map_or(head + 1, |&(number, _)| number);
        if matches!(start, FeedStart::After(_)) && first_kept > after + 1 {
            return Err(EngineError::CursorGone("is older than the events that are kept"));
        }
        let (items, last_read) = self.load(&events).await?;
        let number = last_read.unwrap_or(head);
        // After a power cut, numbers that had not reached the disk would be given to other events.
        self.disk.as_ref().map_or(Ok(()), |disk| disk.flush())?;
        Ok(FeedPage { items, cursor: FeedCursor { restored_at_millis, number }.to_string(), more: number < head })
    }

    /// As many of the events as fit in a reply, and the last number dealt with.
    async fn load(&self, events: &[(u64, EventSummary)]) -> Result<(Vec<Event>, Option<u64>)> {
        let mut items = Vec::new();
        let mut last_read = None;
        let mut bytes = 0;
        for chunk in events.chunks(EVENTS_AT_ONCE) {
            let loaded = in_order(chunk.iter().map(|(_, summary)| self.event(summary)).collect()).await?;
            for (&(number, _), event) in chunk.iter().zip(loaded) {
                bytes += serde_json::to_vec(&event).map_or(0, |json| json.len());
                if bytes > MAX_PAGE_BYTES && !items.is_empty() {
                    return Ok((items, last_read));
                }
                items.extend(event);
                last_read = Some(number);
            }
        }
        Ok((items, last_read))
    }

    async fn event(&self, summary: &EventSummary) -> Result<Option<Event>> {
        let shown = match present::stored_event(&self.store, summary.item_no, summary.version).await? {
            Ok(event) => present::event(&self.store, &event).await?,
            Err(cause) => Err(cause),
        };
        Ok(shown
            .inspect_err(|cause| tracing::warn!(eventId = %summary.id, %cause, "the feed leaves an event out"))
            .ok())
    }
}
