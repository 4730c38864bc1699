//! The partitions that lists read, and the parts that keys are made of.

use chrono::TimeDelta;
use crawler_domain::{DataHash, ItemNo, Priority, ReservationStatus, Run, RunId, SellerId, Time};

use crate::item::Key;

pub(super) const TASK_RETENTION: TimeDelta = TimeDelta::days(7);
pub(super) const RUN_RETENTION: TimeDelta = TimeDelta::days(90);

pub(crate) const SELLERS: &str = "SELLERS";
pub(crate) const SCHEDULES: &str = "SCHEDULES";
pub(crate) const ACTIVITY: &str = "ACTIVITY";
pub(crate) const DAILY: &str = "DAILY";
pub(crate) const POOL: &str = "POOL";

pub(crate) const UNSETTLED_RUNS: &str = "UNSETTLED";
pub(crate) const LEASED_TASKS: &str = "LEASED";
pub(crate) const LEASED_BATCHES: &str = "LEASED_BATCHES";
pub(crate) const SELLER_REVIEWS: &str = "REVIEWS";
pub(crate) const RETRYING_TASKS: &str = "RETRYING";
pub(crate) const OPEN_RULE_ENTRIES: &str = "RULES#OPEN";
pub(crate) const OPEN_JOBS: &str = "JOBS#OPEN";
pub(crate) const SEARCH: &str = "SEARCH";
pub(crate) const UNFOLLOWED_PRODUCTS: &str = "UNFOLLOWED";
pub(crate) const DROPPED_TEXTS: &str = "DROPPED_TEXTS";
pub(crate) const SPILLS: &str = "SPILLS";
pub(crate) const RESERVATIONS: &str = "RESERVATIONS";

pub(crate) const PRIORITIES: [Priority; 3] = [Priority::Urgent, Priority::Changed, Priority::Routine];

/// Milliseconds, padded so that text order is time order.
pub(crate) fn sortable(time: Time) -> String {
    format!("{:014}", time.timestamp_millis().clamp(0, 99_999_999_999_999))
}

pub(crate) fn padded(number: u64) -> String {
    format!("{number:016}")
}

pub(crate) fn of_run(run: RunId) -> String {
    format!("RUN#{run}")
}

pub(crate) fn of_product(item: ItemNo) -> String {
    format!("PRODUCT#{item}")
}

pub(crate) fn catalogue(seller: &SellerId) -> String {
    format!("CATALOGUE#{seller}")
}

pub(crate) fn runs(seller: &SellerId) -> String {
    format!("RUNS#{seller}")
}

pub(crate) fn complete_products(seller: &SellerId) -> String {
    format!("COMPLETE#{seller}")
}

pub(crate) fn held_products(seller: &SellerId) -> String {
    format!("HELD#{seller}")
}

pub(crate) fn held_prices(seller: &SellerId) -> String {
    format!("HELD_PRICES#{seller}")
}

pub(crate) fn product_counts(seller: &SellerId) -> Key {
    Key::new(format!("COUNTS#{seller}"), "PRODUCTS")
}

pub(crate) fn waiting_tasks(run: RunId) -> String {
    format!("WAITING#{run}")
}

pub(crate) fn waiting_batches(run: RunId) -> String {
    format!("WAITING_BATCHES#{run}")
}

pub(crate) fn cancelled_batches(run: RunId) -> String {
    format!("CANCELLED_BATCHES#{run}")
}

/// A place in a run's backlog.
pub(crate) fn in_backlog(priority: Priority, place: i64) -> String {
    let rank = PRIORITIES.iter().position(|&own| own == priority).unwrap_or_default();
    format!("{rank}#{}", padded(place.unsigned_abs()))
}

pub(crate) fn failed_tasks(run: RunId) -> String {
    format!("FAILED#{run}")
}

pub(crate) fn tally(run: RunId) -> Key {
    Key::new(of_run(run), "TALLY")
}

pub(crate) fn unsettled(run: &Run) -> Key {
    Key::new(UNSETTLED_RUNS, sortable(run.started_at))
}

pub(crate) fn reservations(status: ReservationStatus) -> String {
    format!("{RESERVATIONS}#{status}")
}

pub(crate) fn text_chunk(hash: DataHash, chunk: usize) -> Key {
    Key::new(format!("TEXT#{hash}"), chunk)
}

pub(crate) fn text_uses(hash: DataHash) -> Key {
    Key::new(format!("TEXT#{hash}"), "USES")
}

pub(crate) fn spill_note(hash: DataHash) -> Key {
    Key::new(format!("TEXT#{hash}"), "ITEM")
}
