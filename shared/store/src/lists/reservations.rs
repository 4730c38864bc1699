//! Reservations, by status.

use crawler_domain::{Reservation, ReservationStatus, Time};

use crate::pager::Pager;
use crate::range::Range;
use crate::records_by_key::RecordsByKey;
use crate::{Order, Page, PageRequest, StoreError, Stored, layout};

#[derive(Clone, Copy)]
pub struct ReservationLists<'a>(pub(crate) &'a RecordsByKey);

impl ReservationLists<'_> {
    /// Those of one status newest first, or all in order of id.
    pub async fn page(
        &self,
        status: Option<ReservationStatus>,
        now: Time,
        request: &PageRequest,
    ) -> Result<Page<Stored<Reservation>>, StoreError> {
        let range = match status {
            Some(status) => Range::index(layout::reservations(status)).ordered(Order::NewestFirst),
            None => Range::table(layout::RESERVATIONS).unexpired_at(now),
        };
        let is_wanted = |reservation: &Reservation| status.is_none_or(|status| reservation.status_at(now) == status);
        Pager(self.0).page(&range, request, is_wanted).await
    }

    /// Every one that took this status at `since` or later, oldest first.
    pub async fn all(&self, status: ReservationStatus, since: Option<Time>) -> Result<Vec<Reservation>, StoreError> {
        let range = Range::index(layout::reservations(status)).between(since, None);
        let mut found: Vec<Reservation> = Pager(self.0).all(&range, Stored::into_inner).await?;
        found.retain(|reservation| reservation.status == status);
        Ok(found)
    }

    /// Holds that have lapsed, or have yet to give back the units of the basket that they replaced.
    pub async fn due_holds(&self, now: Time, limit: usize) -> Result<Vec<Stored<Reservation>>, StoreError> {
        let is_due = |hold: &Reservation| hold.status != hold.status_at(now) || !hold.dropped.is_empty();
        Pager(self.0).due(&layout::reservations(ReservationStatus::Held), now, limit, is_due).await
    }
}
