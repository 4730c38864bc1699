use crawler_domain::{
    Absence::{Held, Suspected},
    ProductEventType::{Created, Removed, Updated},
    TaskType::{ProductDetail, ProductOption as Options},
    *,
};

use crate::fixtures::*;

const REMOVED: Presence = Presence::Removed { since: None, unlisted: None };

fn sighted(items: impl IntoIterator<Item = u64>) -> Sightings {
    let mut seen = Sightings::default();
    seen.add_page(&items.into_iter().map(item).collect::<Vec<_>>(), None);
    seen
}

fn verdicts(catalogue: &[CatalogueEntry], seen: &Sightings, end: &ListingEnd) -> Vec<Absence> {
    let absences = Absences::judge(catalogue, seen, end);
    catalogue.iter().filter_map(|entry| absences.of(entry)).collect()
}

fn absent(absence: Absence) -> Product {
    let mut product = a_product();
    product.note_absence(absence, &listing_at(1));
    product
}

/// Removed as version 2 at second 10.
fn removed() -> Product {
    let mut product = absent(Suspected);
    assert_eq!(
        kind_and_version(
            product.observe_gone(ProductDetail, &read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, 10)).event
        ),
        Some((Removed, 2))
    );
    product
}

fn detail_names(
    product: &mut Product,
    owner: &str,
    purpose: ReadPurpose,
    found_by: ListingKind,
    second: i64,
) -> Outcome {
    product.observe_detail(&owned_by(owner), hash_of(owned_by(owner)), &read_at(purpose, found_by, second))
}

#[test]
fn removals_are_held_when_more_than_half_and_more_than_five_are_missing() {
    for (products, missing, expected) in [
        (100, 1, Suspected),
        (100, 50, Suspected),
        (100, 51, Held),
        (5, 5, Suspected),
        (6, 6, Held),
        (12, 6, Suspected),
    ] {
        let found = verdicts(&a_catalogue(products), &sighted(missing + 1..=products), &ListingEnd::Complete);
        assert_eq!(found, vec![expected; missing as usize], "{missing} of {products}");
    }
}

#[test]
fn a_listing_that_is_not_complete_accuses_nobody() {
    for end in [ListingEnd::Short("9 of 100".to_owned()), ListingEnd::Broken("HTTP 500".to_owned())] {
        assert!(verdicts(&a_catalogue(10), &sighted(1..=9), &end).is_empty(), "{end:?}");
    }
}

#[test]
fn a_listing_full_of_strangers_does_not_outvote_the_known_products() {
    let mut catalogue = a_catalogue(10);
    catalogue.extend((11..=100).map(|number| CatalogueEntry::discovered(item(number))));
    assert_eq!(verdicts(&catalogue, &sighted(11..=100), &ListingEnd::Complete), [Held; 10]);
}

#[test]
fn products_already_unlisted_or_removed_do_not_make_a_mass_absence() {
    let mut catalogue = a_catalogue(20);
    for entry in &mut catalogue[2..10] {
        edit_entry(entry, |state| state.presence = Presence::Missing { since: at(0) });
    }
    for entry in &mut catalogue[10..] {
        edit_entry(entry, |state| state.presence = REMOVED);
    }
    assert_eq!(verdicts(&catalogue, &sighted([1]), &ListingEnd::Complete), [Suspected; 9]);
}

#[test]
fn an_absence_changes_nothing_for_a_product_that_is_not_followed() {
    for presence in [REMOVED, Presence::Foreign { since: None }] {
        let mut entry = CatalogueEntry::from(CatalogueEntryState {
            presence,
            ..CatalogueEntryState::clone(&an_entry_read_at(1, 0))
        });
        assert!(
            !entry.note_absence(Suspected, &listing_at(1)) && !entry.note_absence(Held, &listing_at(1)),
            "{presence:?}"
        );
    }
}

