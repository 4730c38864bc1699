use std::collections::BTreeSet;

use crawler_domain::{
    ScheduleEvent::{ScheduleDeactivated, ScheduleRegistered, ScheduleUpdated},
    ScheduleStatus::{Active, Failed, Inactive},
    *,
};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

use crate::fixtures::*;

const TARGET: &str = "arn:aws:lambda:ap-northeast-2:000000000000:function:scheduler";

#[track_caller]
fn check(
    action: impl Fn(&mut Schedule) -> Result<ScheduleEvent, IllegalTransition>,
    legal: &[(ScheduleStatus, ScheduleStatus)],
) {
    check_transitions(ScheduleStatus::VARIANTS, a_schedule_in, |schedule: &Schedule| schedule.status, action, legal);
}

#[test]
fn a_schedule_starts_active_at_its_sellers_interval() {
    let mut seller = a_seller();
    seller.configure(terms(every(3), ListingKind::Minishop, CrawlMode::Full, None), at(0)).unwrap();
    let (schedule, event) = Schedule::register(&seller, a_rule_name(), at(5)).unwrap();
    assert_eq!((event, schedule.status, schedule.interval), (ScheduleRegistered, Active, every(3)));
    assert_eq!((schedule.created_at, schedule.updated_at), (at(5), at(5)));
    assert_eq!(schedule.rule_name.to_string(), "mustit-crawler-shop");
}

#[test]
fn a_seller_has_one_schedule_id() {
    let id_of = |seller: &Seller| Schedule::register(seller, a_rule_name(), at(9)).unwrap().0.id;
    let other = Seller::register("other".parse().unwrap(), "Other".parse().unwrap(), at(0));
    assert_eq!(id_of(&a_seller()), a_schedule().id);
    assert_ne!(id_of(&other), a_schedule().id);
}

#[test]
fn an_inactive_seller_gets_no_active_schedule() {
    assert!(Schedule::register(&an_inactive_seller(), a_rule_name(), at(0)).is_err());
    check(|schedule| schedule.activate(&an_inactive_seller(), at(1)), &[]);
}

#[test]
fn activating_an_active_schedule_is_an_error() {
    check(|schedule| schedule.activate(&a_seller(), at(1)), &[(Inactive, Active), (Failed, Active)]);
}

#[test]
fn deactivating_an_inactive_schedule_is_an_error() {
    check(|schedule| schedule.deactivate(at(1)), &[(Active, Inactive), (Failed, Inactive)]);
}

#[test]
fn each_change_raises_its_event() {
    let mut schedule = a_schedule();
    assert_eq!(schedule.change_interval(every(2), at(1)), Some(ScheduleUpdated));
    assert_eq!(schedule.deactivate(at(2)), Ok(ScheduleDeactivated));
    assert_eq!(schedule.activate(&a_seller(), at(3)), Ok(ScheduleRegistered));
    assert_eq!((schedule.interval, schedule.created_at, schedule.updated_at), (every(2), at(0), at(3)));
}

#[test]
fn the_same_interval_raises_nothing() {
    let mut schedule = a_schedule();
    assert_eq!(schedule.change_interval(every(1), at(1)), None);
    assert_eq!(schedule, a_schedule());
}

#[test]
fn a_failed_schedule_shows_the_cause() {
    assert_eq!(a_schedule_in(Failed).error.as_deref(), Some("access denied"));
}

#[test]
fn a_firing_within_ten_minutes_of_activation_is_ignored() {
    let mut reactivated = a_schedule_in(Inactive);
    assert_eq!(reactivated.activate(&a_seller(), at(DAY)), Ok(ScheduleRegistered));
    for (after, accepted) in [(-1, false), (0, false), (600, false), (601, true)] {
        assert_eq!(a_schedule().accepts_firing(at(after)), accepted, "{after} s after creation");
        assert_eq!(reactivated.accepts_firing(at(DAY + after)), accepted, "{after} s after reactivation");
    }
}

#[test]
fn a_firing_for_a_schedule_that_is_not_active_is_ignored() {
    for status in [Inactive, Failed] {
        assert!(!a_schedule_in(status).accepts_firing(at(DAY)), "{status}");
    }
}

#[test]
fn each_event_has_its_outbox_type() {
    for (event, expected) in [
        (ScheduleRegistered, "SCHEDULE_CREATED"),
        (ScheduleUpdated, "SCHEDULE_UPDATED"),
        (ScheduleDeactivated, "SCHEDULE_DELETED"),
    ] {
        assert_eq!(SchedulerOutbox::announcing(event, &a_schedule(), TARGET).kind.to_string().as_str(), expected);
    }
}

#[test]
fn an_outbox_entry_describes_the_rule_and_is_due_at_once() {
    let mut schedule = a_schedule();
    let event = schedule.change_interval(every(2), at(5)).unwrap();
    let entry = SchedulerOutbox::announcing(event, &schedule, TARGET);
    assert_eq!(entry.payload.rule_name, a_rule_name());
    assert_eq!(entry.payload.schedule_expression, "rate(2 days)");
    assert_eq!(entry.payload.target_arn, TARGET);
    let input: Value = serde_json::from_str(&entry.payload.input).unwrap();
    assert_eq!(input, json!({"sellerId": "shop", "time": "<time>"}));
    assert!(entry.delivery.is_due(at(5)));
}

proptest! {
    #[test]
    fn any_history_follows_the_model_with_one_entry_an_event(steps in vec((0u8..4, 1i64..4), 0..40)) {
        let mut schedule = a_schedule();
        let mut ids = BTreeSet::from([SchedulerOutbox::announcing(ScheduleRegistered, &schedule, TARGET).id]);
        for (step, days) in steps {
            let (status, interval) = (schedule.status, schedule.interval);
            let (event, expected, next) = match step {
                0 => {
                    let expected = (status != Active).then_some(ScheduleRegistered);
                    (schedule.activate(&a_seller(), at(1)).ok(), expected, Active)
                }
                1 => (schedule.deactivate(at(1)).ok(), (status != Inactive).then_some(ScheduleDeactivated), Inactive),
                2 => {
                    let expected = (interval != every(days)).then_some(ScheduleUpdated);
                    (schedule.change_interval(every(days), at(1)), expected, status)
                }
                _ => {
                    schedule.fail("denied", at(1));
                    (None, None, Failed)
                }
            };
            assert_eq!((event, schedule.status), (expected, next));
            assert_eq!(schedule.error.is_some(), next == Failed);
            if let Some(event) = event {
                assert!(ids.insert(SchedulerOutbox::announcing(event, &schedule, TARGET).id));
            }
        }
    }
}
