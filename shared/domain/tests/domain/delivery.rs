//! The two outboxes, and the states and retries that they share.

use crawler_domain::{
    DeliveryStatus::{Completed, Failed, Sending, Waiting},
    *,
};
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

const LEASE: i64 = 30;

fn created() -> ProductEvent {
    read_whole(&mut an_unread_product("shop", None), 0).unwrap()
}

fn product_entry() -> ProductOutbox {
    ProductOutbox::announcing(OutboxId::Default, &EventSummary::of(&created()), None)
}

fn scheduler_entry() -> SchedulerOutbox {
    SchedulerOutbox::announcing(ScheduleEvent::ScheduleRegistered, &a_schedule(), "arn")
}

macro_rules! shared_rules {
    ($module:ident, $entry:ident, $new:ident) => {
        mod $module {
            use super::*;

            pub(super) fn entry_in(status: DeliveryStatus) -> $entry {
                let mut entry = $new();
                if status != Waiting {
                    entry.send(secs(LEASE), at(0)).unwrap();
                }
                match status {
                    Completed => entry.complete(at(0)).unwrap(),
                    Failed => entry.abandon("too large", at(0)).unwrap(),
                    Waiting | Sending => {}
                }
                entry
            }

            #[track_caller]
            pub(super) fn check(
                action: impl Fn(&mut $entry) -> Result<(), IllegalTransition>,
                legal: &[(DeliveryStatus, DeliveryStatus)],
            ) {
                check_transitions(
                    DeliveryStatus::VARIANTS,
                    entry_in,
                    |entry: &$entry| entry.delivery.status,
                    action,
                    legal,
                );
            }

            #[test]
            fn a_claimed_entry_is_not_sent_again_until_its_lease_ends() {
                check(|entry| entry.send(secs(LEASE), at(LEASE - 1)), &[(Waiting, Sending)]);
                check(|entry| entry.send(secs(LEASE), at(LEASE)), &[(Waiting, Sending), (Sending, Sending)]);
            }

            #[test]
            fn only_an_entry_being_sent_can_complete_or_fail() {
                check(|entry| entry.complete(at(1)), &[(Sending, Completed)]);
                check(|entry| entry.fail("HTTP 500", minute_backoff(), at(1)), &[(Sending, Waiting)]);
                check(|entry| entry.abandon("too large", at(1)), &[(Sending, Failed)]);
            }

            #[test]
            fn failures_back_off_fourfold_and_the_fifth_is_final() {
                let (mut entry, mut now) = ($new(), at(0));
                for (failures, minutes) in [(1, 1), (2, 4), (3, 16), (4, 64)] {
                    entry.send(secs(LEASE), now).unwrap();
                    entry.fail("HTTP 500", minute_backoff(), now).unwrap();
                    assert_eq!((entry.delivery.status, entry.delivery.retry_count), (Waiting, failures));
                    assert!(entry.delivery.can_retry() && !entry.delivery.is_due(now));
                    assert_within_a_fifth(entry.delivery.due_at - now, minutes * MINUTE);
                    now = entry.delivery.due_at;
                }
                entry.send(secs(LEASE), now).unwrap();
                entry.fail("HTTP 503", minute_backoff(), now).unwrap();
                assert_eq!((entry.delivery.status, entry.delivery.retry_count), (Failed, 5));
                assert_eq!(entry.delivery.error.as_deref(), Some("HTTP 503"));
                assert!(!entry.delivery.can_retry() && !entry.delivery.is_due(at(365 * DAY)));
            }

            #[test]
            fn a_success_records_its_time_and_clears_the_error() {
                let mut entry = entry_in(Sending);
                entry.fail("HTTP 500", minute_backoff(), at(1)).unwrap();
                entry.send(secs(LEASE), at(100)).unwrap();
                entry.complete(at(101)).unwrap();
                assert_eq!((entry.delivery.sent_at, entry.delivery.error.as_deref()), (Some(at(101)), None));
            }
        }
    };
}

