use crawler_domain::{
    Admission::{Closed, OneProbe, Open},
    *,
};

use crate::fixtures::*;

const LEASE: i64 = 30;

fn refuse(pool: &mut Pool, task: u64, retry_at: Option<i64>, second: i64) {
    pool.note_refusal(&requester(task), "HTTP 429", retry_at.map(at), secs(MINUTE), at(second));
}

fn fail(pool: &mut Pool, tasks: impl IntoIterator<Item = u64>, second: i64) {
    for task in tasks {
        pool.note_failure(&requester(task), "HTTP 500", secs(MINUTE), at(second));
    }
}

fn probe(pool: &mut Pool, task: u64, second: i64) -> bool {
    pool.take_probe(&requester(task), secs(LEASE), at(second))
}

fn paused(retry_at: Option<i64>) -> Pool {
    let mut pool = Pool::default();
    refuse(&mut pool, 1, retry_at, 0);
    pool
}

/// Task 2 holds the turn to probe from second 60.
fn probing() -> Pool {
    let mut pool = paused(None);
    assert!(probe(&mut pool, 2, 60));
    pool
}

#[track_caller]
fn assert_closed_until(pool: &Pool, second: i64) {
    assert_eq!((pool.admission(at(second - 1)), pool.admission(at(second))), (Closed, OneProbe));
}

#[test]
fn a_refusal_pauses_the_pool_for_retry_after_or_else_a_minute() {
    assert_eq!(Pool::default().admission(at(0)), Open);
    for (retry_at, until) in [(None, 60), (Some(5), 5), (Some(3 * HOUR), 3 * HOUR)] {
        assert_closed_until(&paused(retry_at), until);
    }
}

#[test]
fn a_later_refusal_lengthens_a_pause_but_never_shortens_it() {
    for (retry_at, until) in [(None, 600), (Some(10), 600), (Some(900), 900)] {
        let mut pool = paused(Some(600));
        refuse(&mut pool, 2, retry_at, 1);
        assert_closed_until(&pool, until);
    }
}

#[test]
fn refusals_of_requests_already_in_flight_do_not_double_the_pause() {
    let mut pool = paused(None);
    refuse(&mut pool, 2, None, 0);
    refuse(&mut pool, 3, None, 0);
    assert_closed_until(&pool, 60);
}

#[test]
fn the_pause_doubles_to_at_most_an_hour_while_refusals_go_on() {
    let (mut pool, mut now) = (paused(None), MINUTE);
    for (task, minutes) in (2u64..).zip([2, 4, 8, 16, 32, 60, 60]) {
        assert!(probe(&mut pool, task, now));
        refuse(&mut pool, task, None, now);
        now += minutes * MINUTE;
        assert_closed_until(&pool, now);
        assert_eq!(pool.is_at_max_pause(), minutes == 60);
    }
}

#[test]
fn a_probe_that_fails_in_any_way_doubles_the_pause() {
    let mut pool = probing();
    fail(&mut pool, [2], 60);
    assert_closed_until(&pool, 180);
}

#[test]
fn ten_different_tasks_failing_in_a_row_pause_the_pool() {
    let mut pool = Pool::default();
    fail(&mut pool, (1..=9).chain(1..=9), 0);
    assert_eq!(pool.admission(at(0)), Open);
    fail(&mut pool, [10], 0);
    assert_closed_until(&pool, 60);
    assert!(pool.pause.as_ref().unwrap().cause.contains("HTTP 500"));
}

#[test]
fn an_answer_breaks_the_row_of_failures() {
    let mut pool = Pool::default();
    fail(&mut pool, 1..=9, 0);
    pool.note_answer(&requester(99), at(0));
    fail(&mut pool, 10..=18, 0);
    assert_eq!(pool.admission(at(0)), Open);
}

#[test]
fn nobody_probes_an_open_pool_or_a_running_pause() {
    assert!(!probe(&mut Pool::default(), 2, 0));
    assert!(!probe(&mut paused(None), 2, 59));
}

#[test]
fn one_task_probes_at_a_time() {
    let mut pool = probing();
    assert!(!probe(&mut pool, 3, 61));
    assert!(pool.is_probing(&requester(2), at(61)) && !pool.is_probing(&requester(3), at(61)));
}

#[test]
fn a_silent_prober_loses_its_turn() {
    let pool = probing();
    assert_closed_until(&pool, 60 + LEASE);
    assert!(!pool.is_probing(&requester(2), at(60 + LEASE)));
}

#[test]
fn only_the_prober_can_give_up_its_turn() {
    let mut pool = probing();
    pool.give_up_probe(&requester(3));
    assert_eq!(pool.admission(at(61)), Closed);
    pool.give_up_probe(&requester(2));
    assert_eq!(pool.admission(at(61)), OneProbe);
}

#[test]
fn only_the_probes_answer_ends_a_pause() {
    let mut pool = probing();
    pool.note_answer(&requester(3), at(61));
    assert_eq!(pool.admission(at(61)), Closed);
    pool.note_answer(&requester(2), at(61));
    assert_eq!(pool.admission(at(61)), Open);
}

#[test]
fn a_probes_answer_does_not_override_a_newer_retry_after() {
    let mut pool = probing();
    refuse(&mut pool, 3, Some(600), 61);
    assert!(!pool.is_probing(&requester(2), at(62)));
    pool.note_answer(&requester(2), at(62));
    assert_closed_until(&pool, 600);
}

#[test]
fn an_admins_pause_stops_everything_and_resuming_keeps_the_marketplaces() {
    for mut pool in [Pool::default(), probing()] {
        let before = pool.clone();
        pool.set_paused(true);
        assert_eq!(pool.admission(at(DAY)), Closed);
        assert!(!pool.is_probing(&requester(2), at(61)));
        pool.set_paused(false);
        assert_eq!(pool, before);
    }
}

#[test]
fn the_days_requests_include_the_hours_though_some_were_never_saved() {
    let mut usage = Usage::unused(at(2 * HOUR));
    let meters = [Meter { used_in_hour: 9, requests_ever: 2, ..Meter::UNUSED }];
    for second in [10, 20] {
        usage.absorb(&meters, at(2 * HOUR + second));
        let in_day: u32 = usage.last_day(at(2 * HOUR + second)).map(|(_, requests)| requests).sum();
        assert_eq!((in_day, usage.agents[0].requests_today), (9, 9));
    }
}
