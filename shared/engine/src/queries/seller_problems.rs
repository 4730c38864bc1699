//! What needs a person, for one seller.
//!
//! Whatever can make one of these begin must ask for the seller's review, or be foreseen by it. Only sellers that a review
//! has marked are looked at, so that the status costs the same however many there are.

use crawler_contract::{ProblemDetails, Unwatched};
use crawler_domain::{
    Affected, CrawlMode, RunStatus, Schedule, ScheduleStatus, Seller, SellerActivity, SellerStatus, Time,
};

use crate::seller_records::SellerRecords;

pub(crate) fn seller_problems(records: &SellerRecords, restored_at: Option<Time>, now: Time) -> Vec<ProblemDetails> {
    let SellerRecords { seller, schedule, activity, announced } = records;
    let restored_at = restored_at.filter(|&at| seller.created_at < at && activity.resynced_at < Some(at));
    let mut found = vec![restored_at.map(|at| ProblemDetails::Restored { at })];
    if seller.status == SellerStatus::Active {
        found.extend(of_catalogue(activity));
        found.extend(of_schedule(seller, schedule.as_deref(), activity, now));
    }
    let why = match (seller.status, schedule) {
        (SellerStatus::Inactive, _) => Unwatched::SellerInactive,
        (_, Some(_)) => Unwatched::ScheduleInactive,
        (_, None) => Unwatched::NoSchedule,
    };
    found.extend([
        (activity.held_removals > 0).then_some(ProblemDetails::HeldRemovals { count: activity.held_removals }),
        (activity.held_prices > 0).then_some(ProblemDetails::HeldPrices { count: activity.held_prices }),
        records
            .unwatched_from()
            .filter(|&from| from <= now)
            .map(|_| ProblemDetails::UnwatchedProducts { count: *announced, why }),
    ]);
    found.into_iter().flatten().collect()
}

fn of_catalogue(activity: &SellerActivity) -> [Option<ProblemDetails>; 5] {
    let (stale, failing, last_run) = (&activity.stale, &activity.failing, activity.last_run.as_ref());
    let item_nos = |affected: &Affected| affected.examples.iter().map(|item| item.get()).collect();
    let unreadable = if stale.count > 0 {
        let execution_id = last_run.map(|run| run.id.to_string());
        Some(ProblemDetails::StaleValues { count: stale.count, item_nos: item_nos(stale), execution_id })
    } else {
        let degraded = last_run.filter(|run| run.degraded && run.status == RunStatus::Completed && failing.count == 0);
        degraded.map(|run| ProblemDetails::UnreadableRun { execution_id: run.id.to_string() })
    };
    [
        activity.failure.as_ref().map(|failure| ProblemDetails::FailedRun { cause: failure.cause.clone() }),
        unreadable,
        (failing.count > 0)
            .then(|| ProblemDetails::FailingProducts { count: failing.count, item_nos: item_nos(failing) }),
        activity.is_away.then_some(ProblemDetails::SellerAway),
        activity.is_empty().then_some(ProblemDetails::EmptySeller),
    ]
}

fn of_schedule(
    seller: &Seller,
    schedule: Option<&Schedule>,
    activity: &SellerActivity,
    now: Time,
) -> [Option<ProblemDetails>; 3] {
    let failed = schedule.filter(|schedule| schedule.status == ScheduleStatus::Failed);
    let stale = if schedule.is_some_and(|schedule| activity.is_stale(schedule, now)) {
        Some(ProblemDetails::ListingOverdue)
    } else {
        activity.keeps_falling_short().then_some(ProblemDetails::ListingsIncomplete { count: activity.short_listings })
    };
    let is_watched = schedule.is_some() && seller.mode == CrawlMode::Adaptive;
    let smallest = activity.allowance(seller).outgrown().filter(|_| is_watched);
    [
        failed.map(|schedule| ProblemDetails::FailedSchedule { cause: schedule.error.clone().unwrap_or_default() }),
        stale,
        smallest.map(|smallest| ProblemDetails::AllowanceTooSmall { smallest }),
    ]
}