shared_rules!(of_products, ProductOutbox, product_entry);
shared_rules!(of_schedules, SchedulerOutbox, scheduler_entry);

#[test]
fn an_entry_names_the_one_that_must_go_before_it() {
    let update = see_listing(&mut a_product(), &priced(35_000), 5).event.unwrap();
    let entry = ProductOutbox::announcing(OutboxId::Default, &EventSummary::of(&update), update.previous);
    assert_eq!((entry.id, entry.item_no, entry.version), (update.id, item(7), 2));
    assert_eq!((product_entry().previous, entry.previous), (None, Some(created().id)));
    assert!(entry.delivery.is_due(at(5)));
}

#[test]
fn an_outage_costs_no_attempt() {
    of_products::check(|entry| entry.put_back("unreachable", at(300)), &[(Sending, Waiting)]);
    let mut entry = of_products::entry_in(Sending);
    entry.put_back("unreachable", at(300)).unwrap();
    assert_eq!((entry.delivery.retry_count, entry.delivery.due_at), (0, at(300)));
}

#[test]
fn any_entry_can_be_replayed_with_the_same_id_and_version() {
    for &status in DeliveryStatus::VARIANTS {
        let mut entry = of_products::entry_in(status);
        entry.replay(at(9));
        assert_eq!((entry.id, entry.version), (created().id, 1));
        assert_eq!((entry.delivery.status, entry.delivery.retry_count, entry.delivery.due_at), (Waiting, 0, at(9)));
    }
}

#[test]
fn an_entry_that_has_ended_or_is_being_sent_does_not_step_aside() {
    of_products::check(|entry| entry.wait_behind(&product_entry(), at(1)), &[(Waiting, Waiting)]);
}

#[test]
fn a_later_entry_waits_for_the_earlier_but_looks_again_within_five_minutes() {
    for (earlier_due, expected) in [(100, 100), (HOUR, 5 * MINUTE)] {
        let (mut earlier, mut later) = (of_products::entry_in(Sending), product_entry());
        earlier.put_back("unreachable", at(earlier_due)).unwrap();
        later.wait_behind(&earlier, at(0)).unwrap();
        assert_eq!((later.delivery.due_at, later.delivery.retry_count, later.has_waited), (at(expected), 0, true));
    }
}

#[test]
fn behind_an_entry_being_sent_it_looks_again_within_a_second() {
    let mut later = product_entry();
    later.wait_behind(&of_products::entry_in(Sending), at(0)).unwrap();
    assert!(!later.delivery.is_due(at(0)) && later.delivery.is_due(at(1)));
    assert!(!later.has_waited);
}

proptest! {
    #[test]
    fn any_history_fails_on_exactly_the_fifth_failure(steps in vec(0u8..40, 0..120)) {
        let mut entry = product_entry();
        let (mut status, mut failures) = (Waiting, 0u32);
        for step in steps {
            let (result, next) = match step {
                0 => {
                    entry.replay(at(0));
                    failures = 0;
                    (Ok(()), Some(Waiting))
                }
                1..=2 => (entry.complete(at(0)), (status == Sending).then_some(Completed)),
                3..=7 => (entry.put_back("unreachable", at(0)), (status == Sending).then_some(Waiting)),
                8..=23 => (entry.send(secs(LEASE), at(0)), (status == Waiting).then_some(Sending)),
                _ => {
                    failures += u32::from(status == Sending);
                    let next = if failures == 5 { Failed } else { Waiting };
                    (entry.fail("HTTP 500", minute_backoff(), at(0)), (status == Sending).then_some(next))
                }
            };
            assert_eq!(result.is_ok(), next.is_some());
            status = next.unwrap_or(status);
            assert_eq!((entry.delivery.status, entry.delivery.retry_count), (status, failures));
            assert_eq!(entry.delivery.sent_at.is_some(), status == Completed);
        }
    }
}
