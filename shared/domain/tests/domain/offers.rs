//! What the rules make of a product.

use crawler_domain::{
    InvalidValue, ItemNo, Offer, OfferPreview, OfferRules, Overrides, Sale, SellerStatus, SellingTerms, Snapshot,
    UnlistedReason, ValidRules, Withheld,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;

fn checked(rules: Value) -> Result<ValidRules, InvalidValue> {
    serde_json::from_value::<OfferRules>(rules).unwrap().try_into()
}

pub(crate) fn terms_of(rules: Value) -> SellingTerms {
    let mut terms = SellingTerms::default();
    terms.set_rules(checked(rules).unwrap(), [].into());
    terms
}

/// It has stocks 1 and 0, and no shipping fee.
fn costing(cost: u64) -> Snapshot {
    let mut product = a_product().snapshot().unwrap().priced_at(won(cost));
    (product.detail.selling_price, product.detail.shipping.fee) = (None, None);
    product
}

fn offer(rules: Value, product: &Snapshot) -> Offer {
    Sale::default().offer_under(&terms_of(rules), product).unwrap()
}

#[test]
fn cost_is_the_greater_price_and_the_shipping_fee() {
    let (rules, product) = (json!({"margins": [{"percent": 0}]}), a_product().snapshot().unwrap());
    assert_eq!(offer(rules.clone(), &product).cost, 45_000 + 3_000);
    assert_eq!(offer(rules, &product.priced_at(won(50_000))).cost, 50_000 + 3_000);
}

#[test]
fn a_price_covers_the_greater_margin_and_the_fee_and_then_gets_its_ending() {
    let rules =
        json!({"feePercent": 3.5, "roundTo": 1000, "endIn": 900, "margins": [{"percent": 10, "minProfit": 70_000}]});
    for (cost, price, profit) in [(1_000_000, 1_139_900, 100_003), (621_000, 716_900, 70_808), (1, 72_900, 70_347)] {
        let offer = offer(rules.clone(), &costing(cost));
        assert_eq!((offer.price, offer.profit), (Some(price), Some(profit)), "{cost}");
    }
    // 1.1 × 100,000 is a little over 110,000 in floating point.
    assert_eq!(offer(json!({"roundTo": 1000, "margins": [{"percent": 10}]}), &costing(100_000)).price, Some(110_000));
    assert_eq!(
        offer(json!({"margins": [{"percent": 1000}]}), &costing(ItemNo::MAX)).withheld,
        Some(Withheld::NoMargin)
    );
}

#[test]
fn the_first_margin_whose_every_field_matches_applies() {
    let matches = |when: Value| {
        let rules = json!({"margins": [{"when": when, "percent": 50}, {"percent": 0}]});
        offer(rules, &costing(1_000)).price == Some(1_500)
    };
    let fitting = json!({
        "sellers": ["other", "SHOP"], "brandCodes": [153], "categoryKeys": ["w"], "conditions": ["새상품"],
        "shippingTypes": ["domestic"], "minCost": 1_000, "maxCost": 1_000,
    });
    assert!(matches(fitting.clone()));
    let misfits = [
        ("sellers", json!(["other"])),
        ("brandCodes", json!([15])),
        ("categoryKeys", json!(["W1", "여"])),
        ("conditions", json!(["중고"])),
        ("shippingTypes", json!(["OVERSEAS"])),
    ];
    for (field, value) in misfits {
        let mut when = fitting.clone();
        when[field] = value;
        assert!(!matches(when), "{field}");
    }
    assert!(!matches(json!({"minCost": 1_001})) && !matches(json!({"maxCost": 999})));
}

#[test]
fn stock_is_the_sellers_less_the_buffer_and_at_most_the_cap() {
    let mut product = costing(1_000);
    (product.options[0].stock, product.options[1].stock) = (9, 2);
    let rules = json!({"stockBuffer": 1, "maxStock": 5, "margins": [{"percent": 0}]});
    let sized = offer(rules.clone(), &product);
    assert_eq!((sized.options[0].stock, sized.options[1].stock, sized.total_stock), (5, 1, 6));

    product.kept_sold_out = true;
    assert_eq!(offer(rules.clone(), &product).total_stock, 0);
    (product.kept_sold_out, product.options, product.detail.stock) = (false, Vec::new(), Some(3));
    assert_eq!(offer(rules, &product).total_stock, 2);
}

#[test]
fn each_reason_withholds_and_the_first_is_given() {
    let mut product = costing(1_000);
    let mut rules = json!({"feePercent": 10, "margins": [{"percent": 0}]});
    let mut overrides = Overrides::default();
    let withheld = |rules: &Value, product: &Snapshot, overrides: &Overrides, status| {
        let (mut terms, mut sale) = (terms_of(rules.clone()), Sale::default());
        terms.note_seller(&shop(), Some(status));
        sale.set_overrides(overrides.clone());
        sale.offer_under(&terms, product).unwrap().withheld
    };
    overrides.pin_price(Some(won(1_112)));
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), None);
    product.options[0].stock = 0;
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), Some(Withheld::SoldOut));
    overrides.pin_price(Some(won(1_111)));
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), Some(Withheld::BelowCost));
    rules["margins"][0]["when"] = json!({"minCost": 2_000});
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), Some(Withheld::NoMargin));
    rules["exclude"] = json!([{"sellers": ["shop"]}]);
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), Some(Withheld::Excluded));
    overrides.set_hidden(true);
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Active), Some(Withheld::Hidden));
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Inactive), Some(Withheld::SellerInactive));
    product.unlisted = Some(UnlistedReason::Missing);
    assert_eq!(withheld(&rules, &product, &overrides, SellerStatus::Inactive), Some(Withheld::Unlisted));
}