#[test]
fn missing_from_a_listing_is_only_a_suspicion() {
    let mut product = absent(Suspected);
    assert!(product.is_announced() && product.entry.detail.is_wanted);
    assert_eq!(detail_names(&mut product, "shop", ReadPurpose::ConfirmAbsence, ListingKind::Minishop, 10).event, None);
    assert_eq!(product.entry.unlisted_reason(), None);
}

#[test]
fn a_missing_product_whose_detail_is_gone_is_removed_and_loses_its_hashes() {
    let product = removed();
    let Parts { listing, detail, options, .. } = &product.parts;
    let hashes = [listing.as_ref().unwrap().hash, detail.as_ref().unwrap().hash, options.as_ref().unwrap().hash];
    assert!(hashes.iter().all(Option::is_none));
    assert!(!product.is_announced() && !product.entry.is_followed());
    assert!(!product.entry.already_knows(priced(39_000).alone().0.as_ref(), ListingKind::Search, at(11)));
}

#[test]
fn a_missing_product_whose_detail_names_another_seller_is_removed() {
    for &found_by in ListingKind::VARIANTS {
        let outcome = detail_names(&mut absent(Suspected), "other", ReadPurpose::ConfirmAbsence, found_by, 10);
        assert_eq!(kind_and_version(outcome.event), Some((Removed, 2)), "{found_by}");
    }
}

#[test]
fn only_the_detail_asked_in_the_same_run_confirms_a_removal() {
    for (part, purpose) in [(Options, ReadPurpose::ConfirmAbsence), (ProductDetail, ReadPurpose::Update)] {
        let mut product = absent(Suspected);
        assert_eq!(product.observe_gone(part, &read_at(purpose, ListingKind::Minishop, 10)).event, None);
        assert!(product.is_announced() && product.entry.detail.is_wanted);
    }
}

#[test]
fn a_listed_product_that_is_not_found_is_a_warning() {
    for part in [ProductDetail, Options] {
        let mut product = a_product();
        let outcome = product.observe_gone(part, &read_at(ReadPurpose::Update, ListingKind::Minishop, 10));
        assert!(outcome.event.is_none() && outcome.conflict.is_some() && product.is_announced(), "{part}");
    }
}

#[test]
fn a_mini_shop_product_whose_detail_names_another_seller_is_a_warning() {
    let outcome = detail_names(&mut a_product(), "other", ReadPurpose::Update, ListingKind::Minishop, 10);
    assert_eq!(outcome.event, None);
    assert!(outcome.conflict.unwrap().contains("other"));
}

#[test]
fn a_detail_that_has_since_gone_does_not_complete_a_product() {
    let mut product = an_unread_product("shop", None);
    see_listing(&mut product, &priced(39_000), 0);
    see_detail(&mut product, &owned_by("shop"), 0);
    product.observe_gone(ProductDetail, &read_at(ReadPurpose::Update, ListingKind::Minishop, 1));
    assert_eq!(see_options(&mut product, &stocked(&[1]), 2).event, None);
}

#[test]
fn a_foreign_search_result_raises_nothing_and_is_not_fetched_in_every_run() {
    let mut product = an_unread_product("shop", None);
    see_listing(&mut product, &priced(39_000), 0);
    see_options(&mut product, &stocked(&[1]), 0);
    assert_eq!(detail_names(&mut product, "other", ReadPurpose::Update, ListingKind::Search, 0), Outcome::default());
    assert_eq!(product.entry.presence, Presence::Foreign { since: Some(at(0)) });
    assert!(product.entry.already_knows(None, ListingKind::Search, at(7 * DAY)));
    assert!(!product.entry.already_knows(None, ListingKind::Search, at(365 * DAY)));
}

#[test]
fn a_product_that_was_never_announced_produces_no_removal() {
    let mut product = an_unread_product("shop", None);
    see_listing(&mut product, &priced(39_000), 0);
    product.note_absence(Suspected, &listing_at(1));
    assert_eq!(
        product.observe_gone(ProductDetail, &read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, 10)).event,
        None
    );
    assert_eq!(product.entry.presence, Presence::Removed { since: Some(at(10)), unlisted: None });
}

