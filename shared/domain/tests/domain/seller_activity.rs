use crawler_domain::*;

use crate::fixtures::*;

fn idle() -> SellerActivity {
    SellerActivity::idle(shop(), at(0))
}

/// After a run that started and ended at `second`.
fn after_run(seller: &Seller, kind: RunKind, end: ListingEnd, tally: &Tally, second: i64) -> SellerActivity {
    let mut activity = idle();
    let mut run = activity.start_run(seller, kind, None, at(second)).unwrap();
    run.report_listing(a_report(end));
    activity.note_listing(&run, HoldCounts::default(), run.started_at);
    activity.close_run(&run, tally, at(second));
    activity
}

fn after_listing(end: ListingEnd, second: i64) -> SellerActivity {
    after_run(&a_seller(), RunKind::Full, end, &Tally::default(), second)
}

#[test]
fn a_seller_has_one_open_run() {
    let mut activity = idle();
    let mut first = activity.start_run(&a_seller(), RunKind::Full, Some(&a_schedule()), at(1)).unwrap();
    assert_eq!((activity.open_run, first.schedule_id), (Some(first.id), Some(a_schedule().id)));
    let refusal = activity.start_run(&a_seller(), RunKind::Full, None, at(1)).unwrap_err();
    assert!(refusal.to_string().contains(&first.id.to_string()), "{refusal}");

    first.fail("cancelled", at(1)).unwrap();
    activity.close_run(&first, &Tally::default(), at(1));
    let last = activity.last_run.as_ref().unwrap();
    assert_eq!((last.id, last.status, last.error.as_deref()), (first.id, RunStatus::Failed, Some("cancelled")));
    assert_ne!(activity.start_run(&a_seller(), RunKind::Full, None, at(1)).unwrap().id, first.id);
}

#[test]
fn a_refused_run_does_not_hold_the_seller() {
    let mut activity = idle();
    assert!(activity.start_run(&an_inactive_seller(), RunKind::Full, None, at(1)).is_err());
    assert_eq!(activity, idle());
}

#[test]
fn closing_another_run_does_not_free_the_seller() {
    let mut activity = idle();
    let open = activity.start_run(&a_seller(), RunKind::Full, None, at(1)).unwrap();
    activity.close_run(&a_run(RunKind::Refresh), &Tally::default(), at(2));
    assert_eq!(activity.open_run, Some(open.id));
}

#[test]
fn a_firing_is_new_once_even_out_of_order() {
    let mut activity = idle();
    assert_eq!([2, 2, 1, 3, 1].map(|day| activity.note_firing(at(day * DAY))), [true, false, true, true, false]);
}

#[test]
fn a_repeated_firing_is_never_new_however_old() {
    let mut activity = idle();
    assert!((1..=40).all(|day| activity.note_firing(at(day * DAY))));
    assert!(!(1..=40).any(|day| activity.note_firing(at(day * DAY))));
    assert!(activity.firings.len() < 40);
}

#[test]
fn an_adaptive_sellers_scheduled_run_is_a_sweep_once_its_listing_is_known() {
    let adaptive = an_adaptive_seller(1000, None);
    assert_eq!(idle().scheduled_kind(&adaptive), RunKind::Full);
    assert_eq!(after_listing(ListingEnd::Broken("HTTP 500".to_owned()), 0).scheduled_kind(&adaptive), RunKind::Sweep);
    assert_eq!(after_listing(ListingEnd::Complete, 0).scheduled_kind(&adaptive), RunKind::Sweep);
    assert_eq!(after_listing(ListingEnd::Complete, 0).scheduled_kind(&a_seller()), RunKind::Full);
}

#[test]
fn an_adaptive_seller_with_an_active_schedule_is_swept_every_30_minutes() {
    let (adaptive, mut activity) = (an_adaptive_seller(1000, None), after_listing(ListingEnd::Complete, 0));
    assert!(activity.is_sweep_due(&adaptive, &a_schedule(), at(30 * MINUTE)));
    assert!(!activity.is_sweep_due(&adaptive, &a_schedule(), at(29 * MINUTE)));
    assert!(!activity.is_sweep_due(&adaptive, &a_schedule_in(ScheduleStatus::Inactive), at(DAY)));
    assert!(!activity.is_sweep_due(&a_seller(), &a_schedule(), at(DAY)));
    activity.start_run(&adaptive, RunKind::Sweep, None, at(HOUR)).unwrap();
    assert!(!activity.is_sweep_due(&adaptive, &a_schedule(), at(DAY)));
}

#[test]
fn an_overdrawn_sweep_delays_the_next_but_a_full_run_is_not_charged() {
    let (seller, spent) = (an_adaptive_seller(1000, Some(2400)), Tally { requests: 200, ..Tally::default() });
    let is_due = |kind: RunKind, second: i64| {
        after_run(&seller, kind, ListingEnd::Complete, &spent, 0).is_sweep_due(&seller, &a_schedule(), at(second))
    };
    assert!(!is_due(RunKind::Sweep, 119 * MINUTE));
    assert!(is_due(RunKind::Sweep, 121 * MINUTE));
    assert!(is_due(RunKind::Full, 30 * MINUTE));
}

#[test]
fn a_run_is_degraded_when_much_of_it_failed_or_was_unreadable() {
    for (failed, unreadable, expected) in [(0, 0, false), (2, 2, false), (150, 0, true), (0, 90, true)] {
        let tally = Tally { unreadable, ..counts(201, 201, failed) };
        let activity = after_run(&a_seller(), RunKind::Full, ListingEnd::Complete, &tally, 0);
        assert_eq!(activity.last_run.as_ref().unwrap().degraded, expected, "{tally:?}");
    }
}

#[test]
fn a_scheduled_seller_is_stale_two_intervals_after_its_last_complete_listing() {
    for (activity, limit) in [
        (idle(), 2 * DAY),
        (after_listing(ListingEnd::Complete, DAY), 3 * DAY),
        (after_listing(ListingEnd::Short("90 of 100".to_owned()), DAY), 2 * DAY),
    ] {
        assert!(!activity.is_stale(&a_schedule(), at(limit)));
        assert!(activity.is_stale(&a_schedule(), at(limit + 1)));
        assert!(!activity.is_stale(&a_schedule_in(ScheduleStatus::Inactive), at(limit + 1)));
    }
}

#[test]
fn held_removals_are_shown_and_still_count_in_the_stock_age() {
    let held = CatalogueEntry::from(CatalogueEntryState {
        presence: Presence::RemovalHeld { since: at(0), unlisting: None },
        ..CatalogueEntryState::clone(&an_entry_read_at(1, 200))
    });
    let unread = CatalogueEntry::discovered(item(2));
    let mut activity = idle();
    activity.note_catalogue(&[held, unread, an_entry_read_at(3, 100), an_entry_read_at(4, 300)]);
    assert_eq!(activity.held_removals, 1);
    assert_eq!(activity.stock_age, Some(StockAge { mean_checked_at: at(200), oldest_checked_at: at(100) }));
    activity.note_catalogue(&[]);
    assert_eq!((activity.held_removals, activity.stock_age), (0, None));
}
