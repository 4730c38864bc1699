//! Which events best show whether a destination refuses everything, or only some things.

use std::{cmp::Reverse, collections::BTreeSet};

use crate::{ProductOutbox, Time};

pub struct TestEvents<'a> {
    /// The waiting entry that is least like those refused.
    pub waiting: Option<&'a ProductOutbox>,
    /// An entry that it took before. Receivers must bear a repeat, and with only bad events left there is no other way.
    pub accepted: Option<&'a ProductOutbox>,
}

impl<'a> TestEvents<'a> {
    /// `accepted` is newest first.
    pub fn choose(undelivered: &'a [ProductOutbox], accepted: &'a [ProductOutbox], now: Time) -> Self {
        let refused = || undelivered.iter().filter(|entry| entry.delivery.error.is_some());
        let products: BTreeSet<_> = refused().map(|entry| entry.item_no).collect();
        let sellers: BTreeSet<_> = refused().map(|entry| &entry.seller_id).collect();
        let likeness = |entry: &ProductOutbox| (products.contains(&entry.item_no), sellers.contains(&entry.seller_id));
        // Among those refused, each takes its turn. Among the rest, the newest is furthest from whatever went wrong.
        let rank = |entry: &&ProductOutbox| {
            (likeness(entry), entry.attempts.last().map(|attempt| attempt.at), Reverse(entry.created_at))
        };
        Self {
            waiting: undelivered.iter().filter(|entry| entry.delivery.is_due(now)).min_by_key(rank),
            accepted: accepted.iter().filter(|entry| !likeness(entry).0).min_by_key(|entry| likeness(entry)),
        }
    }
}
