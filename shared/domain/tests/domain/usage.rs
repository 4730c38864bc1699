use crawler_domain::*;

use crate::fixtures::*;

/// The first agent's meter shows these totals at these seconds.
fn absorbed(readings: &[(i64, u64)]) -> Usage {
    let mut usage = Usage::unused(at(0));
    for &(second, requests_ever) in readings {
        usage.absorb(&[Meter { requests_ever, ..Meter::UNUSED }, Meter::UNUSED], at(second));
    }
    usage
}

#[track_caller]
fn check_today(readings: &[(i64, u64)], expected: u32) {
    let usage = absorbed(readings);
    assert_eq!((usage.agents[0].requests_today, usage.agents[1].requests_today), (expected, 0));
}

#[test]
fn each_request_is_counted_once() {
    check_today(&[(10, 3), (20, 3), (30, 8)], 8);
}

#[test]
fn the_daily_count_restarts_at_midnight_utc() {
    check_today(&[(10, 3), (DAY - 1, 8)], 8);
    check_today(&[(DAY - 1, 8), (DAY, 10)], 2);
}

#[test]
fn an_older_reading_is_ignored() {
    assert_eq!(absorbed(&[(20, 8), (10, 3)]), absorbed(&[(20, 8)]));
}

#[test]
fn a_limiter_that_lost_its_count_takes_nothing_away() {
    check_today(&[(10, 8), (20, 0), (30, 2)], 10);
}

#[test]
fn the_last_day_is_24_hours_oldest_first() {
    let usage = absorbed(&[(10, 3), (2 * HOUR + 5, 8), (DAY + 5, 9), (DAY + 10, 10)]);
    let hours: Vec<_> = usage.last_day(at(DAY + 10)).collect();
    assert_eq!(hours.len(), 24);
    assert_eq!([hours[0], hours[1], hours[23]], [(at(HOUR), 0), (at(2 * HOUR), 5), (at(DAY), 2)]);
    assert!(!usage.hours.contains_key(&at(0)));
}

#[test]
fn a_lost_limiter_assumes_full_speed_since_the_last_save() {
    // In 30 seconds at one a second, both ends included, 31 requests may have left.
    let mut usage = Usage::unused(at(0));
    usage.absorb(&[Meter { requests_ever: 3, used_in_hour: 10, ..Meter::UNUSED }, Meter::UNUSED], at(10));
    let used: Vec<_> = usage.worst_case(1.0, at(40)).map(|meter| meter.used_in_hour).collect();
    assert_eq!((used.len(), used[0], used[49]), (50, 41, 31));
}
