//! Puts a problem into English, with the command to run next.
//!
//! The words are made here alone, from the problem's `details`. A client that wants other words uses those, and parses nothing.

use chrono::SecondsFormat;
use crawler_contract::{Problem, ProblemDetails, ProblemKind, Unwatched};
use crawler_domain::{DestinationName, SellerId, Time};

use super::advice::{advice, severity};

pub(super) fn of_system(details: ProblemDetails) -> Problem {
    problem("", details)
}

pub(super) fn of_seller(seller: &SellerId, details: ProblemDetails) -> Problem {
    Problem { seller_id: Some(seller.to_string()), ..problem(seller.as_str(), details) }
}

pub(super) fn of_destination(name: &str, details: ProblemDetails) -> Problem {
    Problem { destination: Some(name.to_owned()), ..problem(name, details) }
}

fn problem(subject: &str, details: ProblemDetails) -> Problem {
    let kind = kind_of(&details);
    Problem {
        kind,
        severity: severity(kind),
        seller_id: None,
        destination: None,
        message: message(subject, &details),
        advice: advice(kind, &details).to_owned(),
        action: format!("crawlctl {}", command(subject, &details)),
        details: Some(details),
    }
}

fn kind_of(details: &ProblemDetails) -> ProblemKind {
    use ProblemDetails as Of;
    match details {
        Of::StorageFailing { .. } | Of::DamagedEvent { .. } => ProblemKind::StorageTrouble,
        Of::Overcommitted { .. } => ProblemKind::Overcommitted,
        Of::LimiterUnreachable { .. } => ProblemKind::LimiterUnreachable,
        Of::SilentRelay { .. } => ProblemKind::SilentRelay,
        Of::MarketplaceDown { .. } => ProblemKind::MarketplaceDown,
        Of::LongRefusal { .. } | Of::LongOutage { .. } => ProblemKind::LongPause,
        Of::NoAgents { .. } => ProblemKind::NoAgents,
        Of::DestinationGone { .. }
        | Of::DestinationPaused { .. }
        | Of::DeliveriesPaused { .. }
        | Of::DestinationDown { .. }
        | Of::FailedEvents { .. }
        | Of::LastDeliveryFailed { .. } => ProblemKind::FailingDeliveries,
        Of::Restored { .. } => ProblemKind::Restored,
        Of::FailedRun { .. } => ProblemKind::FailedRun,
        Of::StaleValues { .. } | Of::UnreadableRun { .. } => ProblemKind::UnreadableData,
        Of::FailingProducts { .. } => ProblemKind::FailingProducts,
        Of::SellerAway => ProblemKind::SellerAway,
        Of::EmptySeller => ProblemKind::EmptySeller,
        Of::HeldRemovals { .. } => ProblemKind::HeldRemovals,
        Of::HeldPrices { .. } => ProblemKind::HeldPrices,
        Of::UnwatchedProducts { .. } => ProblemKind::UnwatchedProducts,
        Of::FailedSchedule { .. } => ProblemKind::FailedSchedule,
        Of::ListingOverdue | Of::ListingsIncomplete { .. } => ProblemKind::StaleSeller,
        Of::AllowanceTooSmall { .. } => ProblemKind::AllowanceTooSmall,
        Of::OrderAtRisk { .. } => ProblemKind::OrderAtRisk,
        Of::SilentReader { .. } => ProblemKind::SilentReader,
    }
}

