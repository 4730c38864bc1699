//! An item that moves between two registered sellers.

use crawler_domain::{ProductEventType::Created, *};

use crate::fixtures::*;

/// The product as it is loaded once `other` has written the lineage that they share.
fn after(other: &Product, product: &Product) -> Product {
    let is_rival = other.lineage.as_ref().is_some_and(|lineage| lineage.seller_id != product.seller_id);
    let rival = is_rival.then(|| other.entry.clone());
    ProductState { lineage: other.lineage.clone(), rival, ..ProductState::clone(product) }.into()
}

#[test]
fn a_read_that_confirmed_nothing_gives_the_former_seller_no_claim() {
    let mut former = a_product();
    see_listing(&mut former, &priced(39_000), 10);
    let mut owner = after(&former, &an_unread_product("rival", None));
    see_listing(&mut owner, &priced(39_000), 11);

    assert_eq!(see_detail(&mut owner, &owned_by("rival"), 12).event, None);
    assert_eq!(see_detail(&mut former, &owned_by("rival"), 13).event, None);
    let mut owner = after(&former, &owner);
    assert_eq!(kind_and_version(see_options(&mut owner, &stocked(&[1, 0]), 14).event), Some((Created, 2)));
    let mut former = after(&owner, &former);
    assert_eq!(see_options(&mut former, &stocked(&[1, 0]), 15).event, None);

    former.note_absence(Absence::Suspected, &listing_at(20));
    let confirmation = read_at(ReadPurpose::ConfirmAbsence, ListingKind::Minishop, 21);
    assert_eq!(former.observe_detail(&owned_by("rival"), hash_of("rival"), &confirmation).event, None);
    assert_eq!(former.lineage, owner.lineage);
}

#[test]
fn an_item_that_really_moves_back_is_announced_under_its_first_seller_again() {
    let first = a_product();
    let mut second = after(&first, &an_unread_product("rival", None));
    read_whole(&mut second, 10).unwrap();
    let mut first = after(&second, &first);
    let listed_again = ListingReading { name: Reading::Value("Coat".to_owned()), ..priced(39_000) };
    assert_eq!(see_listing(&mut first, &listed_again, 20).event, None);
    assert_eq!(see_options(&mut first, &stocked(&[1, 0]), 21).event, None);
    assert_eq!(kind_and_version(see_detail(&mut first, &owned_by("shop"), 22).event), Some((Created, 3)));
}

#[test]
fn an_item_is_not_handed_over_with_a_price_older_than_the_one_that_receivers_have() {
    let mut owner = an_unread_product("rival", None);
    see_listing(&mut owner, &priced(50_000), 1);
    let mut former = a_product();
    see_listing(&mut former, &priced(51_000), 5);
    let mut owner = after(&former, &owner);
    see_listing(&mut owner, &ListingReading { price: Reading::Missing, ..priced(1) }, 10);
    see_detail(&mut owner, &owned_by("rival"), 11);
    assert_eq!(see_options(&mut owner, &stocked(&[1, 0]), 12).event, None);
    assert_eq!(see_listing(&mut owner, &priced(51_000), 20).event.unwrap().product.listing.price, won(51_000));
}

#[test]
fn a_confirmed_price_of_a_moved_item_is_not_held_again() {
    let mut owner = after(&a_product(), &an_unread_product("rival", None));
    let steep = priced(9_500);
    let guarded = |second| ListingContext { price_guard: Some(PriceGuard::default()), ..listing_at(second) };
    owner.observe_listing(&steep, hash_of(&steep), &guarded(10));
    assert_eq!(owner.confirm_price(at(11), at(11)), Ok(None));

    owner.observe_listing(&steep, hash_of(&steep), &guarded(20));
    assert_eq!(owner.parts.price.held(), None);
}

#[test]
fn after_a_clock_is_put_back_the_former_seller_needs_a_new_detail() {
    const AHEAD: i64 = 100_000;
    let mut former = an_unread_product("shop", None);
    read_whole(&mut former, AHEAD).unwrap();
    let mut owner = after(&former, &an_unread_product("rival", None));
    read_whole(&mut owner, AHEAD + 10).unwrap();

    // Each is moved back when it is next loaded, which puts the former seller's detail after the owner's.
    owner.distrust_future(at(100));
    let mut former = after(&owner, &former);
    former.distrust_future(at(200));

    assert_eq!(see_listing(&mut former, &priced(39_000), 200).event, None);
    assert_eq!(see_options(&mut former, &stocked(&[1, 0]), 201).event, None);
    assert_eq!(kind_and_version(see_detail(&mut former, &owned_by("shop"), 202).event), Some((Created, 3)));
}
