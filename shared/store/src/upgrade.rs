//! The one place where a record of an older format is brought up to date, as it is read.
//!
//! A field whose default is right for old records needs no step here.

use crawler_domain::{ProductTask, ReadPurpose, WorkId, folded};
use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

/// Takes the format that the record was written in, and edits it into the current one.
pub(crate) type Upgrade = fn(u32, &mut Fields);

pub(crate) fn unchanged(_: u32, _: &mut Fields) {}

pub(crate) fn run(format: u32, run: &mut Fields) {
    if format < 2 {
        mark_if_cancelled(run);
        add_default_price_guard(run);
        let kind = run.get("listingKind").cloned().unwrap_or_default();
        if let Some(Value::Object(report)) = run.get_mut("listing") {
            report.insert("kind".to_owned(), kind);
        }
    }
    if format < 3 {
        make_default_guard_safe(run);
    }
}

pub(crate) fn seller(format: u32, seller: &mut Fields) {
    if format < 2 {
        add_default_price_guard(seller);
    }
    if format < 3 {
        make_default_guard_safe(seller);
    }
}

/// Formats 1 and 2 kept a job's terms as a bare value or an array.
pub(crate) fn job(format: u32, job: &mut Fields) {
    let Some(Value::Object(kind)) = job.get_mut("kind").filter(|_| format < 3) else { return };
    for (name, terms) in kind {
        let names: &[&str] = match name.as_str() {
            "resync" => &["sellerId", "minVersion"],
            "confirmRemovals" | "confirmPrices" | "retire" => &["sellerId", "heldBy", "items"],
            _ => continue,
        };
        let values = terms.as_array().cloned().unwrap_or_else(|| vec![terms.take()]);
        *terms = names.iter().copied().zip(values).collect();
    }
}

/// Formats 1 and 2 had one record for a task that was alone, and format 2 another for a batch.
pub(crate) fn work(format: u32, work: &mut Fields) {
    let Some(id) = work.get("id").and_then(Value::as_str).and_then(|id| id.parse().ok()).filter(|_| format < 3) else {
        return;
    };
    let is = |name: &str, value: Value| work.get(name) == Some(&value);
    let added = match id {
        WorkId::Batch(batch) if is("status", "FAILED".into()) => {
            json!({"place": batch.position, "cancelled": true, "error": "its run ended first"})
        }
        WorkId::Batch(batch) => json!({"place": batch.position}),
        WorkId::Task(task) => task.item().map_or_else(
            || json!({"tasks": []}),
            |item| {
                let purpose =
                    if is("suspect", true.into()) { ReadPurpose::ConfirmAbsence } else { ReadPurpose::Update };
                let task =
                    ProductTask { item, kind: task.kind(), purpose, is_completed: is("status", "COMPLETED".into()) };
                json!({"tasks": [task], "requestUrl": null})
            },
        ),
    };
    work.extend(added.as_object().cloned().unwrap_or_default());
}

/// Format 2 followed its walk with a second one. If that is still to come, the whole walk is made again.
pub(crate) fn backfill(format: u32, backfill: &mut Fields) {
    let Some(stage) = backfill.remove("stage").filter(|_| format < 3) else { return };
    if stage == "stragglers" {
        backfill.remove("cursor");
    }
    backfill.insert("isDone".to_owned(), (stage == "done").into());
}

/// Format 2 kept one previous secret at most.
pub(crate) fn destinations(format: u32, all: &mut Fields) {
    let destinations = all.get_mut("destinations").and_then(Value::as_array_mut).filter(|_| format < 3);
    for previous in destinations.into_iter().flatten().filter_map(|one| one.pointer_mut("/target/webhook/previous")) {
        *previous = Some(previous.take()).filter(|secret| !secret.is_null()).into_iter().collect();
    }
}

pub(crate) fn check(format: u32, check: &mut Fields) {
    if let Some(refusal) = check.get_mut("result").and_then(|result| result.get_mut("not")).filter(|_| format < 3) {
        *refusal = json!([refusal["reason"], refusal["message"]]);
    }
}

/// Format 1 kept no reason, and cannot tell a resync from a return.
pub(crate) fn event(format: u32, event: &mut Fields) {
    if format < 2 {
        let reason = match event.get("kind").and_then(Value::as_str) {
            Some("PRODUCT_CREATED") if event.get("previous").is_none_or(Value::is_null) => "new",
            Some("PRODUCT_CREATED") => "returned",
            Some("PRODUCT_REMOVED") => "gone",
            _ => "changed",
        };
        event.insert("reason".to_owned(), reason.into());
    }
    if format < 3
        && let Some(Value::Object(product)) = event.get_mut("product")
        && product.get("listed") == Some(&Value::Bool(false))
    {
        product.insert("unlisted".to_owned(), "missing".into());
    }
}

