//! What counts as a change. Fields are compared, since a response moves in ways that its product does not.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Change, Listing, ProductOption, Snapshot};

/// Everything that a receiver would see differ.
pub fn compare(before: &Snapshot, after: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |field: String, from: Value, to: Value| {
        if from != to {
            changes.push(Change { field, from, to });
        }
    };
    for ((field, from), (_, to)) in fields(before).into_iter().zip(fields(after)) {
        note(field.to_owned(), from, to);
    }
    // Beside `listed` it would say nothing new.
    if let Some((from, to)) = before.unlisted.zip(after.unlisted) {
        note("unlistedReason".to_owned(), json!(from.to_string()), json!(to.to_string()));
    }
    // Otherwise the options say the same, and more exactly.
    if after.options.is_empty() {
        note("totalStock".to_owned(), json!(before.total_stock()), json!(after.total_stock()));
    }
    let mut options: BTreeMap<u64, [Value; 2]> = BTreeMap::new();
    for (side, snapshot) in [before, after].into_iter().enumerate() {
        for option in &snapshot.options {
            options.entry(option.option_no).or_default()[side] = option_value(option);
        }
    }
    for (number, [from, to]) in options {
        if from.is_null() || to.is_null() {
            note(format!("options.{number}"), from, to);
        } else {
            for key in from.as_object().into_iter().flat_map(|fields| fields.keys()) {
                note(format!("options.{number}.{key}"), from[key].clone(), to[key].clone());
            }
        }
    }
    changes
}

/// Every struct is taken apart in full, so a new field does not compile until it is compared or set aside here.
fn fields(product: &Snapshot) -> Vec<(&'static str, Value)> {
    // The two ids never change, options are compared one by one, and the flag shows through `Snapshot::sold_out`.
    let Snapshot { item_no: _, seller_id: _, options: _, kept_sold_out: _, unlisted, listing, detail } = product;
    let Listing { name, brand, url, price, original_price, discount_rate } = listing;
    let mut fields = vec![
        ("name", json!(name)),
        ("brand", json!(brand)),
        ("url", json!(url)),
        ("price", json!(price)),
        ("originalPrice", json!(original_price)),
        ("discountRate", json!(discount_rate)),
        ("soldOut", json!(product.sold_out())),
        ("listed", json!(unlisted.is_none())),
    ];
    fields.extend(detail.compared_fields());
    fields
}

fn option_value(ProductOption { option_no, color, size, size_guide, stock }: &ProductOption) -> Value {
    json!({"optionNo": option_no, "color": color, "size": size, "sizeGuide": size_guide, "stock": stock})
}
