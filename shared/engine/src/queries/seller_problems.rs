//! What needs a person, for one seller.

use crawler_contract::{Problem, ProblemKind};
use crawler_domain::{
    Affected, CrawlMode, RunFailure, RunStatus, Schedule, ScheduleStatus, Seller, SellerActivity, SellerStatus, Time,
};

use super::findings::{Findings, shown};
use crate::seller_records::SellerRecords;

/// Whatever can make one of these begin must ask for the seller's review, or be foreseen by it.
pub(crate) fn seller_problems(records: &SellerRecords, restored_at: Option<Time>, now: Time) -> Vec<Problem> {
    let SellerRecords { seller, schedule, activity, .. } = records;
    let mut findings = Findings { seller: Some(&seller.id), problems: Vec::new() };
    if let Some(at) = restored_at.filter(|&at| seller.created_at < at && activity.resynced_at < Some(at)) {
        let message = format!("The data was restored at {}, and {} has not been resynced since", shown(at), seller.id);
        findings.add(ProblemKind::Restored, message, format!("sellers resync {}", seller.id));
    }
    if seller.status == SellerStatus::Active {
        check_last_run(&mut findings, activity);
        check_catalogue(&mut findings, activity);
        check_schedule(&mut findings, seller, schedule.as_deref(), activity, now);
    }
    check_holds(&mut findings, activity);
    if records.unwatched_from().is_some_and(|from| from <= now) {
        add_unwatched(&mut findings, records);
    }
    findings.problems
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
    if activity.is_away {
        let message = format!("The marketplace does not show {id} as an active seller");
        findings.add(ProblemKind::SellerAway, message, format!("crawl {id} --wait"));
    }
    if activity.is_empty() {
        findings.add(ProblemKind::EmptySeller, format!("{id} has never listed a product"), format!("probe {id}"));
    }
}

fn check_holds(findings: &mut Findings, activity: &SellerActivity) {
    let id = &activity.seller_id;
    if activity.held_removals > 0 {
        let count = activity.held_removals;
        let message = format!("{count} products of {id} went missing at once; their removal is held");
        findings.add(ProblemKind::HeldRemovals, message, format!("sellers removals {id}"));
    }
    if activity.held_prices > 0 {
        let message =
            format!("{} of {id} moved steeply, and must be confirmed", counted(activity.held_prices, "price"));
        findings.add(ProblemKind::HeldPrices, message, format!("sellers held-prices {id}"));
    }
}

fn add_unwatched(findings: &mut Findings, SellerRecords { seller, schedule, announced, .. }: &SellerRecords) {
    let id = &seller.id;
    let (why, command) = match (seller.status, schedule) {
        (SellerStatus::Inactive, _) => ("is inactive", format!("sellers retire {id}")),
        (_, Some(_)) => ("has no active schedule", format!("schedules activate {id}")),
        (_, None) => ("has no schedule", format!("schedules create {id}")),
    };
    let message =
        format!("{id} {why}, so nothing keeps its {} in your shop up to date", counted(*announced, "product"));
    findings.add(ProblemKind::UnwatchedProducts, message, command);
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

    let rest = if affected.count as usize > items.len() { " and more" } else { "" };
    format!("{} ({}{rest})", counted(affected.count, "product"), items.join(", "))
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
