//! The one place where a record of an older format is brought up to date, as it is read.
//!
//! A field whose default is right for old records needs no step here.

use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

/// Takes the format that the record was written in, and edits it into the current one.
pub(crate) type Upgrade = fn(u32, &mut Fields);

pub(super) fn unchanged(_: u32, _: &mut Fields) {}

pub(super) fn run(format: u32, run: &mut Fields) {
    if format < 2 {
        mark_if_cancelled(run);
        add_default_price_guard(run);
        let kind = run.get("listingKind").cloned().unwrap_or_default();
        if let Some(Value::Object(report)) = run.get_mut("listing") {
            report.insert("kind".to_owned(), kind);
        }
    }
}

pub(super) fn seller(format: u32, seller: &mut Fields) {
    if format < 2 {
        add_default_price_guard(seller);
    }
}

pub(super) fn job(format: u32, job: &mut Fields) {
    if format < 2
        && let Some(seller) = job.get_mut("kind").and_then(|kind| kind.get_mut("confirmRemovals"))
    {
        *seller = json!([seller, null]);
    }
}

/// Format 1 kept no reason, and cannot tell a resync from a return.
pub(super) fn event(format: u32, event: &mut Fields) {
    if format < 2 {
        let reason = match event.get("kind").and_then(Value::as_str) {
            Some("PRODUCT_CREATED") if event.get("previous").is_none_or(Value::is_null) => "new",
            Some("PRODUCT_CREATED") => "returned",
            Some("PRODUCT_REMOVED") => "gone",
            _ => "changed",
        };
        event.insert("reason".to_owned(), reason.into());
    }
}

pub(super) fn activity(format: u32, activity: &mut Fields) {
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
    fields.insert("priceGuard".to_owned(), json!({"dropPercent": 50, "allowedPerListing": 5}));
}

/// Format 1 said only in its error that a run was cancelled.
fn mark_if_cancelled(run: &mut Fields) {
    let is_cancelled = run.get("error").and_then(Value::as_str).is_some_and(|error| error.starts_with("cancelled"));
    run.insert("cancelled".to_owned(), is_cancelled.into());
}
