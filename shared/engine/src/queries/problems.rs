//! What needs a person. `docs/runbook.md` has an entry for each kind.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use crawler_contract::{PoolPause, Problem, ProblemKind, Status};
use crawler_domain::{
    CrawlMode, RunStatus, Schedule, ScheduleStatus, Seller, SellerActivity, SellerStatus, Time, Usage,
};
use crawler_store::Reader;

use crate::{ServiceError, error::Result};

const LONG_PAUSE: TimeDelta = TimeDelta::minutes(15);
const LONG_SILENCE: TimeDelta = TimeDelta::minutes(5);

pub(super) async fn find_problems(
    store: &Reader,
    status: &Status,
    limiter_failure: Option<ServiceError>,
    now: Time,
) -> Result<Vec<Problem>> {
    let last_relay = store.get::<Usage>(&()).await?.map(|usage| usage.as_of);
    let mut problems = system_problems(status, limiter_failure, last_relay, now);
    let schedules: BTreeMap<_, _> =
        store.sellers().schedules().await?.into_iter().map(|schedule| (schedule.seller_id.clone(), schedule)).collect();
    let activities: BTreeMap<_, _> =
        store.sellers().activity().await?.into_iter().map(|activity| (activity.seller_id.clone(), activity)).collect();
    for seller in store.sellers().all().await? {
        if let Some(activity) = activities.get(&seller.id).filter(|_| seller.status == SellerStatus::Active) {
            problems.extend(seller_problems(&seller, schedules.get(&seller.id), activity, now));
        }
    }
    Ok(problems)
}

fn system_problems(
    status: &Status,
    limiter_failure: Option<ServiceError>,
    last_relay: Option<Time>,
    now: Time,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut report = |kind, message, action: &str| {
        problems.push(Problem { kind, seller_id: None, message, action: format!("crawlctl {action}") });
    };
    if let Some(failure) = limiter_failure {
        report(ProblemKind::LimiterUnreachable, format!("No request can leave, because {failure}"), "status");
    } else if let Some(last) = last_relay.filter(|&last| now - last > LONG_SILENCE) {
        report(ProblemKind::SilentRelay, format!("The relay has not run since {}", shown(last)), "status");
    }
    let is_long = |pause: &&PoolPause| {
        // With nothing left to probe with, a pause that has run out holds nothing up.
        pause.until - pause.since >= LONG_PAUSE && (pause.until > now || status.backlog.tasks > 0)
    };
    if let Some(pause) = status.pool_pause.as_ref().filter(is_long) {
        let message =
            format!("Requests are paused from {} until {}: {}", shown(pause.since), shown(pause.until), pause.cause);
        report(ProblemKind::LongPause, message, "agents stats");
    }
    if status.budget.per_hour == 0 {
        report(ProblemKind::NoAgents, "Every agent is suspended or blocked".to_owned(), "agents list");
    }
    let deliveries = &status.deliveries;
    let cause = deliveries.last_error.as_deref().unwrap_or_default();
    if let Some(since) = deliveries.down_since {
        report(
            ProblemKind::FailingDeliveries,
            format!("No event has gone out since {}: {cause}", shown(since)),
            "webhook test",
        );
    } else if deliveries.failed > 0 {
        let message =
            format!("{} events were refused five times and will not be sent again unasked", deliveries.failed);
        report(ProblemKind::FailingDeliveries, message, "events replay --status FAILED");
    } else if deliveries.waiting > 0 && !cause.is_empty() {
        report(ProblemKind::FailingDeliveries, format!("The last delivery failed: {cause}"), "webhook test");
    }
    problems
}

fn seller_problems(seller: &Seller, schedule: Option<&Schedule>, activity: &SellerActivity, now: Time) -> Vec<Problem> {
    let (id, mut problems) = (&seller.id, Vec::new());
    let mut report = |kind, message, action: String| {
        problems.push(Problem { kind, seller_id: Some(id.to_string()), message, action: format!("crawlctl {action}") });
    };
    if let Some(run) = &activity.last_run {
        let cause = run.error.as_deref().unwrap_or_default();
        match run.status {
            RunStatus::Failed if run.cancelled => {}
            RunStatus::Failed => {
                report(
                    ProblemKind::FailedRun,
                    format!("The last run of {id} failed: {cause}"),
                    format!("crawl {id} --wait"),
                );
            }
            _ if run.degraded => {
                let message = format!("Much of the last run of {id} could not be read; stored values were kept");
                report(ProblemKind::UnreadableData, message, format!("runs show {}", run.id));
            }
            _ => {}
        }
    }
    if activity.held_removals > 0 {
        let message =
            format!("{} products of {id} went missing at once; their removal is held", activity.held_removals);
        report(ProblemKind::HeldRemovals, message, format!("sellers removals {id} --confirm"));
    }
    let Some(schedule) = schedule else { return problems };
    if schedule.status == ScheduleStatus::Failed {
        let message = format!("The schedule of {id} failed: {}", schedule.error.as_deref().unwrap_or_default());
        report(ProblemKind::FailedSchedule, message, format!("schedules activate {id}"));
    }
    if activity.is_stale(schedule, now) {
        let message = format!("The listing of {id} has not been read in full for two intervals");
        report(ProblemKind::StaleSeller, message, format!("crawl {id} --wait"));
    }
    if let Some(smallest) = activity.allowance(seller).outgrown().filter(|_| seller.mode == CrawlMode::Adaptive) {
        let message = format!("{id} has outgrown its dailyRequests; the smallest that would do is {smallest}");
        report(ProblemKind::AllowanceTooSmall, message, format!("sellers update {id} --daily-requests {smallest}"));
    }
    problems
}

fn shown(time: Time) -> String {
    time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}
