use crawler_domain::{
    TaskStatus::{Completed, Failed, InProgress, Published, Retry, Waiting},
    *,
};
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

fn alone(read: PlannedRead, position: i64) -> Work {
    let mut batch = Work::pack(&a_run(RunKind::Full), &[read], position).remove(0);
    batch.take_out(batch.tasks[0]).unwrap()
}

fn listing_task() -> Work {
    Work::for_listing(&a_run(RunKind::Full), RequestUrl::restore("/searchmini-shop-search".to_owned()))
}

fn begin(task: &mut Work) {
    task.publish(at(60)).unwrap();
    task.start(secs(120), at(0)).unwrap();
}

fn spend_attempts(task: &mut Work, attempts: u32) {
    for _ in 0..attempts {
        begin(task);
        task.fail("HTTP 500", minute_backoff(), at(0)).unwrap();
    }
}

fn task_in(status: TaskStatus) -> Work {
    let mut task = alone(a_detail_read(7), 0);
    match status {
        Waiting => {}
        Published => task.publish(at(60)).unwrap(),
        InProgress => begin(&mut task),
        Completed => {
            begin(&mut task);
            task.complete().unwrap();
        }
        Retry => spend_attempts(&mut task, 1),
        Failed => spend_attempts(&mut task, 3),
    }
    task
}

#[track_caller]
fn check(action: impl Fn(&mut Work) -> Result<(), IllegalTransition>, legal: &[(TaskStatus, TaskStatus)]) {
    check_transitions(TaskStatus::VARIANTS, task_in, |task: &Work| task.status, action, legal);
}

#[test]
fn a_product_task_carries_its_plan() {
    let run = a_run(RunKind::Full);
    let task = alone(PlannedRead { purpose: ReadPurpose::ConfirmAbsence, ..a_detail_read(7) }, 3);
    let id = task.id.of_task().unwrap();
    assert_eq!((id.run(), id.kind(), id.item()), (run.id, TaskType::ProductDetail, Some(item(7))));
    assert_eq!((task.status, task.retry_count), (Waiting, 0));
    assert_eq!(
        (task.priority, task.tasks[0].purpose, task.position),
        (Priority::Changed, ReadPurpose::ConfirmAbsence, 3)
    );
}

#[test]
fn a_listing_task_has_the_type_of_its_sellers_listing() {
    for (listing, kind) in [(ListingKind::Minishop, TaskType::Minishop), (ListingKind::Search, TaskType::Search)] {
        let mut seller = a_seller();
        seller.configure(terms(every(1), listing, CrawlMode::Full, None), at(0)).unwrap();
        let run = Run::start(RunId::derive("run"), &seller, RunKind::Full, None, at(0)).unwrap();
        let task = Work::for_listing(&run, RequestUrl::restore("/listing".to_owned()));
        let id = task.id.of_task().unwrap();
        assert_eq!((id.kind(), id.item(), task.priority), (kind, None, Priority::Urgent));
        assert_eq!(task.walk, Some(ListingWalk::begin(listing)));
    }
}

#[test]
fn a_task_is_published_then_started_then_ended() {
    check(|task| task.publish(at(DAY)), &[(Waiting, Published), (Retry, Published)]);
    check(|task| task.start(secs(120), at(1)), &[(Published, InProgress)]);
    check(Work::complete, &[(InProgress, Completed)]);
    check(|task| task.fail("HTTP 500", minute_backoff(), at(1)), &[(InProgress, Retry)]);
}

#[test]
fn only_a_task_in_progress_can_renew_advance_or_probe() {
    check(|task| task.renew(secs(120), at(1)), &[(InProgress, InProgress)]);
    check(|task| task.advance(ListingWalk::begin(ListingKind::Minishop)), &[(InProgress, InProgress)]);
    check(|task| task.fail_as_probe("HTTP 500", at(1)), &[(InProgress, Waiting)]);
}

#[test]
fn only_a_leased_task_can_be_handed_back_or_expire() {
    check(Work::hand_back, &[(Published, Waiting), (InProgress, Waiting)]);
    check(|task| task.expire(minute_backoff(), at(HOUR)).map(drop), &[(Published, Waiting), (InProgress, Retry)]);
    for &status in TaskStatus::VARIANTS {
        assert_eq!(task_in(status).is_leased(), matches!(status, Published | InProgress), "{status}");
    }
}

#[test]
fn any_unfinished_task_can_be_abandoned() {
    let legal = [Waiting, Published, InProgress, Retry].map(|from| (from, Failed));
    check(|task| task.abandon("cancelled"), &legal);
}

#[test]
fn a_lease_runs_from_the_start_or_the_last_renewal() {
    let mut task = task_in(Published);
    assert_eq!(task.lease_until, at(60));
    task.start(secs(120), at(10)).unwrap();
    assert_eq!(task.lease_until, at(130));
    task.renew(secs(120), at(100)).unwrap();
    assert_eq!((task.lease_until, task.review_at), (at(220), at(220)));
}

#[test]
fn a_task_has_two_retries_with_backoff() {
    let mut task = task_in(Waiting);
    for (retries, minutes) in [(1, 1), (2, 4)] {
        assert!(task.can_retry());
        spend_attempts(&mut task, 1);
        assert_eq!((task.status, task.retry_count), (Retry, retries));
        assert_within_a_fifth(task.review_at - at(0), minutes * MINUTE);
        assert!(!task.is_ready(task.review_at - secs(1)) && task.is_ready(task.review_at));
    }
    assert!(!task.can_retry());
    spend_attempts(&mut task, 1);
    assert_eq!((task.status, task.retry_count, task.error.as_deref()), (Failed, 2, Some("HTTP 500")));
    assert!(!task.is_ready(at(DAY)));
}

