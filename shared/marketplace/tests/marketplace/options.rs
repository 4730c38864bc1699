use crawler_domain::{OptionReading, Reading};
use crawler_marketplace::{Unreadable, parse_options};
use serde_json::{Value, json};

use crate::fixtures::*;

fn parse(body: &Value) -> Result<Vec<OptionReading>, Unreadable> {
    parse_options(item(ITEM), &encode(body))
}

fn expected() -> Vec<OptionReading> {
    vec![
        OptionReading {
            option_no: 5_000_000_001,
            color: Reading::Value(None),
            size_guide: Reading::Value(None),
            size: given("S"),
            stock: Reading::Value(2),
        },
        OptionReading {
            option_no: 5_000_000_002,
            color: given("Navy"),
            size_guide: Reading::Value(None),
            size: given("38"),
            stock: Reading::Value(0),
        },
    ]
}

#[test]
fn options_have_numbers_beyond_32_bits_and_stay_when_out_of_stock() {
    assert_eq!(parse(&options_body()), Ok(expected()));
}

#[test]
fn an_empty_array_is_a_product_without_options() {
    assert_eq!(parse(&json!([])), Ok(Vec::new()));
}

#[test]
fn anything_but_an_array_is_an_error_rather_than_no_options() {
    for body in [json!({}), Value::Null, json!({"options": []}), json!([1])] {
        assert_names(parse(&body), "the body");
    }
}

#[test]
fn order_and_exact_repeats_change_nothing() {
    let rows = options_body();
    assert_eq!(parse(&json!([rows[1], rows[0], rows[1]])), Ok(expected()));
}

#[test]
fn other_spellings_of_a_value_change_nothing() {
    for (pointer, value) in [
        ("/0/optionNo", json!("5000000001")),
        ("/0/stock", json!("2")),
        ("/0/color", Value::Null),
        ("/1/size", json!(38)),
    ] {
        assert_eq!(parse(&with(options_body(), pointer, value)), Ok(expected()), "{pointer}");
    }
    assert_eq!(parse(&renamed(options_body(), "/0/color")), Ok(expected()));
}

#[test]
fn a_stock_that_cannot_be_read_is_not_zero() {
    for stock in [Value::Null, json!(""), json!("-"), json!("many"), json!(5_000_000_000_u64)] {
        assert_unreadable(&parse(&with(options_body(), "/0/stock", stock)).unwrap()[0].stock);
    }
    assert_eq!(parse(&renamed(options_body(), "/0/stock")).unwrap()[0].stock, Reading::Missing);
}

#[test]
fn an_error_names_the_field() {
    assert_names(parse(&renamed(options_body(), "/1/optionNo")), "optionNo");
    assert_names(parse(&with(options_body(), "/1/optionNo", json!("x"))), "optionNo");
    assert_names(parse(&with(options_body(), "/1/itemNo", json!(ITEM + 1))), "itemNo");
}

#[test]
fn two_different_rows_for_one_option_are_an_error() {
    assert_names(parse(&with(options_body(), "/1/optionNo", json!(5_000_000_001_u64))), "optionNo");
}

#[test]
fn a_stock_below_zero_is_zero() {
    for stock in [json!(-1), json!("-3")] {
        assert_eq!(parse(&with(options_body(), "/0/stock", stock)).unwrap()[0].stock, Reading::Value(0));
    }
}

#[test]
fn twenty_thousand_options_without_a_key_are_read_and_one_more_is_refused() {
    let options = |count: u64| (1..=count).map(|number| json!({"optionNo": number, "stock": 1})).collect();
    assert_eq!(parse(&options(20_000)).unwrap().len(), 20_000);
    assert!(parse(&options(20_001)).unwrap_err().to_string().contains("the limit is 20000"));
}
