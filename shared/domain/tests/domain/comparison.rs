use crawler_domain::*;
use proptest::{collection::btree_map, option, prelude::*};
use serde_json::{Value, json};

use crate::fixtures::*;

fn base() -> Snapshot {
    a_product().snapshot().unwrap()
}

#[track_caller]
fn check(edit: impl FnOnce(&mut Snapshot), field: &str, from: Value, to: Value) {
    let mut after = base();
    edit(&mut after);
    assert_eq!(compare(&base(), &after), [Change { field: field.to_owned(), from, to }]);
}

#[test]
fn each_listing_field_is_reported_under_its_public_name() {
    check(|p| p.listing.name = "Coat".to_owned(), "name", json!("Wool coat"), json!("Coat"));
    check(|p| p.listing.brand = None, "brand", json!("Max Mara"), Value::Null);
    check(|p| p.listing.url = None, "url", json!("https://shop.example/7"), Value::Null);
    check(|p| p.listing.price = won(1), "price", json!(39_000), json!(1));
    check(|p| p.listing.original_price = None, "originalPrice", json!(90_000), Value::Null);
    check(|p| p.listing.discount_rate = Some(0), "discountRate", json!(10), json!(0));
    check(|p| p.unlisted = Some(UnlistedReason::Missing), "listed", json!(true), json!(false));
}

#[test]
fn each_detail_field_is_reported_under_its_public_name() {
    let description = json!(DataHash::of(b"<p>Warm</p>").to_string());
    check(|p| p.detail.categories.clear(), "categories", json!([{"code": "W", "name": "여성"}]), json!([]));
    check(|p| p.detail.images.clear(), "images", json!(["https://images.example/a.jpeg"]), json!([]));
    check(|p| p.detail.description = None, "description", description, Value::Null);
    check(|p| p.detail.origin = None, "origin", json!("Italy"), Value::Null);
    check(|p| p.detail.condition = None, "condition", json!("새상품"), Value::Null);
    check(|p| p.detail.shipping.kind = None, "shipping.type", json!("DOMESTIC"), Value::Null);
    check(|p| p.detail.shipping.fee = Some(0), "shipping.fee", json!(3000), json!(0));
}

#[test]
fn an_option_is_reported_under_its_number() {
    check(|p| p.options[1].stock = 4, "options.2.stock", json!(0), json!(4));
    check(|p| p.options[1].size = None, "options.2.size", json!("M"), Value::Null);
    check(|p| p.options[0].color = Some("Red".to_owned()), "options.1.color", Value::Null, json!("Red"));
}

#[test]
fn an_option_that_comes_or_goes_is_reported_whole() {
    let gone = json!({"optionNo": 2, "color": null, "size": "M", "sizeGuide": null, "stock": 0});
    check(|p| p.options.truncate(1), "options.2", gone, Value::Null);
    let added = ProductOption { option_no: 5_000_000_000, color: None, size: None, size_guide: None, stock: 2 };
    let shown = json!({"optionNo": 5_000_000_000_u64, "color": null, "size": null, "sizeGuide": null, "stock": 2});
    check(|p| p.options.push(added), "options.5000000000", Value::Null, shown);
}

/// Few values a field, so that two snapshots often agree on one.
fn snapshots() -> impl Strategy<Value = Snapshot> {
    let options = btree_map(1u64..4, (0u32..2, option::of("[SM]")), 0..3);
    (1u64..3, any::<bool>(), any::<bool>(), options).prop_map(|(price, listed, sold_out, options)| {
        let mut snapshot =
            Snapshot { unlisted: (!listed).then_some(UnlistedReason::Missing), options: Vec::new(), ..base() };
        snapshot.listing.price = won(price);
        snapshot.detail.sold_out = sold_out;
        for (option_no, (stock, size)) in options {
            snapshot.options.push(ProductOption { option_no, color: None, size, size_guide: None, stock });
        }
        snapshot
    })
}

/// The detail's flag is invisible while there are options.
fn as_seen(mut snapshot: Snapshot) -> Snapshot {
    snapshot.detail.sold_out &= snapshot.options.is_empty();
    snapshot
}

proptest! {
    #[test]
    fn there_are_changes_exactly_when_a_receiver_would_see_a_difference(a in snapshots(), b in snapshots()) {
        let is_unchanged = compare(&a, &b).is_empty();
        assert_eq!(is_unchanged, as_seen(a) == as_seen(b));
    }

    #[test]
    fn option_order_and_a_hidden_flag_are_no_change(before in snapshots()) {
        let mut after = as_seen(before.clone());
        after.options.reverse();
        assert!(compare(&before, &after).is_empty());
    }

    #[test]
    fn comparing_backwards_swaps_from_and_to(a in snapshots(), b in snapshots()) {
        // `totalStock` is listed only when the later side has no options.
        prop_assume!(a.options.is_empty() == b.options.is_empty());
        let swap = |change: Change| Change { field: change.field, from: change.to, to: change.from };
        assert_eq!(compare(&a, &b), compare(&b, &a).into_iter().map(swap).collect::<Vec<_>>());
    }

    #[test]
    fn no_sell_out_goes_unreported(a in snapshots(), b in snapshots()) {
        let is_sold_out = |p: &Snapshot| p.options.iter().map(|o| o.stock).max().map_or(p.detail.sold_out, |n| n == 0);
        let reported = compare(&a, &b).into_iter().find(|change| change.field == "soldOut").map(|change| change.to);
        assert_eq!(reported, (is_sold_out(&a) != is_sold_out(&b)).then_some(Value::Bool(is_sold_out(&b))));
    }
}