#[test]
fn a_success_clears_the_last_error() {
    let mut task = task_in(Retry);
    begin(&mut task);
    task.complete().unwrap();
    assert_eq!(task.error, None);
}

#[test]
fn a_lost_message_costs_no_attempt() {
    let mut task = task_in(Published);
    task.expire(minute_backoff(), at(HOUR)).unwrap();
    assert_eq!(task.retry_count, 0);
    assert!(task.is_ready(at(HOUR)));
}

#[test]
fn a_task_that_crashes_its_worker_ends() {
    let mut task = task_in(Waiting);
    for expected in [Retry, Retry, Failed] {
        begin(&mut task);
        task.expire(minute_backoff(), at(HOUR)).unwrap();
        assert_eq!(task.status, expected);
    }
}

#[test]
fn the_tasks_of_a_silent_batch_go_on_alone_with_no_attempt_spent() {
    let mut batch = Work::pack(&a_run(RunKind::Full), &[7, 8, 9].map(a_detail_read), 0).remove(0);
    begin(&mut batch);
    batch.complete_task(batch.tasks[0]);
    let alone = batch.expire(minute_backoff(), at(HOUR)).unwrap();
    assert_eq!((batch.status, batch.ended()), (Completed, Tally { completed: 1, ..Tally::default() }));
    let tasks: Vec<_> =
        alone.iter().flat_map(Work::all_tasks).map(|task| (task.id.item(), task.status, task.retry_count)).collect();
    assert_eq!(tasks, [(Some(item(8)), Waiting, 0), (Some(item(9)), Waiting, 0)]);
}

#[test]
fn a_failed_probe_costs_no_attempt_and_goes_behind_the_other_tasks() {
    let mut task = task_in(InProgress);
    task.fail_as_probe("HTTP 503", at(1)).unwrap();
    assert_eq!((task.retry_count, task.failed_probes), (0, 1));
    assert!((task.priority, task.position) > (Priority::Routine, 1_000_000));
}

#[test]
fn an_admin_can_retry_a_failed_task_with_three_new_attempts() {
    check(|task| task.retry(&a_run(RunKind::Full)), &[(Failed, Waiting)]);
    let mut task = task_in(Failed);
    task.retry(&a_run(RunKind::Full)).unwrap();
    spend_attempts(&mut task, 2);
    assert_eq!(task.status, Retry);
}

#[test]
fn after_its_run_has_ended_the_admin_is_told_to_refresh() {
    let mut run = a_run(RunKind::Full);
    run.fail("cancelled", at(1)).unwrap();
    check(|task| task.retry(&run), &[]);
    assert_eq!(task_in(Failed).retry(&run).unwrap_err().obstacle, Obstacle::RunHasEnded);
}

#[test]
fn each_page_of_a_listing_has_its_own_attempts() {
    let mut task = listing_task();
    spend_attempts(&mut task, 2);
    begin(&mut task);
    task.advance(ListingWalk::from(ListingWalkState {
        cursor: PageCursor::Minishop(1),
        ..ListingWalkState::clone(&ListingWalk::begin(ListingKind::Minishop))
    }))
    .unwrap();
    task.fail("HTTP 500", minute_backoff(), at(1)).unwrap();
    assert_eq!((task.status, task.retry_count), (Retry, 1));
}

#[test]
fn a_retried_listing_resumes_at_the_page_that_broke() {
    let mut walk = ListingWalk::from(ListingWalkState {
        cursor: PageCursor::Minishop(3),
        ..ListingWalkState::clone(&ListingWalk::begin(ListingKind::Minishop))
    });
    walk.give_up("HTTP 500");
    let mut task = listing_task();
    begin(&mut task);
    task.advance(walk).unwrap();
    task.abandon("HTTP 500").unwrap();
    task.retry(&a_run(RunKind::Full)).unwrap();
    let resumed = task.walk.as_ref().unwrap();
    assert_eq!(resumed.cursor, PageCursor::Minishop(3));
    assert!(resumed.end.is_none() && resumed.reopened);
}

proptest! {
    #[test]
    fn any_history_fails_on_exactly_the_third_spent_attempt(steps in vec(0u8..20, 0..150)) {
        let run = a_run(RunKind::Full);
        let (mut task, mut status, mut spent) = (task_in(Waiting), Waiting, 0u32);
        for step in steps {
            let after_failure = if spent == 2 { Failed } else { Retry };
            let (is_working, is_leased) = (status == InProgress, matches!(status, Published | InProgress));
            let (result, next) = match step {
                0 => (task.complete(), is_working.then_some(Completed)),
                1 => (task.hand_back(), is_leased.then_some(Waiting)),
                2 => (task.fail_as_probe("HTTP 503", at(1)), is_working.then_some(Waiting)),
                3 => (task.retry(&run), (status == Failed).then_some(Waiting)),
                4..=5 => {
                    let next = if is_working { after_failure } else { Waiting };
                    (task.expire(minute_backoff(), at(HOUR)).map(drop), is_leased.then_some(next))
                }
                6..=10 => (task.fail("HTTP 500", minute_backoff(), at(1)), is_working.then_some(after_failure)),
                11..=15 => (task.start(secs(120), at(1)), (status == Published).then_some(InProgress)),
                _ => (task.publish(at(60)), matches!(status, Waiting | Retry).then_some(Published)),
            };
            assert_eq!(result.is_ok(), next.is_some());
            match (status, next) {
                (_, Some(Retry | Failed)) => spent += 1,
                (Failed, Some(_)) => spent = 0,
                _ => {}
            }
            status = next.unwrap_or(status);
            assert_eq!((task.status, task.retry_count), (status, spent.min(2)));
            assert_eq!(task.has_ended(), matches!(status, Completed | Failed));
        }
    }
}
