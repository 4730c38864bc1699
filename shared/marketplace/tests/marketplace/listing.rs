use crawler_domain::{DataHash, ListingKind, ListingReading, PageSummary, Reading, Won};
use crawler_marketplace::{ListingPage, Unreadable, parse_listing};
use serde_json::{Value, json};

use crate::fixtures::*;

fn minishop(body: &Value) -> Result<ListingPage, Unreadable> {
    parse_listing(ListingKind::Minishop, &encode(body))
}

fn search(body: &Value) -> Result<ListingPage, Unreadable> {
    parse_listing(ListingKind::Search, &encode(body))
}

fn first_of(body: &Value) -> ListingReading {
    minishop(body).unwrap().entries.remove(0).reading
}

fn first_with(key: &str, value: Value) -> ListingReading {
    first_of(&with(minishop_body(), &format!("/items/0/{key}"), value))
}

fn won(amount: u64) -> Won {
    Won::new(amount).unwrap()
}

#[test]
fn a_mini_shop_page_gives_its_total_and_each_entrys_fields_as_given() {
    let page = minishop(&minishop_body()).unwrap();
    assert_eq!(
        page.summary,
        PageSummary { items: vec![item(1), item(2)], entries_without_id: 0, total: Some(1200), next: None }
    );
    let expected = ListingReading {
        name: Reading::Value("울 코트".to_owned()),
        brand: given("MAX MARA"),
        url: given("https://shop.example/product_detail/1"),
        price: Reading::Value(won(39_000)),
        original_price: Reading::Value(Some(won(1_250_000))),
        discount_rate: Reading::Value(Some(12)),
    };
    assert_eq!((page.entries[0].item, &page.entries[0].reading), (item(1), &expected));
}

#[test]
fn a_price_is_the_same_as_a_number_or_as_text() {
    for price in [json!("39,000"), json!(39_000), json!("39000"), json!(" 39,000 "), json!(39_000.0)] {
        assert_eq!(first_with("price", price).price, Reading::Value(won(39_000)));
    }
}

#[test]
fn a_price_of_zero_or_of_doubtful_form_is_unreadable() {
    let texts = ["0", "", "문의", "39.000", "3,90,00", "39,00", "-39,000", "39,000달러", "99999999999999999999"];
    let others = [json!(0), json!(-1), json!(39_000.5), Value::Null, json!(true), json!({"amount": 39_000})];
    for price in texts.map(Value::from).into_iter().chain(others) {
        let reading = first_with("price", price);
        assert_unreadable(&reading.price);
        assert_eq!(reading.brand, given("MAX MARA"), "one bad value spoils only itself");
    }
}

#[test]
fn a_discount_rate_is_0_to_100() {
    assert_eq!(first_with("discountRate", json!("0")).discount_rate, Reading::Value(Some(0)));
    assert_eq!(first_with("discountRate", json!(100)).discount_rate, Reading::Value(Some(100)));
    assert_unreadable(&first_with("discountRate", json!(101)).discount_rate);
    assert_unreadable(&first_with("discountRate", json!(300)).discount_rate);
}

#[test]
fn null_empty_and_absent_are_the_same() {
    assert_eq!(first_with("brandName", Value::Null).brand, Reading::Value(None));
    assert_eq!(first_with("brandName", json!("")).brand, Reading::Value(None));
    assert_eq!(first_of(&renamed(minishop_body(), "/items/0/brandName")).brand, Reading::Value(None));
}

#[test]
fn a_renamed_field_is_missing_rather_than_empty() {
    let rename = |key: &str| {
        first_of(&renamed(renamed(minishop_body(), &format!("/items/0/{key}")), &format!("/items/1/{key}")))
    };
    assert_eq!(rename("brandName").brand, Reading::Missing);
    assert_eq!(rename("price").price, Reading::Missing);
    assert_eq!(rename("name").name, Reading::Missing);
}

