use std::collections::BTreeSet;

use crawler_domain::{
    TaskType::{ProductDetail, ProductOption as Options},
    *,
};
use proptest::{collection::vec, prelude::*};

use crate::fixtures::*;

fn daily_job(products: u32) -> Workload {
    Workload { products, pages: 1, interval: every(1), sweep: SweepInterval::DEFAULT }
}

/// One sweep's reads for a daily seller that is swept every 30 minutes.
fn sweep(catalogue: &[CatalogueEntry], budget: u32, second: i64) -> Vec<(u64, TaskType)> {
    let plan = plan_adaptive(catalogue, Allowance::new(daily_job(100), Some(1000)), budget, at(second));
    plan.iter().map(|read| (read.item.get(), read.kind)).collect()
}

/// Sweeps for three weeks after a first crawl, spending only what the allowance earns.
#[track_caller]
fn check_nothing_starves(products: u32, daily_requests: Option<u32>) {
    let allowance = Allowance::new(daily_job(products), daily_requests);
    let (mut catalogue, mut credit, mut now) = (a_catalogue(products.into()), Credit::empty(at(0)), at(0));
    while now < at(21 * DAY) {
        now += allowance.sweep_every();
        for entry in &catalogue {
            for (part, days) in [(Options, 3), (ProductDetail, 7)] {
                let age = now - entry.checked_at(part).unwrap();
                assert!(age <= secs(days * DAY), "{part} of {} is {} h old", entry.item_no, age.num_hours());
            }
        }
        credit = credit.accrued(allowance, now).less(1);
        for read in plan_adaptive(&catalogue, allowance, credit.whole_requests(), now) {
            catalogue[read.item.get() as usize - 1].note_read(read.kind, StockRead::Unchanged, now);
            credit = credit.less(1);
        }
    }
}

#[test]
fn a_full_plan_reads_both_parts_of_everything_and_ranks_news_before_routine() {
    let plan = plan_full(&[an_entry_read_at(1, 0), CatalogueEntry::discovered(item(2))]);
    let reads: Vec<_> = plan.iter().map(|read| (read.item.get(), read.kind, read.priority)).collect();
    let (routine, changed) = (Priority::Routine, Priority::Changed);
    assert_eq!(
        reads,
        [(1, ProductDetail, routine), (1, Options, routine), (2, ProductDetail, changed), (2, Options, changed)]
    );
    assert!(changed < routine);
}

#[test]
fn a_refresh_reads_both_parts_urgently() {
    let reads =
        TaskType::PRODUCT_PARTS.map(|part| PlannedRead::refresh(item(7), part)).map(|read| (read.kind, read.priority));
    assert_eq!(reads, [(ProductDetail, Priority::Urgent), (Options, Priority::Urgent)]);
}

#[test]
fn a_new_entry_is_read_first_then_a_changed_one() {
    let mut catalogue = a_catalogue(3);
    catalogue[1].want_both(Prompt::Change);
    catalogue.push(CatalogueEntry::discovered(item(4)));
    assert_eq!(sweep(&catalogue, 2, 0), [(4, ProductDetail), (4, Options)]);
    assert_eq!(sweep(&catalogue, 4, 0), [(2, ProductDetail), (2, Options), (4, ProductDetail), (4, Options)]);
}

#[test]
fn price_moves_take_a_tenth_of_the_allowance_and_leave_the_rest_to_stock() {
    let mut catalogue = a_catalogue(100);
    let details_in_a_day = |catalogue: &[CatalogueEntry]| {
        (0..48).flat_map(|number| sweep(catalogue, 20, number * 1_800)).filter(|read| read.1 == ProductDetail).count()
    };
    let without_a_wave = details_in_a_day(&catalogue);
    catalogue.iter_mut().for_each(|entry| entry.want_both(Prompt::Price));
    let prompted = details_in_a_day(&catalogue) - without_a_wave;
    assert!((30..=100).contains(&prompted), "{prompted} of a day's 1,000 requests");
}

#[test]
fn a_change_beside_a_new_price_is_read_at_once() {
    let mut catalogue = a_catalogue(10);
    for entry in &mut catalogue {
        entry.want_both(Prompt::Change);
        entry.want_both(Prompt::Price);
    }
    assert_eq!(sweep(&catalogue, 20, 0).len(), 20);
}

