use std::fmt::Debug;

use chrono::TimeDelta;
use crawler_domain::*;
pub(crate) use strum::VariantArray;

pub(crate) const MINUTE: i64 = 60;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

/// This many seconds after 2026-01-01T00:00:00Z.
pub(crate) fn at(seconds: i64) -> Time {
    Time::from_timestamp(1_767_225_600 + seconds, 0).unwrap()
}

pub(crate) fn secs(seconds: i64) -> TimeDelta {
    TimeDelta::seconds(seconds)
}

pub(crate) fn item(number: u64) -> ItemNo {
    ItemNo::new(number).unwrap()
}

pub(crate) fn won(amount: u64) -> Won {
    Won::new(amount).unwrap()
}

pub(crate) fn every(days: i64) -> Interval {
    Interval::of_days(days).unwrap()
}

pub(crate) fn minute_backoff() -> Backoff {
    Backoff::starting_at(secs(MINUTE))
}

#[track_caller]
pub(crate) fn assert_within_a_fifth(delay: TimeDelta, seconds: i64) {
    let allowed = seconds * 800..=seconds * 1200;
    assert!(allowed.contains(&delay.num_milliseconds()), "{delay} is not within 20% of {seconds} s");
}

/// Tries `action` from every status. Only the `legal` moves succeed, and a refusal changes nothing.
#[track_caller]
pub(crate) fn check_transitions<A: Clone + PartialEq + Debug, S: Copy + PartialEq + Debug, T>(
    statuses: &[S],
    build: fn(S) -> A,
    status_of: fn(&A) -> S,
    action: impl Fn(&mut A) -> Result<T, IllegalTransition>,
    legal: &[(S, S)],
) {
    for &from in statuses {
        let before = build(from);
        assert_eq!(status_of(&before), from);
        let mut after = before.clone();
        let reached = action(&mut after).ok().map(|_| status_of(&after));
        assert_eq!(reached, legal.iter().find(|pair| pair.0 == from).map(|pair| pair.1), "from {from:?}");
        if reached.is_none() {
            assert_eq!(after, before, "a refusal from {from:?} changed it");
        }
    }
}

pub(crate) fn shop() -> SellerId {
    "shop".parse().unwrap()
}

pub(crate) fn a_seller() -> Seller {
    Seller::register(shop(), "Shop".parse().unwrap(), at(0))
}

pub(crate) fn an_inactive_seller() -> Seller {
    let mut seller = a_seller();
    seller.deactivate(None, at(0)).unwrap();
    seller
}

pub(crate) fn an_adaptive_seller(products: u32, daily_requests: Option<u32>) -> Seller {
    let mut seller = a_seller();
    seller.update_product_count(products);
    seller.configure(terms(every(1), ListingKind::Minishop, CrawlMode::Adaptive, daily_requests), at(0)).unwrap();
    seller
}

pub(crate) fn a_rule_name() -> RuleName {
    RuleName::for_seller("mustit-crawler-", &shop()).unwrap()
}

pub(crate) fn a_schedule() -> Schedule {
    Schedule::register(&a_seller(), a_rule_name(), at(0)).unwrap().0
}

pub(crate) fn a_schedule_in(status: ScheduleStatus) -> Schedule {
    let mut schedule = a_schedule();
    match status {
        ScheduleStatus::Active => {}
        ScheduleStatus::Inactive => assert!(schedule.deactivate(at(0)).is_ok()),
        ScheduleStatus::Failed => schedule.fail("access denied", at(0)),
    }
    schedule
}

pub(crate) fn a_run(kind: RunKind) -> Run {
    Run::start(RunId::derive("run"), &a_seller(), kind, None, at(0)).unwrap()
}

pub(crate) fn a_report(end: ListingEnd) -> ListingReport {
    ListingReport { end, pages: 2, items: 100, kind: ListingKind::Minishop, as_of: None }
}

pub(crate) fn counts(total: i64, completed: i64, failed: i64) -> Tally {
    Tally { total, completed, failed, ..Tally::default() }
}

pub(crate) fn a_detail_read(number: u64) -> PlannedRead {
    PlannedRead {
        item: item(number),
        kind: TaskType::ProductDetail,
        priority: Priority::Changed,
        purpose: ReadPurpose::Update,
    }
}

pub(crate) fn requester(number: u64) -> RequesterId {
    number.to_string().into()
}

/// A product whose detail and options were both read at `second`.
pub(crate) fn an_entry_read_at(number: u64, second: i64) -> CatalogueEntry {
    let mut entry = CatalogueEntry::discovered(item(number));
    entry.note_read(TaskType::ProductDetail, StockRead::Unchanged, at(second));
    entry.note_read(TaskType::ProductOption, StockRead::Unchanged, at(second));
    entry
}

pub(crate) fn edit_entry(entry: &mut CatalogueEntry, edit: impl FnOnce(&mut CatalogueEntryState)) {
    let mut state = CatalogueEntryState::clone(entry);
    edit(&mut state);
    *entry = state.into();
}

/// Items 1 to `products`, all read at second 0.
pub(crate) fn a_catalogue(products: u64) -> Vec<CatalogueEntry> {
    (1..=products).map(|number| an_entry_read_at(number, 0)).collect()
}

