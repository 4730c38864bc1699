//! What needs a person. `docs/runbook.md` has an entry for each kind.

use chrono::TimeDelta;
use crawler_contract::{Destination, DestinationStatus, PoolPause, Problem, ProblemKind, Status};
use crawler_domain::{DestinationName, Time, Topic, Usage};
use crawler_store::{DamagedEvents, Reader};

use super::{
    findings::{Findings, problem, shown},
    seller_problems::seller_problems,
};
use crate::{
    ServiceError,
    error::Result,
    seller_records::{ReviewState, SellerRecords},
};

const LONG_PAUSE: TimeDelta = TimeDelta::minutes(15);
const LONG_SILENCE: TimeDelta = TimeDelta::minutes(5);

pub(super) fn storage_problem(cause: &str) -> Problem {
    problem(ProblemKind::StorageTrouble, None, format!("The crawler's own storage is failing: {cause}"), "status")
}

pub(super) async fn find_problems(
    store: &Reader,
    status: &Status,
    limiter_failure: Option<ServiceError>,
    daily_capacity: u64,
    now: Time,
) -> Result<Vec<Problem>> {
    let last_relay = store.get::<Usage>(&()).await?.map(|usage| usage.as_of);
    let mut system = Findings { seller: None, problems: Vec::new() };
    check_crawling(&mut system, status, limiter_failure, last_relay, now);
    if let Some(damaged) = store.get::<DamagedEvents>(&()).await?.filter(|damaged| damaged.is_recent(now)) {
        let message = format!("An event could not be read, so its product is announced afresh: {}", damaged.cause);
        system.add(ProblemKind::StorageTrouble, message, "status");
    }

    let state = ReviewState::load(store).await?;
    let mut ids = match state.all_if_unindexed(store).await? {
        Some(all) => all,
        None => store.sellers().in_doubt(now).await?,
    };
    ids.sort_unstable();
    let sellers = SellerRecords::find_many(store, &ids).await?;
    let since_review =
        |records: &SellerRecords| i64::from(records.daily_requests()) - i64::from(records.activity.planned_requests);
    let planned = state.totals.planned_requests + sellers.iter().map(since_review).sum::<i64>();
    if u64::try_from(planned).is_ok_and(|planned| planned > daily_capacity) {
        let message =
            format!("The sellers' schedules need {planned} requests a day, and the pool has {daily_capacity} for them");
        system.add(ProblemKind::Overcommitted, message, "sellers list");
    }
    let of_sellers = sellers.iter().flat_map(|records| seller_problems(records, state.restored_at, now));
    Ok(system.problems.into_iter().chain(of_sellers).collect())
}

fn check_crawling(
    findings: &mut Findings,
    status: &Status,
    limiter_failure: Option<ServiceError>,
    last_relay: Option<Time>,
    now: Time,
) {
    if let Some(failure) = limiter_failure {
        findings.add(ProblemKind::LimiterUnreachable, format!("No request can leave, because {failure}"), "status");
    } else if let Some(last) = last_relay.filter(|&last| now - last > LONG_SILENCE) {
        findings.add(ProblemKind::SilentRelay, format!("The relay has not run since {}", shown(last)), "status");
    }
    let is_long = |pause: &&PoolPause| {
        // With nothing left to probe with, a pause that has run out holds nothing up.
        pause.until - pause.since >= LONG_PAUSE && (pause.until > now || status.backlog.tasks > 0)
    };
    if let Some(pause) = status.pool_pause.as_ref().filter(is_long) {
        let message =
            format!("Requests are paused from {} until {}: {}", shown(pause.since), shown(pause.until), pause.cause);
        findings.add(ProblemKind::LongPause, message, "agents stats");
    }
    if status.budget.per_hour == 0 {
        findings.add(ProblemKind::NoAgents, "Every agent is suspended or blocked".to_owned(), "agents list");
    }
}

pub(super) fn delivery_problem(destination: &Destination, now: Time) -> Option<Problem> {
    let Destination { name, paused, health, lag, filter, .. } = destination;
    let cause = health.last_error.as_deref().unwrap_or_default();
    let (to, test, replay) = if *name == DestinationName::of_default().to_string() {
        (String::new(), "webhook test".to_owned(), "events replay".to_owned())
    } else {
        (format!(" to {name}"), format!("destinations test {name}"), format!("destinations replay {name}"))
    };
    let follows_problems = filter.on.iter().flatten().any(|topic| *topic == Topic::Problem.to_string());
    let is_paused = health.status == DestinationStatus::Paused;
    let (message, command) = if health.status == DestinationStatus::Gone {
        (format!("Delivery{to} is paused, because {cause}"), format!("destinations resume {name}"))
    } else if let Some(since) = lag.waiting_since.filter(|&since| is_paused && now - since >= LONG_PAUSE) {
        let resume = if *paused && !to.is_empty() {
            format!("destinations resume {name}")
        } else {
            "resume --delivery".to_owned()
        };
        (format!("Delivery{to} is paused, and events have been waiting since {}", shown(since)), resume)
    } else if let Some(since) = health.down_since {
        (format!("No event has gone out{to} since {}: {cause}", shown(since)), test)
    } else if lag.failed > 0 {
        let message = format!("{} events{to} have failed for good and will not be sent again unasked", lag.failed);
        (message, format!("{replay} --status FAILED"))
    } else if !cause.is_empty() && (lag.waiting > 0 || follows_problems) {
        (format!("The last delivery{to} failed: {cause}"), test)
    } else {
        return None;
    };
    Some(Problem {
        destination: Some(name.clone()),
        ..problem(ProblemKind::FailingDeliveries, None, message, &command)
    })
}
