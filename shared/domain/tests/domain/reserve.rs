use crawler_domain::{RequestClass::*, *};

use crate::fixtures::*;

/// Fifty agents of 80 an hour, with these requests sent evenly over the half hour before second 0.
fn hour(urgent: [u64; 3], routine: u64) -> PoolHour {
    let total = (urgent.iter().sum::<u64>() + routine) as u32;
    let meters: Vec<_> = (0..50)
        .map(|agent| Meter { used_in_hour: (total + agent) / 50, last_used_at: Some(at(0)), ..Meter::UNUSED })
        .collect();
    PoolHour::new(
        Reserve::of_share(0.1),
        80,
        &meters,
        UrgentUse { requests: urgent, oldest_at: Some(at(-1_800)) },
        at(0),
    )
}

fn available(hour: PoolHour) -> [u64; 4] {
    [Check, Listing, Refresh, Routine].map(|class| hour.available(class))
}

#[test]
fn routine_reads_leave_the_reserve_and_checks_have_most_of_it() {
    assert_eq!(hour([0; 3], 0).available(Routine), 3_600);
    assert_eq!(available(hour([0; 3], 3_600)), [300, 200, 100, 0]);
}

#[test]
fn a_flood_of_any_class_leaves_the_others_their_floors() {
    assert_eq!(available(hour([2_900, 0, 0], 0)), [0, 50, 50, 1_000]);
    assert_eq!(available(hour([0, 0, 2_900], 0)), [50, 50, 0, 1_000]);
}

#[test]
fn an_expected_end_allows_for_a_spent_hour() {
    let minutes = |hour: PoolHour, requests| (hour.time_for(Routine, requests, 2.0, at(0)) - at(0)).num_minutes();
    assert_eq!([600, 3_600, 3_720, 7_320].map(|requests| minutes(hour([0; 3], 0), requests)), [5, 30, 60, 120]);
    assert_eq!([1, 1_801].map(|requests| minutes(hour([0; 3], 3_600), requests)), [30, 45]);
}
