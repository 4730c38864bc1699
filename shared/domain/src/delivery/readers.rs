//! Readers of the feed that give a name, so that someone can be told when one of them stops.

use std::str::FromStr;

use chrono::TimeDelta;
use derive_more::Deref;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};

use crate::ids::checked_name;
use crate::{IllegalTransition, InvalidValue, Micros, Obstacle, Time, is_in_future};

const MAX_READERS: usize = 20;
/// A reader that asks every second and gets nothing is written this often.
const NOTED_EVERY: TimeDelta = TimeDelta::minutes(1);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct ReaderName(String);

impl FromStr for ReaderName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        checked_name("reader", text, 40).map(Self)
    }
}

/// Positions are numbers in the log.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedReader {
    pub name: ReaderName,
    /// The last event that it is taken to have.
    pub position: u64,
    /// Where its last page began and ended.
    last_page: (u64, u64),
    #[serde_as(as = "Micros")]
    pub last_read_at: Time,
    /// When it last got further.
    #[serde_as(as = "Micros")]
    moved_at: Time,
}

impl FeedReader {
    pub const LONG_SILENCE: TimeDelta = TimeDelta::minutes(15);

    /// Since when it has left an event unread, given the time of the first after its position. One that is working
    /// through old events is not behind for as long as they are old.
    pub fn unread_since(&self, first_unread_at: Time, now: Time) -> Time {
        if is_in_future(self.moved_at, now) { first_unread_at } else { first_unread_at.max(self.moved_at) }
    }

    fn note_page(&mut self, after: u64, through: u64, now: Time) {
        // A reader that asks for the same events again has not managed to apply them.
        let is_repeat = after == self.last_page.0 && self.last_page.1 > after;
        let position = if is_repeat { after } else { through };
        if !is_repeat && position != self.position {
            self.moved_at = now;
        }
        if (position, (after, through)) != (self.position, self.last_page)
            || (now - self.last_read_at).abs() >= NOTED_EVERY
        {
            (self.position, self.last_page, self.last_read_at) = (position, (after, through), now);
        }
    }
}

/// In order of name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize)]
pub struct FeedReaders {
    readers: Vec<FeedReader>,
}

impl FeedReaders {
    /// The reader asked for the events `after` one number, and was given those `through` another.
    pub fn note_page(
        &mut self,
        name: &ReaderName,
        after: u64,
        through: u64,
        now: Time,
    ) -> Result<(), IllegalTransition> {
        match self.binary_search_by_key(&name, |reader| &reader.name) {
            Ok(index) => self.readers[index].note_page(after, through, now),
            Err(_) if self.len() >= MAX_READERS => {
                return Err(IllegalTransition::new("add the reader", Obstacle::LimitReached { max: MAX_READERS }));
            }
            Err(index) => {
                let last_page = (after, through);
                let reader =
                    FeedReader { name: name.clone(), position: through, last_page, last_read_at: now, moved_at: now };
                self.readers.insert(index, reader);
            }
        }
        Ok(())
    }

    /// Says whether there was one.
    pub fn forget(&mut self, name: &ReaderName) -> bool {
        self.readers.extract_if(.., |reader| reader.name == *name).count() > 0
    }
}
