//! A reservation's life, and the units that it keeps meanwhile.

use ReservationStatus::{Cancelled, Expired, Held, Paid, Purchased};
use crawler_domain::{
    Basket, IllegalTransition, LineRefusal, OptionReading, OrderLine, Product, PurchaseOutlook, Reservation,
    ReservationId, ReservationStatus, Risk, Sale, SellingTerms, TaskType,
};
use serde_json::json;

use crate::fixtures::*;
use crate::offers::terms_of;

const HOLD: i64 = 15 * MINUTE;

fn line(option_no: u64, quantity: u32) -> OrderLine {
    OrderLine::new(7, Some(option_no), quantity, None).unwrap()
}

fn basket(lines: &[OrderLine]) -> Basket {
    Basket::new(lines.to_vec(), None).unwrap()
}

fn reserve(sale: &mut Sale, id: &str, line: OrderLine, product: &Product) -> Result<Reservation, LineRefusal> {
    let id: ReservationId = id.parse().unwrap();
    let line = sale.reserve(&id, line, &product.snapshot().unwrap(), &SellingTerms::default(), at(HOLD))?;
    Ok(Reservation::hold(id, vec![line], at(HOLD), None, at(0)))
}

fn a_reservation_in(status: ReservationStatus) -> Reservation {
    let mut reservation = reserve(&mut Sale::default(), "a", line(1, 1), &a_product()).unwrap();
    match status {
        Held => {}
        Paid | Purchased => reservation.pay(at(1)).unwrap(),
        Expired => reservation.lapse_if_due(at(HOLD)),
        Cancelled => reservation.cancel(at(1)).unwrap(),
    }
    if status == Purchased {
        reservation.purchase(&[item(7)], at(2)).unwrap();
    }
    reservation
}

#[test]
fn only_the_legal_transitions_succeed_and_each_may_be_repeated() {
    let check = |action: fn(&mut Reservation) -> Result<(), IllegalTransition>, legal: &[_]| {
        check_transitions(ReservationStatus::VARIANTS, a_reservation_in, |one| one.status, action, legal);
    };
    check(|one| one.pay(at(9)), &[(Held, Paid), (Expired, Paid), (Paid, Paid), (Purchased, Purchased)]);
    check(
        |one| one.cancel(at(9)),
        &[(Held, Cancelled), (Paid, Cancelled), (Expired, Cancelled), (Cancelled, Cancelled)],
    );
    check(|one| one.purchase(&[item(7)], at(9)), &[(Paid, Purchased), (Purchased, Purchased)]);
}

#[test]
fn the_same_lines_give_the_same_reservation_and_others_replace_only_what_is_unpaid() {
    let (same, other) = (basket(&[line(1, 1)]), basket(&[line(1, 2)]));
    for (status, for_same, for_other) in [
        (Held, true, Some(false)),
        (Paid, true, None),
        (Purchased, true, None),
        (Expired, false, Some(false)),
        (Cancelled, false, Some(false)),
    ] {
        let reservation = a_reservation_in(status);
        assert_eq!(reservation.stands_for(&same, at(9)), Ok(for_same), "{status}");
        assert_eq!(reservation.stands_for(&other, at(9)).ok(), for_other, "{status}");
    }
    assert_eq!(a_reservation_in(Held).stands_for(&same, at(HOLD)), Ok(false));
}

#[test]
fn a_line_is_refused_when_its_size_is_gone_or_short_or_its_price_too_low() {
    let (product, mut sale) = (a_product(), Sale::default());
    let paying = |price| OrderLine { unit_price: Some(won(price)), ..line(1, 1) };
    assert_eq!(reserve(&mut sale, "a", line(3, 1), &product), Err(LineRefusal::Gone));
    assert_eq!(reserve(&mut sale, "a", line(1, 2), &product), Err(LineRefusal::Short { available: 1 }));
    assert_eq!(reserve(&mut sale, "a", paying(47_999), &product), Err(LineRefusal::Price));
    assert_eq!(sale, Sale::default());
    assert!(reserve(&mut sale, "a", paying(48_000), &product).is_ok());
    assert_eq!(reserve(&mut sale, "b", line(1, 1), &product), Err(LineRefusal::Short { available: 0 }));
}

#[test]
fn a_line_without_a_price_is_refused_once_the_announced_one_no_longer_covers_the_cost() {
    let (mut product, mut sale, terms) =
        (a_product(), Sale::default(), terms_of(json!({"margins": [{"percent": 10}]})));
    let mut event = sale.review(&mut product, &terms, at(1)).unwrap();
    sale.announce(&mut event, &product, &terms);
    let dearer = product.snapshot().unwrap().priced_at(won(49_801));
    assert_eq!(sale.reserve(&"a".parse().unwrap(), line(1, 1), &dearer, &terms, at(HOLD)), Err(LineRefusal::Price));
}

#[test]
fn units_stay_reserved_when_the_seller_renumbers_the_size() {
    let (mut product, mut sale) = (a_product(), Sale::default());
    reserve(&mut sale, "a", line(1, 1), &product).unwrap();
    see_options(&mut product, &[OptionReading { option_no: 50, ..stocked(&[1]).remove(0) }], 5);
    assert_eq!(reserve(&mut sale, "b", line(50, 1), &product), Err(LineRefusal::Short { available: 0 }));
}

#[test]
fn units_count_until_a_hold_lapses_or_a_read_follows_their_purchase() {
    let (mut product, mut sale) = (a_product(), Sale::default());
    let mut reservation = reserve(&mut sale, "a", line(1, 1), &product).unwrap();
    let units_at = |sale: &Sale, product: &Product, second| {
        let mut sale = sale.clone();
        sale.release(product, at(second));
        (sale.reserved_units(), sale.wants_read(product, at(second)))
    };
    assert_eq!([HOLD - 1, HOLD].map(|second| units_at(&sale, &product, second)), [(1, false), (0, false)]);

    reservation.pay(at(1)).unwrap();
    sale.follow(&reservation, item(7));
    assert_eq!([11 * MINUTE, DAY].map(|second| units_at(&sale, &product, second)), [(1, false), (1, true)]);

    reservation.purchase(&[item(7)], at(100)).unwrap();
    sale.follow(&reservation, item(7));
    see_options(&mut product, &stocked(&[1, 0]), 100);
    assert_eq!(units_at(&sale, &product, 101), (1, true));
    see_options(&mut product, &stocked(&[0, 0]), 101);
    assert_eq!(units_at(&sale, &product, 102), (0, false));
}

#[test]
fn when_the_seller_runs_short_the_order_that_was_paid_last_is_at_risk() {
    let (mut product, mut sale) = (a_product(), Sale::default());
    see_options(&mut product, &stocked(&[2, 0]), 0);
    let mut orders = ["a", "b"].map(|id| reserve(&mut sale, id, line(1, 1), &product).unwrap());
    for (order, second) in orders.iter_mut().zip([2, 1]) {
        order.pay(at(second)).unwrap();
        sale.follow(order, item(7));
    }
    let risks = |product: &Product| {
        orders
            .each_ref()
            .map(|order| PurchaseOutlook::of(&order.lines[0], order, product, &sale, &SellingTerms::default()).risk)
    };
    assert_eq!(risks(&product), [None, None]);
    product.note_failed_read(TaskType::ProductOption, at(4));
    assert_eq!(risks(&product), [Some(Risk::Unconfirmed); 2]);
    see_options(&mut product, &stocked(&[1, 0]), 5);
    assert_eq!(risks(&product), [Some(Risk::Short), None]);
    product.retire(at(6));
    assert_eq!(risks(&product), [Some(Risk::Gone); 2]);
}
