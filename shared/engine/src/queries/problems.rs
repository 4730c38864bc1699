//! What needs a person. `docs/runbook.md` has an entry for each kind.

use std::collections::BTreeMap;

use chrono::{SecondsFormat, TimeDelta};
use crawler_contract::{Destination, DestinationStatus, PoolPause, Problem, ProblemKind, Status};
use crawler_domain::{
    Affected, CrawlMode, DestinationName, RunFailure, RunStatus, Schedule, ScheduleStatus, Seller, SellerActivity,
    SellerId, SellerStatus, Time, Topic, Usage,
};
use crawler_store::{Reader, Reads, Restoration};

use super::advice::{advice, severity};
use crate::{ServiceError, error::Result};

const LONG_PAUSE: TimeDelta = TimeDelta::minutes(15);
const LONG_SILENCE: TimeDelta = TimeDelta::minutes(5);

/// The problems of one seller, or of the whole system.
struct Findings<'a> {
    seller: Option<&'a SellerId>,
    problems: Vec<Problem>,
}

impl Findings<'_> {
    /// `command` is what follows `crawlctl`.
    fn add(&mut self, kind: ProblemKind, message: String, command: impl AsRef<str>) {
        self.problems.push(problem(kind, self.seller, message, command.as_ref()));
    }
}

fn problem(kind: ProblemKind, seller: Option<&SellerId>, message: String, command: &str) -> Problem {
    Problem {
        kind,
        severity: severity(kind),
        seller_id: seller.map(SellerId::to_string),
        destination: None,
        message,
        advice: advice(kind).to_owned(),
        action: format!("crawlctl {command}"),
    }
}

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
    let found = store.fetch(Reads::default().and::<Usage>(&()).and::<Restoration>(&())).await?;
    let last_relay = found.get::<Usage>(&())?.map(|usage| usage.as_of);
    let restored_at = found.get::<Restoration>(&())?.map(|restoration| restoration.at);
    let mut system = Findings { seller: None, problems: Vec::new() };
    check_crawling(&mut system, status, limiter_failure, last_relay, now);
    let mut problems = system.problems;

    let sellers = store.sellers();
    let schedules: BTreeMap<_, _> =
        sellers.schedules().await?.into_iter().map(|schedule| (schedule.seller_id.clone(), schedule)).collect();
    let activities: BTreeMap<_, _> =
        sellers.activity().await?.into_iter().map(|activity| (activity.seller_id.clone(), activity)).collect();
    let mut planned = 0;
    for seller in sellers.all().await? {
        let Some(activity) = activities.get(&seller.id) else { continue };
        let mut findings = Findings { seller: Some(&seller.id), problems: Vec::new() };
        if let Some(at) = restored_at.filter(|&at| seller.created_at < at && activity.resynced_at < Some(at)) {
            let message =
                format!("The data was restored at {}, and {} has not been resynced since", shown(at), seller.id);
            findings.add(ProblemKind::Restored, message, format!("sellers resync {}", seller.id));
        }
        if seller.status == SellerStatus::Active {
            check_last_run(&mut findings, activity);
            check_catalogue(&mut findings, activity);
            check_schedule(&mut findings, &seller, schedules.get(&seller.id), activity, now);
        }
        problems.extend(findings.problems);
        if schedules.get(&seller.id).is_some_and(Schedule::is_active) {
            planned += u64::from(activity.allowance(&seller).daily_requests());
        }
    }
    if planned > daily_capacity {
        let message =
            format!("The sellers' schedules need {planned} requests a day, and the pool has {daily_capacity} for them");
        problems.insert(0, problem(ProblemKind::Overcommitted, None, message, "sellers list"));
    }
    Ok(problems)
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

