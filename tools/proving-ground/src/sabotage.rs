//! Safeguards broken on purpose, beneath the store, to show that the simulation's checks can fail.

use crawler_store::{Action, BodyKind, Condition, Item};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// A task or a batch is written whoever holds it.
    LeaseCheck,
    /// What takes an event into the log, and so into the outboxes, is written after the product and not with it.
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
    /// A product forgets the units that baskets have reserved.
    Reservations,
}

impl Sabotage {
    /// Spoils a write. Returns it, and a second transaction if it has split one off.
    pub(crate) fn spoil(self, mut actions: Vec<Action>) -> (Vec<Action>, Vec<Action>) {
        if self == Self::OutboxTransaction
            && actions.iter().any(|action| matches!(action, Action::Put(item, _) if item.key.sort == "LINEAGE"))
        {
            let entries = actions.extract_if(.., |action| action.key().sort == "PLACE").collect();
            return (actions, entries);
        }
        for action in &mut actions {
            let Action::Put(put, condition) = action else { continue };
            let is_unnumbered = put.index_key.as_ref().is_some_and(|key| key.partition == "UNNUMBERED");
            match self {
                Self::LeaseCheck if put.key.sort.starts_with("TASK#") || put.key.sort.starts_with("BATCH#") => {
                    *condition = Condition::None;
                }
                Self::OrderingRule if put.key.partition.starts_with("OUTBOX#") => {
                    edit_record(put, |entry| entry["previous"] = Value::Null);
                }
                Self::Numbering if is_unnumbered && fastrand::u8(..5) == 0 => put.index_key = None,
                Self::Unlisting => edit_catalogue_entry(put, forget_absence),
                Self::SettledPrice => edit_record(put, settle_at_once),
                Self::Reservations => edit_record(put, forget_reserved_units),
                Self::Ownership => {
                    edit_catalogue_entry(put, believe_failed_detail);
                    edit_record(put, keep_contradicted_detail);
                }
                _ => {}
            }
        }
        (actions, Vec::new())
    }
}

fn forget_absence(entry: &mut Value) {
    if entry["presence"]["missed"].is_object() && entry["detail"]["fault"].is_object() {
        entry["presence"] = json!({"shown": entry["presence"]["missed"]});
    }
}

fn settle_at_once(record: &mut Value) {
    let stored = record.pointer("/parts/listing/value/price").cloned();
    if let Some((stored, settled)) = stored.zip(record.pointer_mut("/parts/price/believed/price")) {
        *settled = stored;
    }
}

fn forget_reserved_units(record: &mut Value) {
    if let Some(units) = record.pointer_mut("/sale/reserved") {
        *units = json!([]);
    }
}

fn believe_failed_detail(entry: &mut Value) {
    if let Some(at) = entry["detail"]["fault"].get("at").cloned() {
        (entry["detail"]["checkedAt"], entry["listingCheckedAt"]) = (at.clone(), at);
    }
}

fn keep_contradicted_detail(record: &mut Value) {
    let listing_hash = record.pointer("/parts/listing/hash").cloned().unwrap_or_default();
    if let Some(hash) = record.pointer_mut("/parts/detail/hash").filter(|hash| hash.is_null()) {
        *hash = listing_hash;
    }
}

fn edit_catalogue_entry(put: &mut Item, edit: fn(&mut Value)) {
    edit_record(put, |record| record.get_mut("entry").into_iter().for_each(edit));
}

fn edit_record(put: &mut Item, edit: impl FnOnce(&mut Value)) {
    if let Some(mut record) = put.text(BodyKind::Data).and_then(|data| serde_json::from_str(data).ok()) {
        edit(&mut record);
        put.body = Some((BodyKind::Data, record.to_string()));
    }
}