pub(crate) fn given(text: &str) -> Reading<Option<String>> {
    Reading::Value(Some(text.to_owned()))
}

pub(crate) fn priced(price: u64) -> ListingReading {
    ListingReading {
        name: Reading::Value("Wool coat".to_owned()),
        brand: given("Max Mara"),
        url: given("https://shop.example/7"),
        price: Reading::Value(won(price)),
        original_price: Reading::Value(Some(won(90_000))),
        discount_rate: Reading::Value(Some(10)),
    }
}

pub(crate) fn owned_by(seller: &str) -> DetailReading {
    DetailReading {
        seller: seller.to_owned(),
        is_seller_away: false,
        brand_code: Reading::Value(Some(153)),
        brand_name_kr: given("막스마라"),
        selling_price: Reading::Value(Some(won(45_000))),
        price: Reading::Value(won(39_000)),
        stock: Reading::Value(Some(1)),
        categories: Reading::Value(vec![Category { code: "W".to_owned(), name: Some("여성".to_owned()) }]),
        images: Reading::Value(vec!["https://images.example/a.jpeg".to_owned()]),
        description: given("<p>Warm</p>"),
        origin: given("Italy"),
        condition: given("새상품"),
        shipping_type: given("DOMESTIC"),
        shipping_fee: Reading::Value(Some(3000)),
        shipping_fee_type: given("PAID"),
        delivery_text: given("평균 배송 1일 소요"),
        catalog_id: Reading::Value(Some(110_587_795)),
        customs_duty: Reading::Value(Some(false)),
        sold_out: Reading::Value(false),
    }
}

/// Options 1, 2, … with these stocks.
pub(crate) fn stocked(stocks: &[u32]) -> Vec<OptionReading> {
    let option = |(&stock, option_no): (&u32, u64)| OptionReading {
        option_no,
        color: Reading::Value(None),
        size: given("M"),
        size_guide: Reading::Value(None),
        stock: Reading::Value(stock),
    };
    stocks.iter().zip(1u64..).map(option).collect()
}

/// Stands in for the hash of the raw JSON that a reading came from.
pub(crate) fn hash_of(reading: impl Debug) -> DataHash {
    DataHash::of(format!("{reading:?}").as_bytes())
}

pub(crate) fn listing_at(second: i64) -> ListingContext {
    ListingContext::unguarded(at(second))
}

/// A read in a run of its own.
pub(crate) fn read_at(purpose: ReadPurpose, found_by: ListingKind, second: i64) -> ReadContext {
    ReadContext {
        run: RunId::derive(second),
        found_by,
        purpose,
        price_guard: None,
        at: at(second),
        age: TimeDelta::zero(),
    }
}

pub(crate) fn update_at(second: i64) -> ReadContext {
    read_at(ReadPurpose::Update, ListingKind::Minishop, second)
}

pub(crate) fn see_listing(product: &mut Product, reading: &ListingReading, second: i64) -> Outcome {
    product.observe_listing(reading, hash_of(reading), &listing_at(second))
}

pub(crate) fn see_detail(product: &mut Product, reading: &DetailReading, second: i64) -> Outcome {
    product.observe_detail(reading, hash_of(reading), &read_at(ReadPurpose::Update, ListingKind::Minishop, second))
}

pub(crate) fn see_options(product: &mut Product, readings: &[OptionReading], second: i64) -> Outcome {
    product.observe_options(readings, hash_of(readings), &update_at(second))
}

/// Item 7, of which nothing has been read.
pub(crate) fn an_unread_product(seller: &str, lineage: Option<Lineage>) -> Product {
    Product::from(ProductState {
        seller_id: seller.parse().unwrap(),
        entry: CatalogueEntry::discovered(item(7)),
        parts: Parts::default(),
        lineage,
        rival: None,
        version_floor: 0,
    })
}

/// Reads all three parts (39,000 won, stocks 1 and 0), and returns the event that the last one raised.
pub(crate) fn read_whole(product: &mut Product, second: i64) -> Option<ProductEvent> {
    let detail = owned_by(product.seller_id.as_str());
    assert_eq!(see_listing(product, &priced(39_000), second).event, None);
    assert_eq!(see_detail(product, &detail, second).event, None);
    see_options(product, &stocked(&[1, 0]), second).event
}

/// Announced as version 1 at second 0.
pub(crate) fn a_product() -> Product {
    let mut product = an_unread_product("shop", None);
    read_whole(&mut product, 0).unwrap();
    product
}

pub(crate) fn kind_and_version(event: Option<ProductEvent>) -> Option<(ProductEventType, u64)> {
    event.map(|event| (event.kind, event.version))
}

pub(crate) fn changed_fields(outcome: &Outcome) -> Vec<&str> {
    outcome.event.iter().flat_map(|event| &event.changes).map(|change| change.field.as_str()).collect()
}

pub(crate) fn terms(
    interval: Interval,
    listing: ListingKind,
    mode: CrawlMode,
    daily_requests: Option<u32>,
) -> CrawlTerms {
    CrawlTerms { interval, listing, mode, daily_requests, sweep: SweepInterval::DEFAULT }
}