#[test]
fn an_entrys_hash_is_of_its_own_raw_json() {
    let entry = r#"{ "price": "39,000",  "itemNo": 1 }"#;
    let body = format!(r#"{{"count": 2, "items": [{entry}, {{"itemNo": 2}}]}}"#);
    let page = parse_listing(ListingKind::Minishop, body.as_bytes()).unwrap();
    assert_eq!(page.entries[0].hash, DataHash::of(entry.as_bytes()));
}

#[test]
fn a_layout_hint_moves_the_hash_but_no_field() {
    let odd = minishop(&minishop_body()).unwrap();
    let even = minishop(&with(minishop_body(), "/items/0/webSpacingInfo", json!("even"))).unwrap();
    assert_ne!(odd.entries[0].hash, even.entries[0].hash);
    assert_eq!(odd.entries[0].reading, even.entries[0].reading);
}

#[test]
fn a_repeated_item_is_ignored() {
    let page = minishop(&with(minishop_body(), "/items/1/itemNo", json!("1"))).unwrap();
    assert_eq!((page.entries.len(), page.summary.items.len(), page.summary.entries_without_id), (1, 1, 0));
}

#[test]
fn an_entry_without_a_number_is_counted_but_a_page_of_them_is_an_error() {
    let one = renamed(minishop_body(), "/items/0/itemNo");
    let summary = minishop(&one).unwrap().summary;
    assert_eq!((summary.items, summary.entries_without_id), (vec![item(2)], 1));
    assert_names(minishop(&renamed(one, "/items/1/itemNo")), "itemNo");
}

#[test]
fn a_page_without_its_list_is_an_error_rather_than_an_empty_shop() {
    assert_names(minishop(&json!({})), "items");
    assert_names(minishop(&renamed(minishop_body(), "/items")), "items");
    assert_names(minishop(&with(minishop_body(), "/items", Value::Null)), "items");
    assert_names(search(&json!({})), "moduleList");
    assert_names(search(&renamed(search_body(), "/moduleList")), "moduleList");
}

#[test]
fn an_empty_shop_and_a_page_without_a_count_can_be_read() {
    let empty = minishop(&json!({"count": 0, "items": []})).unwrap();
    assert_eq!((empty.entries.len(), empty.summary.total), (0, Some(0)));
    assert_eq!(minishop(&renamed(minishop_body(), "/count")).unwrap().summary.total, None);
}

#[test]
fn a_byte_order_mark_is_skipped() {
    let body = format!("\u{feff}{}", minishop_body());
    assert_eq!(parse_listing(ListingKind::Minishop, body.as_bytes()).unwrap(), minishop(&minishop_body()).unwrap());
}

#[test]
fn a_search_page_gives_only_its_items_and_its_cursor_untouched() {
    let page = search(&search_body()).unwrap();
    assert_eq!(page.entries, minishop(&minishop_body()).unwrap().entries);
    assert_eq!(page.summary.next.as_deref(), Some("/v1/search/items?keyword=shop&pageNo=2&previousIdx=0%2C0"));
    assert_eq!(page.summary.total, None);
}

#[test]
fn a_search_ends_when_its_cursor_is_absent_or_blank() {
    for blank in [Value::Null, json!(""), json!("  ")] {
        assert_eq!(search(&with(search_body(), "/nextApiUrl", blank)).unwrap().summary.next, None);
    }
    assert_eq!(search(&renamed(search_body(), "/nextApiUrl")).unwrap().summary.next, None);
}

#[test]
fn an_empty_search_page_may_have_a_next_one() {
    let page = search(&with(search_body(), "/moduleList", json!([]))).unwrap();
    assert!(page.entries.is_empty() && page.summary.next.is_some());
}

#[test]
fn an_unreadable_cursor_is_an_error_rather_than_the_end() {
    for cursor in [json!({"page": 2}), Value::from("/".repeat(10_000))] {
        assert_names(search(&with(search_body(), "/nextApiUrl", cursor)), "nextApiUrl");
    }
}

#[test]
fn both_listings_give_a_product_the_same_address() {
    for (found, expected) in [
        ("https://shop.example/1?from_keyword=shop&isNewTab=Y", "https://shop.example/1"),
        ("https://shop.example/1?from_keyword=shop&color=red", "https://shop.example/1?color=red"),
    ] {
        assert_eq!(first_with("landingUrl", json!(found)).url, given(expected));
    }
}

#[test]
fn a_price_may_have_its_unit() {
    for text in ["88,000원", "88,000 원", "₩88,000", "88000"] {
        assert_eq!(first_with("price", json!(text)).price, Reading::Value(won(88_000)), "{text}");
    }
}

#[test]
fn a_list_price_of_zero_is_none() {
    for zero in [json!(0), json!("0"), json!("0원")] {
        assert_eq!(first_with("originalPrice", zero).original_price, Reading::Value(None));
    }
}

#[test]
fn half_a_character_costs_only_that_character() {
    let body = minishop_body().to_string();
    let (before, after) = body.split_once("코트").unwrap();
    for half in [&b"\xED\x95"[..], br"\ud83d"] {
        let page = parse_listing(ListingKind::Minishop, &[before.as_bytes(), half, after.as_bytes()].concat()).unwrap();
        assert_eq!(page.entries[0].reading.name, Reading::Value("울 \u{FFFD}".to_owned()));
        assert_eq!(page.entries.len(), 2);
    }
}
