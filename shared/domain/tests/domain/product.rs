use crawler_domain::{
    ProductEventType::{Created, Updated},
    *,
};
use serde_json::json;

use crate::fixtures::*;

fn unreadable<T>() -> Reading<T> {
    Reading::Unreadable("0".to_owned())
}

/// A response that leaves the product as it was, raises nothing, and warns about `field`.
#[track_caller]
fn check_kept(field: &str, observe: impl FnOnce(&mut Product) -> Outcome) {
    let mut product = a_product();
    let outcome = observe(&mut product);
    assert_eq!((outcome.event, product.snapshot()), (None, a_product().snapshot()));
    assert!(
        outcome.unreadable_fields.len() == 1 && outcome.unreadable_fields[0].starts_with(field),
        "{:?}",
        outcome.unreadable_fields
    );
}

#[test]
fn a_product_is_announced_when_its_last_part_is_read_in_either_order() {
    let mut product = an_unread_product("shop", None);
    assert_eq!(see_listing(&mut product, &priced(39_000), 0).event, None);
    assert_eq!(see_options(&mut product, &stocked(&[1, 0]), 1).event, None);
    assert!(!product.parts.is_complete() && !product.is_announced() && product.snapshot().is_none());

    let event = see_detail(&mut product, &owned_by("shop"), 2).event.unwrap();
    assert_eq!((event.kind, event.version, event.previous, event.occurred_at), (Created, 1, None, at(2)));
    assert!(event.changes.is_empty() && product.parts.is_complete() && product.is_announced());
    assert_eq!(Some(event.product), a_product().snapshot());
}

#[test]
fn a_product_that_was_never_announced_produces_no_update() {
    let mut product = an_unread_product("shop", None);
    see_listing(&mut product, &priced(39_000), 0);
    let outcome = see_listing(&mut product, &priced(35_000), 1);
    assert_eq!((outcome.event, outcome.stored), (None, true));
}

#[test]
fn a_new_price_is_an_update_and_the_discount_rate_stays_as_given() {
    let event = see_listing(&mut a_product(), &priced(35_000), 5).event.unwrap();
    assert_eq!((event.kind, event.version), (Updated, 2));
    assert_eq!(event.changes, [Change { field: "price".to_owned(), from: json!(39_000), to: json!(35_000) }]);
    assert_eq!((event.product.listing.price, event.product.listing.discount_rate), (won(35_000), Some(10)));
}

#[test]
fn a_changed_listing_entry_asks_for_the_other_parts() {
    for (price, wanted) in [(39_000, false), (35_000, true)] {
        let mut product = a_product();
        assert_eq!(product.entry.already_knows(priced(price).alone().0.as_ref(), ListingKind::Search, at(5)), !wanted);
        see_listing(&mut product, &priced(price), 5);
        assert_eq!((product.entry.detail.is_wanted, product.entry.options.is_wanted), (wanted, wanted));
    }
}

#[test]
fn an_equal_hash_ends_the_check() {
    let outcome = a_product().observe_listing(&priced(35_000), hash_of(priced(39_000)), &listing_at(5));
    assert_eq!(outcome, Outcome::default());
}

#[test]
fn a_new_parser_version_checks_an_equal_hash_again() {
    let mut state = ProductState::clone(&a_product());
    state.parts.listing.as_mut().unwrap().parser_version = 0;
    let outcome = Product::from(state).observe_listing(&priced(35_000), hash_of(priced(39_000)), &listing_at(5));
    assert_eq!(changed_fields(&outcome), ["price"]);
}

#[test]
fn a_different_hash_with_the_same_fields_is_no_change() {
    let (mut product, noise) = (a_product(), DataHash::of(b"seller statistics moved"));
    assert_eq!(product.observe_listing(&priced(39_000), noise, &listing_at(5)), Outcome::default());
    assert_eq!(
        product.observe_detail(&owned_by("shop"), noise, &read_at(ReadPurpose::Update, ListingKind::Minishop, 5)),
        Outcome::default()
    );
    assert_eq!(product.observe_options(&stocked(&[1, 0]), noise, &update_at(5)), Outcome::default());
    assert_eq!(product.parts, a_product().parts, "each hash is still that of the JSON its part came from");
}

#[test]
fn option_order_is_no_change() {
    let mut reversed = stocked(&[1, 0]);
    reversed.reverse();
    assert_eq!(see_options(&mut a_product(), &reversed, 5), Outcome::default());
}

#[test]
fn absent_against_null_is_no_change() {
    let mut product = a_product();
    let cleared = see_detail(&mut product, &DetailReading { origin: Reading::Value(None), ..owned_by("shop") }, 1);
    assert_eq!(changed_fields(&cleared), ["origin"]);
    let absent = DetailReading { origin: Reading::Missing, ..owned_by("shop") };
    assert_eq!(see_detail(&mut product, &absent, 2), Outcome::default());
}

