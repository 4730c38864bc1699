//! Safeguards broken on purpose, beneath the SDK, to show that the simulation's checks can fail.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// A task or a batch is written whoever holds it.
    LeaseCheck,
    /// An outbox entry is written after the product, not with it.
    OutboxTransaction,
    /// An outbox entry forgets the one before it.
    OrderingRule,
    /// Absences from listings do not add up, so only a detail's 404 takes a deleted product off sale.
    Unlisting,
    /// A detail that names another seller counts as a fresh read, which gives the former seller a claim.
    Ownership,
    /// Numbering passes over some events, as it would if it went by their times while the index lags.
    Numbering,
    /// A price is measured against the one before it.
    SettledPrice,
}

impl Sabotage {
    /// Spoils a write. Returns a second transaction if it has split one off.
    pub(crate) fn spoil(self, request: &mut Value) -> Option<Value> {
        if self == Self::OutboxTransaction {
            return split_off_outbox_entries(request);
        }
        for put in puts(request) {
            match self {
                Self::LeaseCheck if has_key(put, "sk", "TASK#") || has_key(put, "sk", "BATCH#") => {
                    put.as_object_mut()?.retain(|name, _| name == "Item" || name == "TableName");
                }
                Self::OrderingRule if has_key(put, "pk", "OUTBOX#") => {
                    edit_record(put, |entry| entry["previous"] = Value::Null);
                }
                Self::Numbering if put["Item"]["ipk"]["S"] == "UNNUMBERED" && fastrand::u8(..5) == 0 => {
                    put["Item"].as_object_mut()?.retain(|name, _| name != "ipk" && name != "isk");
                }
                Self::Unlisting => edit_catalogue_entry(put, forget_absence),
                Self::SettledPrice => edit_record(put, settle_at_once),
                Self::Ownership => {
                    edit_catalogue_entry(put, believe_failed_detail);
                    edit_record(put, keep_contradicted_detail);
                }
                _ => {}
            }
        }
        None
    }
}

fn split_off_outbox_entries(request: &mut Value) -> Option<Value> {
    let actions = request.get_mut("TransactItems")?.as_array_mut()?;
    let changes_a_product = actions.iter().any(|action| has_key(&action["Put"], "sk", "LINEAGE"));
    let entries: Vec<_> =
        actions.extract_if(.., |action| changes_a_product && has_key(&action["Put"], "pk", "OUTBOX#")).collect();
    (!entries.is_empty()).then(|| json!({"TransactItems": entries}))
}

fn forget_absence(entry: &mut Value) {
    if entry["presence"]["missed"].is_object() && entry["detailFault"].is_object() {
        entry["presence"] = Value::Null;
    }
}

fn settle_at_once(record: &mut Value) {
    let stored = record.pointer("/parts/listing/value/price").cloned();
    if let Some((stored, settled)) = stored.zip(record.pointer_mut("/parts/price/settled/0")) {
        *settled = stored;
    }
}

fn believe_failed_detail(entry: &mut Value) {
    if let Some(at) = entry["detailFault"].get("at").cloned() {
        for time in ["detailCheckedAt", "listingCheckedAt"] {
            entry[time] = at.clone();
        }
    }
}

fn keep_contradicted_detail(record: &mut Value) {
    let listing_hash = record.pointer("/parts/listing/hash").cloned().unwrap_or_default();
    if let Some(hash) = record.pointer_mut("/parts/detail/hash").filter(|hash| hash.is_null()) {
        *hash = listing_hash;
    }
}

fn has_key(put: &Value, key: &str, prefix: &str) -> bool {
    put["Item"][key]["S"].as_str().is_some_and(|key| key.starts_with(prefix))
}

fn edit_catalogue_entry(put: &mut Value, edit: fn(&mut Value)) {
    edit_record(put, |record| record.get_mut("entry").into_iter().for_each(edit));
}

fn edit_record(put: &mut Value, edit: impl FnOnce(&mut Value)) {
    if let Some(mut record) = put["Item"]["data"]["S"].as_str().and_then(|data| serde_json::from_str(data).ok()) {
        edit(&mut record);
        put["Item"]["data"]["S"] = record.to_string().into();
    }
}

fn puts(request: &mut Value) -> Vec<&mut Value> {
    if request.get("TransactItems").is_none() {
        return vec![request];
    }
    request["TransactItems"].as_array_mut().into_iter().flatten().filter_map(|action| action.get_mut("Put")).collect()
}