#[test]
fn words_leave_a_name_without_a_trace_and_no_name_is_left_empty() {
    let rules = json!({"removeFromNames": ["샘플", "샘플샵", "ace", "C++"], "margins": [{"percent": 0}]});
    for (name, expected) in [
        ("샘플샵 울 코트", "울 코트"),
        ("[샘플샵]울 코트 (샘플)", "울 코트"),
        ("ACE - Versace  coat", "Versace coat"),
        ("\u{1109}\u{1162}\u{11b7}플샵 코트", "코트"),
        ("c++ 코트 ()", "코트"),
        ("- 코트  () ", "- 코트  () "),
        ("샘플샵", "샘플샵"),
    ] {
        let mut product = costing(1_000);
        product.listing.name = name.to_owned();
        assert_eq!(offer(rules.clone(), &product).name, expected);
    }
}

#[test]
fn bad_rules_are_refused_with_the_field_named() {
    let margin = json!({"percent": 10});
    for (field, mut rules) in [
        ("feePercent", json!({"feePercent": 100})),
        ("feePercent", json!({"feePercent": 3.555})),
        ("roundTo", json!({"roundTo": 0})),
        ("endIn", json!({"endIn": 900})),
        ("endIn", json!({"roundTo": 100, "endIn": 100})),
        ("maxStock", json!({"maxStock": 0})),
        ("removeFromNames[1]", json!({"removeFromNames": ["a", " "]})),
        ("margins", json!({"margins": []})),
        ("margins", json!({"margins": vec![&margin; 101]})),
        ("margins[1].percent", json!({"margins": [margin, {"percent": -1}]})),
        ("margins[0].percent", json!({"margins": [{}]})),
        ("margins[0].when.sellers", json!({"margins": [{"percent": 1, "when": {"sellers": []}}]})),
        ("exclude[0]", json!({"exclude": [{}]})),
        ("exclude[0].categoryKeys", json!({"exclude": [{"categoryKeys": [""]}]})),
        ("exclude[0].minCost", json!({"exclude": [{"minCost": 2, "maxCost": 1}]})),
    ] {
        rules.as_object_mut().unwrap().entry("margins").or_insert(json!([margin]));
        assert_eq!(checked(rules).unwrap_err().field, field);
    }
}

#[test]
fn a_preview_counts_each_product_once_and_its_parts_add_up() {
    let at_margin = |percent: u32, cost| offer(json!({"margins": [{"percent": percent}]}), &costing(cost));
    let hidden = Offer { withheld: Some(Withheld::Hidden), ..at_margin(10, 1_000) };
    let (mut first, mut second) = (OfferPreview::default(), OfferPreview::default());
    first.count(item(1), Some(&at_margin(10, 1_000)), at_margin(20, 1_000));
    first.count(item(2), None, at_margin(20, 1_000));
    first.count(item(3), None, hidden.clone());
    second.count(item(4), Some(&at_margin(30, 9_000)), at_margin(20, 9_000));
    second.count(item(5), Some(&hidden), hidden.clone());
    first.append(second);

    let OfferPreview { products, on_sale, rise, fall, appear, withheld, unchanged, largest_moves, .. } = first;
    assert_eq!([products, on_sale, rise, fall, appear, withheld, unchanged], [5, 3, 1, 1, 1, 1, 1]);
    assert_eq!(largest_moves.iter().map(|one| (one.item_no, one.to)).collect::<Vec<_>>(), [(4, 10_800), (1, 1_200)]);
}

prop_compose! {
    /// Rules with one margin, and their fee in hundredths of a percent.
    fn any_rules()(fee in 0..=9_900u32, percent in 0..=100_000u32, min_profit in 0..1_000_000u64, round_to in 1..=100_000u64, ending in any::<u64>()) -> (Value, u32) {
        let margin = json!({"percent": f64::from(percent) / 100.0, "minProfit": min_profit});
        (json!({"feePercent": f64::from(fee) / 100.0, "roundTo": round_to, "endIn": ending % round_to, "margins": [margin]}), fee)
    }
}

proptest! {
    #[test]
    fn no_offer_on_sale_is_below_cost_and_fee((rules, fee) in any_rules(), cost in 1..10_000_000_000u64, pinned in proptest::option::of(1..20_000_000_000u64)) {
        let (mut sale, mut overrides) = (Sale::default(), Overrides::default());
        overrides.pin_price(pinned.map(won));
        sale.set_overrides(overrides);
        let offer = sale.offer_under(&terms_of(rules.clone()), &costing(cost)).unwrap();
        let price = offer.price.unwrap();
        let covers = u128::from(price) * u128::from(10_000 - fee) >= u128::from(cost) * 10_000;
        prop_assert_eq!(offer.is_on_sale(), covers);
        if pinned.is_none() {
            prop_assert!(offer.profit >= rules["margins"][0]["minProfit"].as_i64());
            prop_assert_eq!(Some(price % rules["roundTo"].as_u64().unwrap()), rules["endIn"].as_u64());
        }
    }

    #[test]
    fn under_one_margin_a_higher_cost_never_gives_a_lower_price((rules, _) in any_rules(), cost in 1..10_000_000_000u64, rise in prop_oneof![0..10u64, 0..1_000_000u64]) {
        prop_assert!(offer(rules.clone(), &costing(cost)).price <= offer(rules, &costing(cost + rise)).price);
    }
}
