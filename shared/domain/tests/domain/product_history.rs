//! What a receiver sees, whatever the marketplace answers and in whatever order.

use std::collections::BTreeSet;

use crawler_domain::*;
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

fn apply(product: &mut Product, step: u8, value: u32, purpose: ReadPurpose, second: i64) -> Option<ProductEvent> {
    let detail = |owner: &str| DetailReading { sold_out: Reading::Value(value == 0), ..owned_by(owner) };
    let found_by = if value == 0 { ListingKind::Search } else { ListingKind::Minishop };
    match step {
        0..=3 => see_listing(product, &priced(1000 + u64::from(value)), second).event,
        4 => see_listing(product, &ListingReading { price: Reading::Missing, ..priced(1) }, second).event,
        5..=8 => {
            product.observe_detail(&detail("shop"), hash_of(detail("shop")), &read_at(purpose, found_by, second)).event
        }
        9 => {
            product
                .observe_detail(&detail("other"), hash_of(detail("other")), &read_at(purpose, found_by, second))
                .event
        }
        10..=12 => see_options(product, &stocked(&[value, 0]), second).event,
        13 => see_options(product, &[], second).event,
        14..=15 => {
            product.observe_gone(TaskType::ProductDetail, &read_at(purpose, ListingKind::Minishop, second)).event
        }
        16 => product.observe_gone(TaskType::ProductOption, &read_at(purpose, ListingKind::Minishop, second)).event,
        17..=19 => {
            product.note_absence(if step == 19 { Absence::Held } else { Absence::Suspected }, &listing_at(second))
        }
        _ => product.confirm_removal(at(second), at(second)).ok().flatten(),
    }
}

fn purposes() -> impl Strategy<Value = ReadPurpose> {
    prop_oneof![Just(ReadPurpose::Update), Just(ReadPurpose::ConfirmAbsence)]
}

fn check_follows(last: Option<&ProductEvent>, event: &ProductEvent) {
    assert_eq!(event.version, last.map_or(1, |last| last.version + 1));
    assert_eq!(event.previous, last.map(|last| last.id));
    let live = last.filter(|last| last.kind != ProductEventType::Removed);
    assert_eq!(event.kind == ProductEventType::Created, live.is_none());
    if event.kind == ProductEventType::Updated {
        assert!(!event.changes.is_empty());
        assert_eq!(event.changes, compare(&live.unwrap().product, &event.product));
    } else {
        assert!(event.changes.is_empty());
    }
}

proptest! {
    #[test]
    fn versions_have_no_gaps_and_the_last_event_is_the_product(
        steps in vec((0u8..21, 0u32..3, purposes(), 0i64..4), 0..120),
    ) {
        let mut product = an_unread_product("shop", None);
        let (mut last, mut ids) = (None::<ProductEvent>, BTreeSet::new());
        for ((step, value, purpose, lateness), second) in steps.into_iter().zip(0i64..) {
            if let Some(event) = apply(&mut product, step, value, purpose, second - lateness) {
                check_follows(last.as_ref(), &event);
                assert!(ids.insert(event.id));
                last = Some(event);
            }
            let live = last.as_ref().filter(|event| event.kind != ProductEventType::Removed);
            assert_eq!(product.is_announced(), live.is_some());
            if let Some(event) = live {
                assert!(compare(&event.product, &product.snapshot().unwrap()).is_empty());
            }
        }
    }

    #[test]
    fn a_repeated_response_raises_nothing(steps in vec((0u8..17, 0u32..3, purposes()), 0..60)) {
        let mut product = a_product();
        for ((step, value, purpose), second) in steps.into_iter().zip(1i64..) {
            apply(&mut product, step, value, purpose, second);
            assert_eq!(apply(&mut product, step, value, purpose, second), None);
        }
    }
}