#[test]
fn a_detail_that_says_sold_out_is_believed_over_the_options() {
    let mut product = a_product();
    let detail = DetailReading { sold_out: Reading::Value(true), ..owned_by("shop") };
    assert_eq!(changed_fields(&see_detail(&mut product, &detail, 1)), ["soldOut"]);
    assert!(product.entry.options.is_wanted, "the options may have moved too");
    assert_eq!(changed_fields(&see_options(&mut product, &stocked(&[0, 0]), 2)), ["options.1.stock"]);
    let restock = see_options(&mut product, &stocked(&[0, 1]), 3);
    assert_eq!((changed_fields(&restock), restock.doubts_detail), (vec!["options.2.stock"], true));
    assert_eq!(changed_fields(&see_detail(&mut product, &owned_by("shop"), 4)), ["soldOut"]);
}

#[test]
fn sold_out_follows_the_detail_when_there_are_no_options() {
    let mut product = a_product();
    assert_eq!(see_options(&mut product, &[], 1).event, None, "one run's word is not enough");
    assert_eq!(changed_fields(&see_options(&mut product, &[], 2)), ["options.1", "options.2"]);
    assert!(product.entry.detail.is_wanted, "the stored detail may be days old");
    let detail = DetailReading { sold_out: Reading::Value(true), ..owned_by("shop") };
    assert_eq!(changed_fields(&see_detail(&mut product, &detail, 3)), ["soldOut"]);
}

#[test]
fn an_unreadable_value_leaves_the_stored_one_and_warns() {
    let listing = ListingReading { price: unreadable(), ..priced(39_000) };
    check_kept("price", |product| see_listing(product, &listing, 5));
    let detail = DetailReading { shipping_fee: unreadable(), ..owned_by("shop") };
    check_kept("shipping.fee", |product| see_detail(product, &detail, 5));
    let detail = DetailReading { description: unreadable(), ..owned_by("shop") };
    check_kept("description", |product| see_detail(product, &detail, 5));
    let mut options = stocked(&[1, 0]);
    options[0].stock = unreadable();
    check_kept("options.1.stock", |product| see_options(product, &options, 5));
}

#[test]
fn a_key_that_disappears_leaves_the_stored_value_and_warns() {
    let listing = ListingReading { name: Reading::Missing, ..priced(39_000) };
    check_kept("name", |product| see_listing(product, &listing, 5));
    let detail = DetailReading { images: Reading::Missing, ..owned_by("shop") };
    check_kept("images", |product| see_detail(product, &detail, 5));
    let detail = DetailReading { description: Reading::Missing, ..owned_by("shop") };
    check_kept("description", |product| see_detail(product, &detail, 5));
}

#[test]
fn a_product_with_an_unreadable_price_is_still_listed_and_its_other_fields_move() {
    let mut product = a_product();
    product.note_absence(Absence::Suspected, &listing_at(1));
    let listing = ListingReading { price: unreadable(), brand: given("Prada"), ..priced(39_000) };
    assert_eq!(changed_fields(&see_listing(&mut product, &listing, 5)), ["brand"]);
    assert_eq!(product.entry.presence, Presence::SHOWN);
}

#[test]
fn a_product_is_not_announced_until_its_price_can_be_read() {
    let mut product = an_unread_product("shop", None);
    see_listing(&mut product, &ListingReading { price: unreadable(), ..priced(39_000) }, 0);
    see_detail(&mut product, &owned_by("shop"), 0);
    assert_eq!(see_options(&mut product, &stocked(&[1]), 0).event, None);
    assert_eq!(kind_and_version(see_listing(&mut product, &priced(39_000), 1).event), Some((Created, 1)));
}

#[test]
fn a_new_option_with_unreadable_stock_is_not_taken_for_sold_out() {
    let mut options = stocked(&[1, 0, 4]);
    options[2].stock = unreadable();
    check_kept("options.3.stock", |product| see_options(product, &options, 5));
    check_kept("options.3.stock", |product| see_options(product, &options[2..], 5));
    assert!(!see_options(&mut an_unread_product("shop", None), &options, 5).stored);
}

#[test]
fn an_older_response_never_overwrites_a_newer_one() {
    let mut product = a_product();
    let detail = DetailReading { origin: given("France"), ..owned_by("shop") };
    assert_eq!(see_listing(&mut product, &priced(35_000), -1), Outcome::default());
    assert_eq!(see_detail(&mut product, &detail, -1), Outcome::default());
    assert_eq!(see_options(&mut product, &stocked(&[0, 0]), -1), Outcome::default());
    assert_eq!(
        product.observe_gone(TaskType::ProductDetail, &read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, -1)),
        Outcome::default()
    );
    assert_eq!(product, a_product());
}

