use crawler_domain::{
    RunStatus::{Completed, Failed, InProgress, Started},
    *,
};
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

fn run_in(status: RunStatus) -> Run {
    let mut run = a_run(RunKind::Full);
    run.report_listing(a_report(ListingEnd::Complete));
    if status != Started {
        run.mark_in_progress().unwrap();
    }
    match status {
        Completed => run.complete(&counts(1, 1, 0), at(1)).unwrap(),
        Failed => run.fail("cancelled", at(1)).unwrap(),
        Started | InProgress => {}
    }
    run
}

#[track_caller]
fn check(action: impl Fn(&mut Run) -> Result<(), IllegalTransition>, legal: &[(RunStatus, RunStatus)]) {
    check_transitions(RunStatus::VARIANTS, run_in, |run: &Run| run.status, action, legal);
}

#[track_caller]
fn check_end(kind: RunKind, listing: Option<ListingEnd>, tasks: i64, failed: i64, expected: RunStatus) {
    let mut run = a_run(kind);
    run.mark_in_progress().unwrap();
    if let Some(end) = listing {
        run.report_listing(a_report(end));
    }
    run.complete(&counts(tasks, tasks, failed), at(9)).unwrap();
    assert_eq!((run.status, run.completed_at, run.error.is_some()), (expected, Some(at(9)), expected == Failed));
}

#[test]
fn a_manual_run_starts_open_and_without_a_schedule() {
    let run = a_run(RunKind::Full);
    assert_eq!((run.status, run.schedule_id, run.started_at, run.completed_at), (Started, None, at(0), None));
    assert!(run.is_open());
}

#[test]
fn an_inactive_seller_gets_no_run() {
    for &kind in RunKind::VARIANTS {
        assert!(Run::start(RunId::derive("run"), &an_inactive_seller(), kind, None, at(0)).is_err(), "{kind}");
    }
}

#[test]
fn a_run_moves_only_forward() {
    check(Run::mark_in_progress, &[(Started, InProgress)]);
    check(|run| run.complete(&counts(3, 3, 0), at(2)), &[(InProgress, Completed)]);
    check(|run| run.fail("cancelled", at(2)), &[(Started, Failed), (InProgress, Failed)]);
}

#[test]
fn a_run_does_not_complete_while_a_task_is_unfinished() {
    check(|run| run.complete(&counts(3, 2, 0), at(2)), &[]);
}

#[test]
fn a_run_fails_if_its_listing_could_not_be_read_to_the_end() {
    check_end(RunKind::Full, None, 1, 1, Failed);
    check_end(RunKind::Full, Some(ListingEnd::Broken("HTTP 500".to_owned())), 5, 1, Failed);
    check_end(RunKind::Sweep, Some(ListingEnd::Broken("HTTP 500".to_owned())), 5, 0, Failed);
    check_end(RunKind::Full, Some(ListingEnd::Short("90 of 100".to_owned())), 5, 0, Completed);
}

#[test]
fn a_run_fails_only_if_all_its_product_tasks_failed() {
    check_end(RunKind::Full, Some(ListingEnd::Complete), 5, 4, Failed);
    check_end(RunKind::Full, Some(ListingEnd::Complete), 5, 3, Completed);
}

#[test]
fn a_refresh_fails_if_either_of_its_reads_did() {
    check_end(RunKind::Refresh, None, 2, 1, Failed);
    check_end(RunKind::Refresh, None, 2, 0, Completed);
}

#[test]
fn a_run_for_a_seller_without_products_completes() {
    check_end(RunKind::Full, Some(ListingEnd::Complete), 1, 0, Completed);
}

#[test]
fn a_firing_during_a_run_is_recorded_as_skipped() {
    let mut run = run_in(InProgress);
    run.skip_firing();
    run.skip_firing();
    assert_eq!((run.skipped_firings, run.status), (2, InProgress));
}

#[test]
fn rates_count_failed_tasks_as_ended_and_are_zero_without_a_divisor() {
    for (tally, progress, success) in [
        (counts(0, 0, 0), 0.0, 0.0),
        (counts(10, 0, 0), 0.0, 0.0),
        (counts(10, 4, 1), 40.0, 75.0),
        (counts(8, 8, 8), 100.0, 0.0),
    ] {
        assert_eq!((tally.progress_rate(), tally.success_rate()), (progress, success), "{tally:?}");
    }
}

#[test]
fn a_step_adds_to_each_count_and_may_be_negative() {
    let tally = Tally {
        total: 10,
        completed: 5,
        failed: 2,
        requests: 20,
        warnings: 3,
        unreadable: 1,
        cancelled: 1,
        unconfirmed: 2,
    };
    let step = Tally {
        total: 2,
        completed: -1,
        failed: -2,
        requests: 4,
        warnings: 5,
        unreadable: 6,
        cancelled: -1,
        unconfirmed: 3,
    };
    assert_eq!(
        tally + step,
        Tally {
            total: 12,
            completed: 4,
            failed: 0,
            requests: 24,
            warnings: 8,
            unreadable: 7,
            cancelled: 0,
            unconfirmed: 5
        }
    );
}

proptest! {
    #[test]
    fn any_history_ends_at_most_once(steps in vec((0u8..8, 0i64..2, 0i64..4), 0..20)) {
        let (mut run, mut status, mut ended_at) = (run_in(Started), Started, None::<Time>);
        for ((step, unfinished, failed), second) in steps.into_iter().zip(1i64..) {
            let (result, next) = match step {
                0 => (run.fail("cancelled", at(second)), ended_at.is_none().then_some(Failed)),
                1..=3 => (run.mark_in_progress(), (status == Started).then_some(InProgress)),
                _ => {
                    let end = if failed == 3 { Failed } else { Completed };
                    let result = run.complete(&counts(4, 4 - unfinished, failed), at(second));
                    (result, (status == InProgress && unfinished == 0).then_some(end))
                }
            };
            assert_eq!(result.is_ok(), next.is_some());
            if matches!(next, Some(Completed | Failed)) {
                ended_at = Some(at(second));
            }
            status = next.unwrap_or(status);
            assert_eq!((run.status, run.completed_at, run.is_open()), (status, ended_at, ended_at.is_none()));
        }
    }
}
