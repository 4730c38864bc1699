use crawler_domain::*;
use serde_json::{Value, json};

use crate::fixtures::*;

fn summary(number: u64, version: u64, second: i64) -> EventSummary {
    let created = read_whole(&mut an_unread_product("shop", None), 0).unwrap();
    EventSummary { item_no: item(number), version, occurred_at: at(second), ..EventSummary::of(&created) }
}

fn update(field: &str, from: Value, to: Value) -> EventSummary {
    let created = read_whole(&mut an_unread_product("shop", None), 0).unwrap();
    let changes = vec![Change { field: field.to_owned(), from, to }];
    EventSummary::of(&ProductEvent { kind: ProductEventType::Updated, changes, ..created })
}

#[test]
fn events_are_numbered_by_time_but_never_ahead_of_their_previous_version() {
    let mut head = LogHead { last_number: 10 };
    let waiting = vec![summary(1, 2, 1), summary(2, 1, 3), summary(1, 1, 5), summary(3, 1, 9)];
    let page = head.append(waiting, 3, at(20));
    let numbered: Vec<_> =
        page.into_numbered().map(|(number, event)| (number, event.item_no.get(), event.version)).collect();
    assert_eq!((numbered, head.last_number), (vec![(11, 2, 1), (12, 1, 1), (13, 1, 2)], 13));
}

#[test]
fn each_change_has_its_topics() {
    use Topic::*;
    let cases = [
        ("price", json!(100), json!(99), vec![Price, PriceDrop]),
        ("price", json!(100), json!(101), vec![Price]),
        ("sellingPrice", json!(100), json!(1), vec![Price]),
        ("options.1.stock", json!(1), json!(0), vec![Stock]),
        ("options.1", json!({}), Value::Null, vec![Stock]),
        ("options.1.size", json!("S"), json!("M"), vec![Content]),
        ("shipping.fee", json!(0), json!(1), vec![Content]),
        ("soldOut", json!(false), json!(true), vec![Stock, SoldOut]),
        ("soldOut", json!(true), json!(false), vec![Stock, Restocked]),
        ("listed", json!(true), json!(false), vec![Removed, Stock, SoldOut]),
        ("listed", json!(false), json!(true), vec![Created, Stock, Restocked]),
    ];
    for (field, from, to, topics) in cases {
        assert_eq!(Vec::from_iter(update(field, from, to).topics), topics, "{field}");
    }
}

#[test]
fn a_drop_of_exactly_the_minimum_passes_and_the_minimum_binds_only_drops() {
    let filter = |topics: &[Topic]| Filter::new(None, Some(topics.iter().copied().collect()), Some(20)).unwrap();
    let fall_to = |price: u64| update("price", json!(100_000), json!(price));
    assert!(filter(&[Topic::PriceDrop]).accepts(&fall_to(80_000)));
    assert!(!filter(&[Topic::PriceDrop]).accepts(&fall_to(80_001)));
    assert!(filter(&[Topic::PriceDrop, Topic::Price]).accepts(&fall_to(80_001)));
}

#[test]
fn a_filter_that_could_only_be_a_slip_is_refused() {
    assert_eq!(Filter::new(Some([].into()), None, None).unwrap_err().field, "sellers");
    assert_eq!(Filter::new(None, Some([].into()), None).unwrap_err().field, "on");
    assert_eq!(Filter::new(None, None, Some(20)).unwrap_err().field, "minDropPercent");
    assert_eq!(Filter::new(None, Some([Topic::PriceDrop].into()), Some(100)).unwrap_err().field, "minDropPercent");
}
