//! The one place where a record of an older format is brought up to date, as it is read.
//!
//! A field whose default is right for old records needs no step here.

use serde_json::{Map, Value};

type Fields = Map<String, Value>;

/// Takes the format that the record was written in, and edits it into the current one.
pub(crate) type Upgrade = fn(u32, &mut Fields);

pub(super) fn unchanged(_: u32, _: &mut Fields) {}

pub(super) fn run(format: u32, run: &mut Fields) {
    if format < 2 {
        mark_if_cancelled(run);
    }
}

pub(super) fn activity(format: u32, activity: &mut Fields) {
    if format < 2
        && let Some(Value::Object(last_run)) = activity.get_mut("lastRun")
    {
        mark_if_cancelled(last_run);
    }
}

/// Format 1 said only in its error that a run was cancelled.
fn mark_if_cancelled(run: &mut Fields) {
    let is_cancelled = run.get("error").and_then(Value::as_str).is_some_and(|error| error.starts_with("cancelled"));
    run.insert("cancelled".to_owned(), is_cancelled.into());
}
