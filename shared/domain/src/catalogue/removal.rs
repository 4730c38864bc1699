//! What follows from a product's absence from a listing.

use crate::{Absence, CatalogueEntry, ListingEnd, Presence, Sightings};

const MAX_MISSING_WITHOUT_HOLD: usize = 5;

/// The verdict of one listing on the products that it lacks.
pub struct Absences<'a> {
    seen: &'a Sightings,
    end: &'a ListingEnd,
    is_mass_absence: bool,
}

impl<'a> Absences<'a> {
    pub fn judge(catalogue: &[CatalogueEntry], seen: &'a Sightings, end: &'a ListingEnd) -> Self {
        // Products known to be unlisted are missing every time, and would make any listing look like a mass absence.
        let expected = || catalogue.iter().filter(|entry| entry.is_followed() && !is_known_to_be_missing(entry));
        let missing = expected().filter(|entry| !seen.contains(entry.item_no)).count();
        // This listing's new products are left out, or a listing of the wrong seller would outvote the real one.
        let known = expected().filter(|entry| entry.detail.checked_at.is_some() || !seen.contains(entry.item_no));
        Self { seen, end, is_mass_absence: missing > MAX_MISSING_WITHOUT_HOLD && missing * 2 > known.count() }
    }

    pub fn of(&self, entry: &CatalogueEntry) -> Option<Absence> {
        if *self.end != ListingEnd::Complete || !entry.is_followed() || self.seen.contains(entry.item_no) {
            None
        } else if self.is_mass_absence {
            (!is_known_to_be_missing(entry)).then_some(Absence::Held)
        } else {
            Some(Absence::Suspected)
        }
    }
}

fn is_known_to_be_missing(entry: &CatalogueEntry) -> bool {
    matches!(entry.presence, Presence::Missing { .. })
}