/// `id` is the seller or the destination that it is about.
fn message(id: &str, details: &ProblemDetails) -> String {
    use ProblemDetails as Of;
    let to = if is_default(id) { String::new() } else { format!(" to {id}") };
    match details {
        Of::StorageFailing { cause } => format!("The crawler's own storage is failing: {cause}"),
        Of::DamagedEvent { cause } => {
            format!("An event could not be read, so its product is announced afresh: {cause}")
        }
        Of::Overcommitted { planned, capacity } => {
            format!("The sellers' schedules need {planned} requests a day, and the pool has {capacity} for them")
        }
        Of::LimiterUnreachable { cause } => format!("No request can leave, because {cause}"),
        Of::SilentRelay { since } => format!("The relay has not run since {}", shown(since)),
        Of::MarketplaceDown { since, cause } => {
            format!("The marketplace has not worked since {}: {cause}", shown(since))
        }
        Of::LongRefusal { since, until, cause } | Of::LongOutage { since, until, cause } => {
            format!("Requests are paused from {} until {}: {cause}", shown(since), shown(until))
        }
        Of::NoAgents { suspended: 0, .. } => "Every agent is blocked".to_owned(),
        Of::NoAgents { blocked: 0, .. } => "Every agent is suspended".to_owned(),
        Of::NoAgents { suspended, blocked } => {
            format!("No agent is in service: {suspended} suspended, {blocked} blocked")
        }
        Of::DestinationGone { cause } => format!("Delivery{to} is paused, because {cause}"),
        Of::DestinationPaused { since } | Of::DeliveriesPaused { since } => {
            format!("Delivery{to} is paused, and events have been waiting since {}", shown(since))
        }
        Of::DestinationDown { since, cause } => format!("No event has gone out{to} since {}: {cause}", shown(since)),
        Of::FailedEvents { count } => {
            format!("{count} events{to} have failed for good and will not be sent again unasked")
        }
        Of::LastDeliveryFailed { cause } => format!("The last delivery{to} failed: {cause}"),
        Of::Restored { at } => format!("The data was restored at {}, and {id} has not been resynced since", shown(at)),
        Of::FailedRun { cause } => format!("The last run of {id} failed: {cause}"),
        Of::StaleValues { count, item_nos, .. } => format!(
            "Stored values were kept for {} of {id}, whose latest answers could not be read or believed",
            named(*count, item_nos)
        ),
        Of::UnreadableRun { .. } => format!("Much of the last run of {id} could not be read; stored values were kept"),
        Of::FailingProducts { count, item_nos } => {
            format!("Reads keep failing for {} of {id}", named(*count, item_nos))
        }
        Of::OrderAtRisk { count, item_nos } => {
            format!(
                "{} may not be filled, or only at a loss (such as {})",
                counted(*count, "paid order line"),
                listed(item_nos)
            )
        }
        Of::SilentReader { reader, since } => {
            format!("The feed's reader {reader} has left events unread since {}", shown(since))
        }
        Of::SellerAway => format!("The marketplace does not show {id} as an active seller"),
        Of::EmptySeller => format!("{id} has never listed a product"),
        Of::HeldRemovals { count } => format!("{count} products of {id} went missing at once; their removal is held"),
        Of::HeldPrices { count } => {
            format!("{} of {id} moved steeply, and must be confirmed", counted(*count, "price"))
        }
        Of::UnwatchedProducts { count, why } => {
            let why = match why {
                Unwatched::SellerInactive => "is inactive",
                Unwatched::ScheduleInactive => "has no active schedule",
                Unwatched::NoSchedule => "has no schedule",
            };
            format!("{id} {why}, so nothing keeps its {} in your shop up to date", counted(*count, "product"))
        }
        Of::FailedSchedule { cause } => format!("The schedule of {id} failed: {cause}"),
        Of::ListingOverdue => format!("The listing of {id} has not been read in full for two intervals"),
        Of::ListingsIncomplete { count } => format!("The last {count} listings of {id} were incomplete"),
        Of::AllowanceTooSmall { smallest } => {
            format!("{id} has outgrown its dailyRequests; the smallest that would do is {smallest}")
        }
    }
}

/// What follows `crawlctl`.
fn command(id: &str, details: &ProblemDetails) -> String {
    use ProblemDetails as Of;
    match details {
        Of::StorageFailing { .. }
        | Of::DamagedEvent { .. }
        | Of::LimiterUnreachable { .. }
        | Of::SilentRelay { .. }
        | Of::MarketplaceDown { .. } => "status".to_owned(),
        Of::Overcommitted { .. } => "sellers list".to_owned(),
        Of::LongRefusal { .. } | Of::LongOutage { .. } => "agents stats".to_owned(),
        Of::NoAgents { .. } => "agents list".to_owned(),
        Of::DestinationGone { .. } | Of::DestinationPaused { .. } => format!("destinations resume {id}"),
        Of::DeliveriesPaused { .. } => "resume --delivery".to_owned(),
        Of::DestinationDown { .. } | Of::LastDeliveryFailed { .. } if is_default(id) => "webhook test".to_owned(),
        Of::DestinationDown { .. } | Of::LastDeliveryFailed { .. } => format!("destinations test {id}"),
        Of::FailedEvents { .. } if is_default(id) => "events replay --status FAILED".to_owned(),
        Of::FailedEvents { .. } => format!("destinations replay {id} --status FAILED"),
        Of::Restored { .. } => format!("sellers resync {id}"),
        Of::FailedRun { .. } | Of::SellerAway | Of::ListingOverdue | Of::ListingsIncomplete { .. } => {
            format!("crawl {id} --wait")
        }
        Of::StaleValues { execution_id: Some(run), .. } | Of::UnreadableRun { execution_id: run } => {
            format!("runs show {run}")
        }
        Of::StaleValues { .. } => format!("runs list {id}"),
        Of::FailingProducts { item_nos, .. } => format!("products refresh {} --wait", item_nos.first().unwrap_or(&0)),
        Of::OrderAtRisk { .. } => "purchases".to_owned(),
        Of::SilentReader { .. } => "readers list".to_owned(),
        Of::EmptySeller => format!("probe {id}"),
        Of::HeldRemovals { .. } => format!("sellers removals {id}"),
        Of::HeldPrices { .. } => format!("sellers held-prices {id}"),
        Of::UnwatchedProducts { why: Unwatched::SellerInactive, .. } => format!("sellers retire {id}"),
        Of::UnwatchedProducts { why: Unwatched::NoSchedule, .. } => format!("schedules create {id}"),
        Of::UnwatchedProducts { .. } | Of::FailedSchedule { .. } => format!("schedules activate {id}"),
        Of::AllowanceTooSmall { smallest } => format!("sellers update {id} --daily-requests {smallest}"),
    }
}

fn is_default(destination: &str) -> bool {
    destination.parse().is_ok_and(|name: DestinationName| name.is_default())
}

fn shown(time: &Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Such as `7 products (1, 2, 3, 4, 5 and more)`.
fn named(count: u32, examples: &[u64]) -> String {
    let rest = if count as usize > examples.len() { " and more" } else { "" };
    format!("{} ({}{rest})", counted(count, "product"), listed(examples))
}

fn listed(items: &[u64]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
