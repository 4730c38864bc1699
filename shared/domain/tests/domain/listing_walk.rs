use std::ops::RangeInclusive;

use crawler_domain::*;

use crate::fixtures::*;

fn page(items: RangeInclusive<u64>, total: Option<u32>) -> PageSummary {
    PageSummary { items: items.map(item).collect(), total, ..PageSummary::default() }
}

fn empty(total: Option<u32>) -> PageSummary {
    PageSummary { total, ..PageSummary::default() }
}

fn leading_to(next: &str, summary: PageSummary) -> PageSummary {
    PageSummary { next: Some(next.to_owned()), ..summary }
}

/// Every page must be asked for: the walk may not end before the last.
#[track_caller]
fn walked(kind: ListingKind, pages: &[PageSummary]) -> (ListingWalk, Sightings) {
    let (mut walk, mut seen) = (ListingWalk::begin(kind), Sightings::default());
    for summary in pages {
        assert_eq!(walk.end, None, "it ended after {} pages", walk.pages);
        walk.record(summary, &mut seen);
    }
    (walk, seen)
}

#[track_caller]
fn check(kind: ListingKind, pages: &[PageSummary], expected: &str, distinct: u32) {
    let (walk, seen) = walked(kind, pages);
    let end = match walk.end {
        None => "unfinished",
        Some(ListingEnd::Complete) => "complete",
        Some(ListingEnd::Short(_)) => "short",
        Some(ListingEnd::Broken(_)) => "broken",
    };
    assert_eq!((end, seen.count()), (expected, distinct));
}

#[track_caller]
fn check_minishop(pages: &[PageSummary], expected: &str, distinct: u32) {
    check(ListingKind::Minishop, pages, expected, distinct);
}

#[test]
fn a_mini_shop_is_read_from_page_0_until_its_count_is_seen() {
    assert_eq!(ListingWalk::begin(ListingKind::Minishop).cursor, PageCursor::Minishop(0));
    assert_eq!(walked(ListingKind::Minishop, &[page(1..=5, Some(8))]).0.cursor, PageCursor::Minishop(1));
    check_minishop(&[page(1..=5, Some(5))], "complete", 5);
    check_minishop(&[page(1..=5, Some(8)), page(5..=8, Some(8))], "complete", 8);
}

#[test]
fn pages_may_count_from_1() {
    check_minishop(&[page(1..=5, Some(8)), page(1..=5, Some(8)), page(6..=8, Some(8))], "complete", 8);
    check_minishop(&[empty(Some(0)), page(1..=5, Some(5))], "complete", 5);
}

#[test]
fn an_empty_shop_takes_two_pages_to_believe() {
    check_minishop(&[empty(Some(0))], "unfinished", 0);
    check_minishop(&[empty(Some(0)), empty(Some(0))], "complete", 0);
}

#[test]
fn a_listing_more_than_5_percent_short_is_not_complete() {
    check_minishop(&[page(1..=95, Some(100)), empty(Some(100))], "complete", 95);
    check_minishop(&[page(1..=94, Some(100)), empty(Some(100))], "short", 94);
    check_minishop(&[page(1..=50, Some(100)), empty(Some(0))], "short", 50);
}

#[test]
fn the_last_total_announced_is_the_one_that_counts() {
    check_minishop(&[page(1..=50, Some(100)), page(51..=80, Some(80))], "complete", 80);
    check_minishop(&[page(1..=50, Some(80)), page(51..=80, Some(100)), empty(None)], "short", 80);
}

#[test]
fn a_page_without_a_total_does_not_erase_the_last_one_announced() {
    check_minishop(&[page(1..=50, Some(100)), page(51..=60, None), empty(None)], "short", 60);
}

#[test]
fn without_a_credible_total_it_reads_until_the_pages_run_out() {
    for total in [None, Some(0)] {
        check_minishop(&[page(1..=5, total), page(6..=8, total), empty(total)], "complete", 8);
    }
}

#[test]
fn a_mini_shop_that_repeats_one_page_ends_short() {
    check_minishop(&[page(1..=5, Some(8)), page(1..=5, Some(8)), page(1..=5, Some(8))], "short", 5);
}

#[test]
fn entries_without_a_number_count_towards_the_five_percent() {
    check_minishop(&[PageSummary { entries_without_id: 5, ..page(1..=95, Some(100)) }], "complete", 95);
    check_minishop(&[PageSummary { entries_without_id: 6, ..page(1..=94, Some(100)) }], "short", 94);
    check_minishop(&[PageSummary { entries_without_id: 6, ..page(1..=94, Some(94)) }], "short", 94);
}

#[test]
fn a_listing_with_a_failed_page_is_not_complete() {
    let (mut walk, _) = walked(ListingKind::Minishop, &[page(1..=99, Some(100))]);
    walk.give_up("HTTP 500");
    assert_eq!(walk.end, Some(ListingEnd::Broken("HTTP 500".to_owned())));
}

#[test]
fn a_search_follows_its_cursor_even_past_an_empty_page() {
    let pages = [leading_to("/2", page(1..=5, None)), leading_to("/3", empty(None)), page(6..=8, None)];
    assert_eq!(walked(ListingKind::Search, &pages[..2]).0.cursor, PageCursor::Search(Some("/3".to_owned())));
    check(ListingKind::Search, &pages, "complete", 8);
}

#[test]
fn a_search_whose_cursor_loops_is_broken() {
    let pages = ["/2", "/3", "/2"].map(|next| leading_to(next, page(1..=5, None)));
    check(ListingKind::Search, &pages, "broken", 5);
}

#[test]
fn an_endless_search_is_broken() {
    let empty_pages: Vec<_> = (1..=25).map(|number| leading_to(&format!("/{number}"), empty(None))).collect();
    check(ListingKind::Search, &empty_pages, "broken", 0);
    let full_page = |number: u64| leading_to(&format!("/{number}"), page(number..=number, None));
    check(ListingKind::Search, &(1..=20_000).map(full_page).collect::<Vec<_>>(), "broken", 20_000);
}

#[test]
fn only_page_0_or_the_page_past_the_last_may_be_out_of_range() {
    let excused = |kind: ListingKind, pages: &[PageSummary]| {
        let (walk, seen) = walked(kind, pages);
        [400, 404, 500].map(|status| walk.may_be_out_of_range(status, &seen))
    };
    assert_eq!(excused(ListingKind::Minishop, &[]), [true, true, false]);
    assert_eq!(excused(ListingKind::Minishop, &[page(1..=96, Some(100))]), [false, true, false]);
    assert_eq!(excused(ListingKind::Minishop, &[page(1..=50, Some(100))]), [false; 3]);
    assert_eq!(excused(ListingKind::Minishop, &[empty(None)]), [false; 3]);
    assert_eq!(excused(ListingKind::Search, &[]), [false; 3]);
}
