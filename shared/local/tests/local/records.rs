//! Single records as a release wrote them. A field that is added gets a sample here that lacks it.

use crawler_domain::{Run, RunId, SellerActivity, SellerId};
use crawler_local::SqliteTable;
use crawler_store::{Action, BodyKind, Condition, Entity, FORMAT_VERSION, Item, Key, Revision, Store, Table};
use serde_json::{Value, json};

const RUN: &str = "0b7a3c1e-0000-5000-8000-000000000001";

/// Stores `data` under the keys as a record of `format`, and reads it back.
async fn read<T: Entity>(id: &T::Id, (pk, sk): (&str, &str), format: u32, data: &Value) -> T {
    let table = SqliteTable::in_memory().unwrap();
    let item = Item {
        key: Key::new(pk, sk),
        revision: Some(Revision(1)),
        format: Some(format),
        body: Some((BodyKind::Data, data.to_string())),
        ..Item::default()
    };
    table.write(&[Action::Put(item, Condition::None)]).await.unwrap();
    Store::new(std::sync::Arc::new(table)).get::<T>(id).await.unwrap().unwrap().into_inner()
}

fn failed_run(error: &str) -> Value {
    json!({
        "id": RUN, "scheduleId": null, "sellerId": "shop", "kind": "FULL", "listingKind": "minishop", "listing": null,
        "status": "FAILED", "skippedFirings": 0, "startedAt": 1, "completedAt": 2, "error": error,
    })
}

async fn read_run(format: u32, data: &Value) -> Run {
    read(&RUN.parse::<RunId>().unwrap(), (&format!("RUN#{RUN}"), "RUN"), format, data).await
}

#[tokio::test]
async fn a_run_of_format_1_was_cancelled_if_its_error_says_so() {
    for (error, cancelled) in [("cancelled by an admin", true), ("all 4 product tasks failed", false)] {
        assert_eq!(read_run(1, &failed_run(error)).await.cancelled, cancelled, "{error}");
    }
}

#[tokio::test]
async fn a_run_of_the_current_format_is_not_judged_by_its_error() {
    let mut run = failed_run("cancelled, said the marketplace");
    run["cancelled"] = false.into();
    assert!(!read_run(FORMAT_VERSION, &run).await.cancelled);
}

#[tokio::test]
async fn the_last_run_in_an_activity_of_format_1_is_upgraded_too() {
    let last_run =
        json!({"id": RUN, "status": "FAILED", "error": "cancelled by an admin", "endedAt": 2, "degraded": false});
    let activity = json!({
        "sellerId": "shop", "openRun": null, "lastStartedAt": 1, "lastRun": last_run, "firings": [],
        "listingReadAt": null, "listingPages": null, "heldRemovals": 0, "stockAge": null,
        "credit": {"requests": 0.0, "asOf": 1},
    });
    let activity: SellerActivity = read(&"shop".parse::<SellerId>().unwrap(), ("ACTIVITY", "shop"), 1, &activity).await;
    assert!(activity.last_run.as_ref().unwrap().cancelled);
}

#[tokio::test]
async fn a_seller_that_format_1_has_listed_is_past_first_contact() {
    let activity = json!({
        "sellerId": "shop", "openRun": null, "lastStartedAt": 1, "lastRun": null, "firings": [],
        "listingReadAt": 1, "listingPages": 1, "heldRemovals": 0, "stockAge": null,
        "credit": {"requests": 0.0, "asOf": 1},
    });
    let activity: SellerActivity = read(&"shop".parse::<SellerId>().unwrap(), ("ACTIVITY", "shop"), 1, &activity).await;
    assert!(!activity.is_first_contact());
}
