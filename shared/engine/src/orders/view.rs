//! Reservations and refused baskets, as the API shows them.

use crawler_contract::{self as contract, BasketStatus, ReservationLine};
use crawler_domain::{
    Basket, LineRefusal, OrderLine, Reservation, ReservationId, ReservationStatus, ReservedLine, Time, Won,
};

use super::verdict::Verdict;

pub(crate) fn reservation_view(reservation: &Reservation, now: Time) -> contract::Reservation {
    let status = match reservation.status_at(now) {
        ReservationStatus::Held => BasketStatus::Held,
        ReservationStatus::Paid => BasketStatus::Paid,
        ReservationStatus::Purchased => BasketStatus::Purchased,
        ReservationStatus::Expired => BasketStatus::Expired,
        ReservationStatus::Cancelled => BasketStatus::Cancelled,
    };
    let line = |line: &ReservedLine| ReservationLine {
        option_no: line.size.option_no,
        unit_price: line.unit_price,
        purchased: line.purchased_at.is_some(),
        ..line_view(&line.ordered)
    };
    contract::Reservation {
        id: reservation.id.to_string(),
        status,
        created_at: reservation.created_at,
        expires_at: matches!(status, BasketStatus::Held | BasketStatus::Expired).then_some(reservation.held_until),
        lines: reservation.lines.iter().map(line).collect(),
    }
}

/// One line that is refused settles it, whatever is unknown about the others.
pub(super) fn refusal_view(
    id: &ReservationId,
    basket: &Basket,
    verdicts: &[Verdict],
    now: Time,
) -> contract::Reservation {
    let line = |(line, verdict): (&OrderLine, &Verdict)| {
        let (reason, available) = match *verdict {
            Verdict::Reserved(_) => (None, None),
            Verdict::Refused(refusal @ LineRefusal::Short { available }) => {
                (Some(refusal.to_string()), Some(available))
            }
            Verdict::Refused(refusal) => (Some(refusal.to_string()), None),
            Verdict::Unknown(reason) => (Some(reason.to_string()), None),
        };
        ReservationLine { reason, available, ..line_view(line) }
    };
    let is_refused = verdicts.iter().any(|verdict| matches!(verdict, Verdict::Refused(_)));
    contract::Reservation {
        id: id.to_string(),
        status: if is_refused { BasketStatus::Refused } else { BasketStatus::Unknown },
        created_at: now,
        expires_at: None,
        lines: basket.lines().iter().zip(verdicts).map(line).collect(),
    }
}

fn line_view(line: &OrderLine) -> ReservationLine {
    ReservationLine {
        item_no: line.item_no.get(),
        option_no: line.option_no,
        quantity: line.quantity,
        unit_price: line.unit_price.map(Won::get),
        reason: None,
        available: None,
        purchased: false,
    }
}
