//! How far a named reader of the feed is taken to have got.

use crawler_domain::{FeedReader, FeedReaders};

use crate::fixtures::*;

/// A reader after these pages, one a minute.
fn after_pages(pages: &[(u64, u64)]) -> FeedReader {
    let mut readers = FeedReaders::default();
    for (&(after, through), minute) in pages.iter().zip(0..) {
        readers.note_page(&"shop".parse().unwrap(), after, through, at(minute * MINUTE)).unwrap();
    }
    readers[0].clone()
}

#[test]
fn a_reader_has_what_it_was_given_unless_it_asks_for_that_again() {
    assert_eq!(after_pages(&[(5, 5), (5, 9)]).position, 9);
    assert_eq!(after_pages(&[(5, 9), (5, 9)]).position, 5);
    assert_eq!(after_pages(&[(5, 9), (5, 9), (9, 9)]).position, 9);
}

#[test]
fn a_reader_that_works_through_old_events_is_not_behind_and_one_that_is_stuck_is() {
    let now = at(HOUR);
    assert_eq!(after_pages(&[(0, 5), (5, 9), (9, 12)]).unread_since(at(-DAY), now), at(2 * MINUTE));
    assert_eq!(after_pages(&[(0, 5), (0, 5), (0, 5)]).unread_since(at(-DAY), now), at(0));
}

#[test]
fn there_are_at_most_twenty_readers() {
    let mut readers = FeedReaders::default();
    let added = (0..21).filter(|number| readers.note_page(&number.to_string().parse().unwrap(), 0, 0, at(0)).is_ok());
    assert_eq!(added.count(), 20);
}
