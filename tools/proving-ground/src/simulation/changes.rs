//! An update's `changes` must be exactly what differs from the version before it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use crawler_contract::{EventData, Product};
use serde_json::{Value, json};

type Differences = BTreeMap<String, (Value, Value)>;

pub(super) fn check(before: &Product, update: &EventData) -> Result<()> {
    let mut expected = Differences::new();
    find_differences("", &comparable(before), &comparable(&update.product), &mut expected);
    // The options say the same, and more exactly.
    if !update.product.options.is_empty() {
        expected.remove("totalStock");
    }
    if expected.contains_key("listed") {
        expected.remove("unlistedReason");
    }
    if expected.contains_key("offer") {
        expected.insert("offer".to_owned(), (json!(before.offer), json!(update.product.offer)));
    }
    ensure!(!expected.is_empty(), "it changes nothing");
    let stated = update.changes.iter().map(|change| (change.field.clone(), (change.from.clone(), change.to.clone())));
    let is_exact = stated.len() == expected.len() && stated.collect::<Differences>() == expected;
    ensure!(is_exact, "its changes are {:?}, not {expected:?}", update.changes);
    Ok(())
}

/// The product, with its options under their numbers.
fn comparable(product: &Product) -> Value {
    let mut value = json!(product);
    value["options"] = product.options.iter().map(|option| (option.option_no.to_string(), json!(option))).collect();
    if let Some(offer) = &product.offer {
        value["offer"]["options"] = Value::Null;
        for option in &offer.options {
            value["offer"][format!("options.{}.stock", option.option_no)] = option.stock.into();
        }
    }
    value
}

fn find_differences(path: &str, before: &Value, after: &Value, found: &mut Differences) {
    if let (Value::Object(old), Value::Object(new)) = (before, after) {
        for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            find_differences(&path, &before[key], &after[key], found);
        }
    } else if before != after {
        found.insert(path.to_owned(), (before.clone(), after.clone()));
    }
}