/// Formats 1 and 2 kept a product's presence and the state of its parts in separate fields, and could hold only a fall.
pub(crate) fn entry(format: u32, item: &mut Fields) {
    let Some(Value::Object(entry)) = item.get_mut("entry").filter(|_| format < 3) else { return };
    let field = |name: &str| entry.get(name).cloned().unwrap_or_default();
    let time = |name: &str| entry.get(name).and_then(Value::as_i64).unwrap_or(0);
    let is_listed = field("listed") == true;
    let presence = match field("standing").as_str() {
        Some("REMOVED") => {
            json!({"removed": {"since": field("unfollowedAt"), "unlisted": (!is_listed).then_some("missing")}})
        }
        Some("FOREIGN") => json!({"foreign": {"since": field("unfollowedAt")}}),
        Some("HELD") => {
            let unlisting = (!is_listed).then(|| json!({"reason": "missing", "since": time("heldAt")}));
            json!({"removalHeld": {"since": time("heldAt"), "unlisting": unlisting}})
        }
        // Format 1 did not rest an unlisted product, and kept no time for it.
        _ if !is_listed => json!({"missing": {"since": time("unlistedAt").max(time("listingCheckedAt"))}}),
        _ if field("absences") != 0 => json!({"missed": {}}),
        _ => json!({"shown": {}}),
    };
    let hold = json!({"kind": "fall", "since": time("heldAt"), "readAt": time("heldAt")});
    let hold = if field("priceHold").is_null() { Value::Null } else { hold };
    let parts = ["detail", "options"].map(|part| {
        let own = |name: &str| field(&format!("{part}{name}"));
        (part.to_owned(), json!({"checkedAt": own("CheckedAt"), "isWanted": own("Wanted"), "fault": own("Fault")}))
    });
    entry.extend([("presence".to_owned(), presence), ("priceHold".to_owned(), hold)].into_iter().chain(parts));
}

/// The stored price becomes the settled one. A hold counts as older than any admin's look at it.
pub(crate) fn parts(format: u32, item: &mut Fields) {
    let Some(Value::Object(parts)) = item.get_mut("parts").filter(|_| format < 3) else { return };
    let stored = parts.get("listing").and_then(|listing| listing.pointer("/value/price"));
    let settled = stored.map(|price| json!({"price": price, "storedSince": 0}));
    let mut held = parts.remove("heldPrices");
    if let Some(Value::Object(held)) = &mut held {
        held.extend(["since", "readAt"].map(|name| (name.to_owned(), 0.into())));
    }
    let price = match (settled, held.filter(Value::is_object)) {
        (Some(settled), Some(held)) => json!({"held": [settled, held]}),
        (Some(settled), None) => json!({"believed": settled}),
        (None, Some(held)) => json!({"firstHeld": held}),
        (None, None) => json!("unknown"),
    };
    parts.insert("price".to_owned(), price);
}

/// Format 2 kept spaces and accents.
pub(crate) fn search_row(format: u32, row: &mut Fields) {
    let refold = |text: &mut Value| *text = folded(text.as_str().unwrap_or_default()).into();
    if format < 3 {
        row.get_mut("name").into_iter().for_each(refold);
        row.get_mut("brands").and_then(Value::as_array_mut).into_iter().flatten().for_each(refold);
    }
}

pub(crate) fn restoration(format: u32, restoration: &mut Fields) {
    if format < 3 {
        let seconds = restoration.get("at").and_then(Value::as_u64).unwrap_or(0) / 1_000_000;
        restoration.insert("versionFloor".to_owned(), seconds.into());
    }
}

/// Format 3 knows problems that earlier reviews did not look for, so every seller is reviewed again.
pub(crate) fn review_totals(format: u32, totals: &mut Fields) {
    if format < 3 {
        totals.remove("allReviewedAt");
    }
}

pub(crate) fn activity(format: u32, activity: &mut Fields) {
    if format < 2
        && let Some(Value::Object(last_run)) = activity.get_mut("lastRun")
    {
        mark_if_cancelled(last_run);
        if let Some(cause) = last_run.get("error").filter(|cause| cause.is_string() && last_run["cancelled"] == false) {
            let failure = json!({"cause": cause, "isOfProducts": true});
            activity.insert("failure".to_owned(), failure);
        }
    }
}

/// Format 1 had no guard on prices. In later formats `null` means that an admin turned it off.
fn add_default_price_guard(fields: &mut Fields) {
    fields.insert("priceGuard".to_owned(), json!({"dropPercent": 50, "allowedPerListing": 0}));
}

/// The default of format 2 let five steep falls of each listing through.
fn make_default_guard_safe(fields: &mut Fields) {
    let old_default = json!({"dropPercent": 50, "allowedPerListing": 5});
    if let Some(guard) = fields.get_mut("priceGuard").filter(|guard| **guard == old_default) {
        guard["allowedPerListing"] = 0.into();
    }
}

/// Format 1 said only in its error that a run was cancelled.
fn mark_if_cancelled(run: &mut Fields) {
    let is_cancelled = run.get("error").and_then(Value::as_str).is_some_and(|error| error.starts_with("cancelled"));
    run.insert("cancelled".to_owned(), is_cancelled.into());
}