#[test]
fn two_absences_in_a_row_unlist_it_until_it_is_listed_again() {
    let mut product = absent(Suspected);
    let changes = product.note_absence(Suspected, &listing_at(2)).unwrap().changes;
    assert_eq!(changes, [Change { field: "listed".to_owned(), from: true.into(), to: false.into() }]);
    assert_eq!(product.entry.unlisted_reason(), Some(UnlistedReason::Missing));
    assert!(product.entry.is_followed() && product.is_announced());
    assert_eq!(changed_fields(&see_listing(&mut product, &priced(39_000), 20)), ["listed"]);
    assert_eq!(product.entry.unlisted_reason(), None);
}

#[test]
fn a_sighting_between_two_absences_breaks_the_row() {
    let mut product = absent(Suspected);
    assert!(!product.entry.already_knows(priced(39_000).alone().0.as_ref(), ListingKind::Search, at(5)));
    see_listing(&mut product, &priced(39_000), 5);
    product.note_absence(Suspected, &listing_at(1));
    assert_eq!(detail_names(&mut product, "shop", ReadPurpose::ConfirmAbsence, ListingKind::Minishop, 10).event, None);
}

#[test]
fn an_admin_can_confirm_only_a_held_removal() {
    assert_eq!(kind_and_version(absent(Held).confirm_removal(at(20), at(20)).unwrap()), Some((Removed, 2)));
    for mut product in [a_product(), absent(Suspected), removed()] {
        assert!(product.confirm_removal(at(20), at(20)).is_err());
    }
}

#[test]
fn a_held_product_is_on_sale_only_while_its_detail_confirms_it() {
    let listed = |event: Option<ProductEvent>| event.map(|event| (event.kind, event.product.unlisted));
    let confirming = |second| read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, second);
    let mut product = absent(Held);
    assert!(product.entry.detail.is_wanted);
    assert_eq!(
        listed(product.observe_gone(ProductDetail, &confirming(10)).event),
        Some((Updated, Some(UnlistedReason::Gone)))
    );
    assert_eq!(listed(see_detail(&mut product, &owned_by("shop"), 20).event), Some((Updated, None)));
    assert_eq!(listed(product.note_failed_read(ProductDetail, at(30))), Some((Updated, Some(UnlistedReason::Missing))));
    assert_eq!(listed(see_detail(&mut product, &owned_by("shop"), 40).event), Some((Updated, None)));
    let moved = detail_names(&mut product, "other", ReadPurpose::ConfirmAbsence, ListingKind::Search, 50);
    assert_eq!(listed(moved.event), Some((Updated, Some(UnlistedReason::Gone))));
    assert!(product.entry.is_removal_held());
}

#[test]
fn an_old_copy_of_a_404_removes_nothing() {
    let mut product = absent(Suspected);
    let context = ReadContext { age: secs(HOUR), ..read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, DAY) };
    assert_eq!(product.observe_gone(ProductDetail, &context).event, None);
}

#[test]
fn a_held_product_that_returns_is_followed_again_without_an_event() {
    let mut product = absent(Held);
    assert_eq!(see_listing(&mut product, &priced(39_000), 10).event, None);
    assert_eq!(product.entry.presence, Presence::SHOWN);
}

#[test]
fn only_a_listing_revives_a_removed_product() {
    let mut product = removed();
    see_detail(&mut product, &owned_by("shop"), 20);
    see_options(&mut product, &stocked(&[5]), 20);
    assert_eq!(product, removed());
}

#[test]
fn a_product_that_returns_keeps_its_id_continues_its_versions_and_is_created() {
    let event = read_whole(&mut removed(), 20).unwrap();
    assert_eq!((event.kind, event.version), (Created, 3));
    assert_eq!(event.product.product_id(), a_product().snapshot().unwrap().product_id());
}

#[test]
fn a_resync_includes_removed_products() {
    assert_eq!(kind_and_version(removed().resync(EventId::derive("resync"), 0, at(20))), Some((Removed, 3)));
}
