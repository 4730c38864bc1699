use crawler_domain::*;

use crate::fixtures::*;

fn seller_in(status: SellerStatus) -> Seller {
    if status == SellerStatus::Active { a_seller() } else { an_inactive_seller() }
}

#[track_caller]
fn check(action: impl Fn(&mut Seller) -> Result<(), IllegalTransition>, legal: &[(SellerStatus, SellerStatus)]) {
    check_transitions(SellerStatus::VARIANTS, seller_in, |seller: &Seller| seller.status, action, legal);
}

#[test]
fn a_seller_starts_active_daily_and_in_full_mode() {
    let seller = a_seller();
    assert_eq!((seller.status, seller.interval.days(), seller.total_product_count), (SellerStatus::Active, 1, 0));
    assert_eq!((seller.mode, seller.listing, seller.daily_requests), (CrawlMode::Full, ListingKind::Minishop, None));
}

#[test]
fn renaming_moves_only_the_name_and_the_update_time() {
    let mut seller = a_seller();
    seller.rename("새 이름".parse().unwrap(), at(5));
    assert_eq!(seller.name.to_string(), "새 이름");
    assert_eq!((&seller.id, seller.created_at, seller.updated_at), (&shop(), at(0), at(5)));
}

#[test]
fn the_interval_the_listing_and_the_product_count_can_change() {
    let mut seller = a_seller();
    seller.configure(terms(every(7), ListingKind::Search, CrawlMode::Full, None), at(5)).unwrap();
    seller.update_product_count(81);
    assert_eq!((seller.total_product_count, seller.updated_at), (81, at(5)));
    assert_eq!(
        seller.workload(None),
        Workload { products: 81, pages: 3, interval: every(7), sweep: SweepInterval::DEFAULT }
    );
    assert_eq!(seller.workload(Some(9)).pages, 9);
}

#[test]
fn only_an_inactive_seller_can_be_activated() {
    check(|seller| seller.activate(at(1)), &[(SellerStatus::Inactive, SellerStatus::Active)]);
}

#[test]
fn an_active_seller_without_a_live_schedule_can_be_deactivated() {
    let legal = [(SellerStatus::Active, SellerStatus::Inactive)];
    check(|seller| seller.deactivate(None, at(1)), &legal);
    check(|seller| seller.deactivate(Some(a_schedule_in(ScheduleStatus::Inactive).status), at(1)), &legal);
}

#[test]
fn deactivating_is_refused_while_the_schedule_is_not_inactive() {
    for status in [ScheduleStatus::Active, ScheduleStatus::Failed] {
        check(|seller| seller.deactivate(Some(a_schedule_in(status).status), at(1)), &[]);
    }
    let refusal = a_seller().deactivate(Some(a_schedule().status), at(1)).unwrap_err().to_string();
    assert!(refusal.contains("schedule is ACTIVE"), "{refusal}");
}

#[test]
fn a_mini_shop_page_holds_500_products() {
    for (products, pages) in [(0, 1), (500, 1), (501, 2)] {
        assert_eq!(ListingKind::Minishop.pages_for(products), pages);
    }
}

#[test]
fn an_allowance_too_small_is_refused_with_the_smallest_that_would_do() {
    // 1000/3 options and 1000/7 details, with 15% to spare, and 48 sweeps of 2 pages make 643.6 requests a day.
    let mut seller = an_adaptive_seller(1000, None);
    let error =
        seller.configure(terms(every(1), ListingKind::Minishop, CrawlMode::Adaptive, Some(643)), at(1)).unwrap_err();
    assert_eq!(error.field, "dailyRequests");
    assert!(error.to_string().contains("644"), "{error}");
    assert_eq!(seller, an_adaptive_seller(1000, None));
    assert_eq!(an_adaptive_seller(1000, Some(644)).allowance(None).daily_requests(), 644);
}

#[test]
fn an_allowance_of_zero_is_refused_in_any_mode() {
    for &mode in CrawlMode::VARIANTS {
        let error = a_seller().configure(terms(every(1), ListingKind::Minishop, mode, Some(0)), at(1)).unwrap_err();
        assert_eq!(error.field, "dailyRequests");
    }
}

#[test]
fn an_allowance_binds_only_in_adaptive_mode() {
    let mut seller = an_adaptive_seller(1000, None);
    seller.configure(terms(every(1), ListingKind::Minishop, CrawlMode::Full, Some(1)), at(1)).unwrap();
    assert_eq!(seller.allowance(None).daily_requests(), 2002);
}
