//! Where the selling terms and reservations live. What a reservation keeps of a product is in that product's lineage.

use crawler_domain::{Reservation, ReservationId, ReservationStatus, SellingTerms, Time};

use super::keys::{RESERVATIONS, RUN_RETENTION, reservations, sortable};
use crate::{Entity, Key};

impl Entity for SellingTerms {
    type Id = ();

    fn key_of(_: &Self::Id) -> Key {
        Key::new("SELLING", "TERMS")
    }

    fn key(&self) -> Key {
        Self::key_of(&())
    }
}

impl Entity for Reservation {
    type Id = ReservationId;

    fn key_of(id: &Self::Id) -> Key {
        Key::new(RESERVATIONS, id)
    }

    fn key(&self) -> Key {
        Self::key_of(&self.id)
    }

    /// Holds are in the order in which the relay must see to them.
    fn index_key(&self) -> Option<Key> {
        let time = match self.status {
            ReservationStatus::Held if !self.dropped.is_empty() => Time::UNIX_EPOCH,
            ReservationStatus::Held => self.held_until,
            _ => self.since,
        };
        Some(Key::new(reservations(self.status), sortable(time)))
    }

    fn expires_at(&self) -> Option<Time> {
        let is_open = matches!(self.status, ReservationStatus::Held | ReservationStatus::Paid);
        (!is_open).then(|| self.since + RUN_RETENTION)
    }
}