#[test]
fn demand_steers_visits_by_its_square_root_and_a_weight_of_nothing_still_takes_what_is_left() {
    let mut catalogue = a_catalogue(3);
    for (entry, weight) in catalogue.iter_mut().zip([16.0, 1.0, 0.0]) {
        edit_entry(entry, |state| state.demand = Demand::new(weight).unwrap());
    }
    assert_eq!(sweep(&catalogue, 3, 60).len(), 3);
    let mut visits = [0; 3];
    for second in (1..=100).map(|step| step * 60) {
        for (item, part) in sweep(&catalogue, 1, second) {
            visits[item as usize - 1] += 1;
            catalogue[item as usize - 1].note_read(part, StockRead::Unchanged, at(second));
        }
    }
    // Four to one, within what whole steps allow. The last is read only so that it does not starve.
    assert!((72..=82).contains(&visits[0]) && visits[2] <= 1, "{visits:?}");
}

#[test]
fn the_rest_goes_to_whichever_part_shows_the_stock() {
    let mut catalogue = a_catalogue(2);
    edit_entry(&mut catalogue[1], |state| state.has_options = false);
    assert_eq!(sweep(&catalogue, 10, 0), [(1, Options), (2, ProductDetail)]);
}

#[test]
fn a_part_about_to_starve_goes_before_news() {
    let catalogue = [CatalogueEntry::discovered(item(1)), an_entry_read_at(2, 0)];
    assert_eq!(sweep(&catalogue, 2, 7 * DAY), [(2, ProductDetail), (2, Options)]);
}

#[test]
fn stock_that_moves_16_times_as_often_is_visited_4_times_as_often() {
    let watched = |number: u64, stock_moves: f32, hours_ago: i64| {
        CatalogueEntry::from(CatalogueEntryState {
            stock_moves,
            stock_watched_days: 90.0,
            options: PartState { checked_at: Some(at(-hours_ago * HOUR)), is_wanted: false, fault: None },
            ..CatalogueEntryState::clone(&an_entry_read_at(number, 0))
        })
    };
    for (quiet_hours_ago, chosen) in [(3, 1), (5, 2)] {
        let catalogue = [watched(1, 360.0, 1), watched(2, 22.5, quiet_hours_ago), an_entry_read_at(3, 0)];
        assert_eq!(sweep(&catalogue, 1, 0), [(chosen, Options)], "quiet one read {quiet_hours_ago} h ago");
    }
}

#[test]
fn stock_that_has_been_seen_to_move_is_read_sooner() {
    let mut catalogue = a_catalogue(3);
    for day in 1..=10 {
        for entry in &mut catalogue {
            let moved = entry.item_no == item(2);
            entry.note_read(Options, StockRead::moved_if(moved), at(day * DAY));
        }
    }
    let now = 10 * DAY + HOUR;
    for entry in &mut catalogue {
        entry.note_read(ProductDetail, StockRead::Unchanged, at(now));
    }
    catalogue.push(an_entry_read_at(4, now));
    assert_eq!(sweep(&catalogue, 1, now), [(2, Options)]);
}

#[test]
fn nothing_starves_on_the_default_allowance() {
    check_nothing_starves(100, None);
}

#[test]
fn nothing_starves_on_the_smallest_allowance_accepted() {
    for products in [100, 400] {
        check_nothing_starves(products, Some(daily_job(products).smallest_allowance()));
    }
}

proptest! {
    #[test]
    fn a_sweep_spends_its_budget_and_no_more_and_repeats_no_read(
        products in vec((0i64..240, any::<bool>(), 0.0f32..50.0), 0..30),
        budget in 0u32..70,
    ) {
        let mut catalogue = Vec::new();
        for ((hours_ago, options_wanted, stock_moves), number) in products.into_iter().zip(1u64..) {
            let entry = an_entry_read_at(number, -hours_ago * HOUR);
            catalogue.push(CatalogueEntry::from(CatalogueEntryState { options: PartState { is_wanted: options_wanted, ..entry.options }, stock_moves, stock_watched_days: 30.0, ..CatalogueEntryState::clone(&entry)}));
        }
        let reads = sweep(&catalogue, budget, 0);
        assert!((catalogue.len().min(budget as usize)..=budget as usize).contains(&reads.len()));
        assert_eq!(reads.iter().collect::<BTreeSet<_>>().len(), reads.len());
    }
}