#[test]
fn older_options_do_not_overwrite_newer_ones_that_changed_nothing() {
    let mut product = a_product();
    see_options(&mut product, &stocked(&[1, 0]), 10);
    assert_eq!(see_options(&mut product, &stocked(&[0, 0]), 5).event, None);
}

#[test]
fn a_resync_announces_it_again_under_a_new_id_and_a_higher_version() {
    for (min_version, expected) in [(0, 2), (1, 2), (100, 101)] {
        let (mut product, id) = (a_product(), EventId::derive("resync"));
        let event = product.resync(id, min_version, at(5)).unwrap();
        assert_eq!((event.id, event.kind, event.version), (id, Created, expected));
        let next = see_listing(&mut product, &priced(35_000), 6).event.unwrap();
        assert_eq!((next.version, next.previous), (expected + 1, Some(id)));
    }
}

#[test]
fn a_resync_skips_a_product_that_was_never_announced() {
    assert_eq!(an_unread_product("shop", None).resync(EventId::derive("resync"), 0, at(5)), None);
}

#[test]
fn an_item_passes_to_another_seller_only_on_a_later_detail() {
    for (second, expected) in [(-5, None), (5, Some((Created, 2)))] {
        let mut rival = an_unread_product("other", ProductState::clone(&a_product()).lineage);
        assert_eq!(kind_and_version(read_whole(&mut rival, second)), expected);
    }
}

#[test]
fn fields_that_an_upgrade_learns_to_read_are_filled_in_without_an_event() {
    let mut state = ProductState::clone(&a_product());
    let detail = state.parts.detail.as_mut().unwrap();
    detail.parser_version = 1;
    (detail.value.brand_code, detail.value.selling_price, detail.value.shipping.fee_type) = (None, None, None);
    let mut product = Product::from(state);
    let moved = DetailReading { origin: given("France"), ..owned_by("shop") };
    assert_eq!(changed_fields(&see_detail(&mut product, &moved, 1)), ["origin"]);
    assert_eq!(product.snapshot().unwrap().detail.selling_price, Some(won(45_000)));
    let recoded = DetailReading { brand_code: Reading::Value(Some(7)), ..moved };
    assert_eq!(changed_fields(&see_detail(&mut product, &recoded, 2)), ["brandCode"]);
}

#[test]
fn a_catalog_id_is_filled_in_without_an_event_and_a_delivery_time_never_makes_one() {
    let mut state = ProductState::clone(&a_product());
    let detail = state.parts.detail.as_mut().unwrap();
    (detail.parser_version, detail.value.catalog_id, detail.value.shipping.delivery_text) = (2, None, None);
    let mut product = Product::from(state);
    let slower = DetailReading { delivery_text: given("평균 배송 3일 소요"), ..owned_by("shop") };
    assert_eq!(see_detail(&mut product, &owned_by("shop"), 1).event, None);
    assert_eq!(see_detail(&mut product, &slower, 2).event, None);
    let detail = product.snapshot().unwrap().detail;
    assert_eq!(
        (detail.catalog_id, detail.shipping.delivery_text.as_deref()),
        (Some(110_587_795), Some("평균 배송 3일 소요"))
    );
    let outcome = see_detail(&mut product, &DetailReading { catalog_id: Reading::Missing, ..slower }, 3);
    assert_eq!((changed_fields(&outcome), outcome.unreadable_fields.len()), (vec!["catalogId"], 0));
}

#[test]
fn after_the_clock_is_put_back_a_new_response_wins_but_a_cached_copy_does_not() {
    let mut product = a_product();
    see_options(&mut product, &stocked(&[0]), 9 * HOUR);
    product.distrust_future(at(2 * HOUR));
    let restocked = stocked(&[5]);
    let cached = ReadContext { age: secs(HOUR), ..update_at(2 * HOUR) };
    assert_eq!(product.observe_options(&restocked, hash_of(&restocked), &cached).event, None);
    assert!(!see_options(&mut product, &restocked, 2 * HOUR).event.unwrap().product.sold_out());
}

#[test]
fn a_category_key_is_the_header_and_the_most_exact_code() {
    for (codes, key) in
        [("W 16 16r05", Some("W16r05")), ("WM 15", Some("WM15")), ("M", Some("M")), ("15 15r01", None), ("", None)]
    {
        let categories = codes.split_whitespace().map(|code| Category { code: code.to_owned(), name: None }).collect();
        assert_eq!(Detail { categories, ..Detail::default() }.category_key().as_deref(), key);
    }
}

#[test]
fn a_list_price_is_not_kept_beside_a_new_price_that_came_without_it() {
    let mut product = a_product();
    let bare = ListingReading { original_price: Reading::Missing, discount_rate: Reading::Missing, ..priced(120_000) };
    assert_eq!(changed_fields(&see_listing(&mut product, &bare, 1)), ["price", "originalPrice", "discountRate"]);
}