pub(super) fn delivery_problem(Destination { name, health, lag, filter, .. }: &Destination) -> Option<Problem> {
    let cause = health.last_error.as_deref().unwrap_or_default();
    let (to, test, replay) = if *name == DestinationName::of_default().to_string() {
        (String::new(), "webhook test".to_owned(), "events replay".to_owned())
    } else {
        (format!(" to {name}"), format!("destinations test {name}"), format!("destinations replay {name}"))
    };
    let follows_problems = filter.on.iter().flatten().any(|topic| *topic == Topic::Problem.to_string());
    let (message, command) = if health.status == DestinationStatus::Gone {
        (format!("Delivery{to} is paused, because {cause}"), format!("destinations resume {name}"))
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

fn check_last_run(findings: &mut Findings, activity: &SellerActivity) {
    let id = &activity.seller_id;
    let Some(RunFailure { cause, .. }) = &activity.failure else { return };
    findings.add(ProblemKind::FailedRun, format!("The last run of {id} failed: {cause}"), format!("crawl {id} --wait"));
}

fn check_catalogue(findings: &mut Findings, activity: &SellerActivity) {
    let id = &activity.seller_id;
    let last_run = activity.last_run.as_ref();
    let show_run = last_run.map_or_else(|| format!("runs list {id}"), |run| format!("runs show {}", run.id));
    if activity.stale.count > 0 {
        let message = format!(
            "Stored values were kept for {} of {id}, whose latest answers could not be read or believed",
            named(&activity.stale)
        );
        findings.add(ProblemKind::UnreadableData, message, show_run);
    } else if last_run.is_some_and(|run| run.degraded && run.status == RunStatus::Completed)
        && activity.failing.count == 0
    {
        let message = format!("Much of the last run of {id} could not be read; stored values were kept");
        findings.add(ProblemKind::UnreadableData, message, show_run);
    }
    if let Some(first) = activity.failing.examples.first() {
        let message = format!("Reads keep failing for {} of {id}", named(&activity.failing));
        findings.add(ProblemKind::FailingProducts, message, format!("products refresh {first} --wait"));
    }
    if activity.held_removals > 0 {
        let count = activity.held_removals;
        let message = format!("{count} products of {id} went missing at once; their removal is held");
        findings.add(ProblemKind::HeldRemovals, message, format!("sellers removals {id} --confirm --expected {count}"));
    }
    if activity.held_prices > 0 {
        let message = format!("{} prices of {id} fell steeply; they are held", activity.held_prices);
        findings.add(ProblemKind::HeldPrices, message, format!("sellers held-prices {id}"));
    }
    if activity.is_empty() {
        findings.add(ProblemKind::EmptySeller, format!("{id} has never listed a product"), format!("probe {id}"));
    }
}

fn check_schedule(
    findings: &mut Findings,
    seller: &Seller,
    schedule: Option<&Schedule>,
    activity: &SellerActivity,
    now: Time,
) {
    let id = &seller.id;
    if let Some(schedule) = schedule.filter(|schedule| schedule.status == ScheduleStatus::Failed) {
        let message = format!("The schedule of {id} failed: {}", schedule.error.as_deref().unwrap_or_default());
        findings.add(ProblemKind::FailedSchedule, message, format!("schedules activate {id}"));
    }
    if schedule.is_some_and(|schedule| activity.is_stale(schedule, now)) {
        let message = format!("The listing of {id} has not been read in full for two intervals");
        findings.add(ProblemKind::StaleSeller, message, format!("crawl {id} --wait"));
    } else if activity.keeps_falling_short() {
        let message = format!("The last {} listings of {id} were incomplete", activity.short_listings);
        findings.add(ProblemKind::StaleSeller, message, format!("crawl {id} --wait"));
    }
    let is_watched = schedule.is_some() && seller.mode == CrawlMode::Adaptive;
    if let Some(smallest) = activity.allowance(seller).outgrown().filter(|_| is_watched) {
        let message = format!("{id} has outgrown its dailyRequests; the smallest that would do is {smallest}");
        findings.add(
            ProblemKind::AllowanceTooSmall,
            message,
            format!("sellers update {id} --daily-requests {smallest}"),
        );
    }
}

/// Such as `7 products (1, 2, 3, 4, 5 and more)`.
fn named(affected: &Affected) -> String {
    let items: Vec<_> = affected.examples.iter().map(ToString::to_string).collect();
    let noun = if affected.count == 1 { "product" } else { "products" };
    let rest = if affected.count as usize > items.len() { " and more" } else { "" };
    format!("{} {noun} ({}{rest})", affected.count, items.join(", "))
}

fn shown(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
