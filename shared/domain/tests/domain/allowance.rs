use crawler_domain::*;
use proptest::prelude::*;

use crate::fixtures::*;

fn job(products: u32, pages: u32, days: i64) -> Workload {
    Workload { products, pages, interval: every(days), sweep: SweepInterval::DEFAULT }
}

/// 100 requests an hour, swept every 30 minutes.
fn ample() -> Allowance {
    Allowance::new(job(1000, 2, 1), Some(2400))
}

#[test]
fn the_default_allowance_is_what_full_mode_would_spend() {
    for (workload, expected) in [(job(1000, 2, 1), 2002), (job(1000, 2, 2), 1001), (job(1000, 25, 10), 203)] {
        assert_eq!(Allowance::new(workload, None).daily_requests(), expected, "{workload:?}");
    }
}

#[test]
fn the_listing_is_swept_every_30_minutes_on_at_most_a_fifth_of_the_allowance() {
    for (pages, daily, minutes) in [(2, 100_000, 30), (2, 480, 30), (2, 240, 60), (25, 500, 360)] {
        let allowance = Allowance::new(job(100, pages, 1), Some(daily));
        assert_eq!(allowance.sweep_every(), secs(minutes * MINUTE), "{pages} pages on {daily} a day");
    }
}

#[test]
fn an_outgrown_allowance_names_the_smallest_that_would_do() {
    assert_eq!(Allowance::new(job(1000, 2, 1), Some(643)).outgrown(), Some(644));
    assert_eq!(Allowance::new(job(1000, 2, 1), Some(644)).outgrown(), None);
}

#[test]
fn credit_is_earned_evenly_up_to_two_sweeps_worth() {
    for (second, expected) in [(-HOUR, 0.0), (0, 0.0), (30 * MINUTE, 50.0), (HOUR, 100.0), (7 * DAY, 100.0)] {
        let earned = Credit::empty(at(0)).accrued(ample(), at(second)).requests;
        assert!((earned - expected).abs() < 1e-6, "{earned} after {second} s");
    }
}

#[test]
fn an_overdraft_is_repaid_before_anything_can_be_spent() {
    let overdrawn = Credit::empty(at(0)).less(120);
    assert_eq!(overdrawn.accrued(ample(), at(HOUR)).whole_requests(), 0);
    assert_eq!(overdrawn.accrued(ample(), at(90 * MINUTE)).whole_requests(), 30);
}

proptest! {
    #[test]
    fn the_smallest_allowance_pays_for_its_sweeps_and_the_rarest_reads(
        products in 0u32..50_000,
        pages in 1u32..1000,
        days in 1i64..=30,
    ) {
        let workload = job(products, pages, days);
        let daily = workload.smallest_allowance();
        let allowance = Allowance::new(workload, Some(daily));
        let sweeping = f64::from(pages) * 86_400.0 / allowance.sweep_every().as_seconds_f64();
        let reading = f64::from(products) * (1.0 / 3.0 + 1.0 / 7.0) / days as f64;
        assert!(sweeping <= f64::from(daily) / 5.0 + 0.01);
        assert!(sweeping + reading <= f64::from(daily) + 0.01);
        assert!(allowance.sweep_every() <= secs(days * DAY + 1));
        assert_eq!(Allowance::new(workload, None).outgrown(), None);
    }
}
