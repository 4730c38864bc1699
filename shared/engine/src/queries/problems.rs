//! Finds what needs a person. Problems are worked out from the state whenever someone asks, so none can outlast its cause.
//! `docs/runbook.md` has an entry for each kind.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use crawler_contract::{Destination, DestinationStatus, FeedReader, Problem, ProblemDetails, Purchase};
use crawler_domain::{DestinationName, Pause, Pool, PoolStats, Time, Topic, Usage};
use crawler_store::{DamagedEvents, Reader};

use super::{seller_problems::seller_problems, wording};
use crate::{
    ServiceError,
    error::Result,
    seller_records::{ReviewState, SellerRecords},
};

const LONG_PAUSE: TimeDelta = TimeDelta::minutes(15);
const LONG_SILENCE: TimeDelta = TimeDelta::minutes(5);
const MAX_ITEMS_NAMED: usize = 5;
/// After a request has timed out, any other has this long to show that it was only that one.
const TIME_TO_ANSWER: TimeDelta = TimeDelta::seconds(3);

/// What the status has read already.
pub(super) struct Situation<'a> {
    pub(super) pool: &'a Pool,
    pub(super) agents: PoolStats,
    pub(super) has_backlog: bool,
    pub(super) limiter_failure: Option<ServiceError>,
    pub(super) daily_capacity: u64,
    pub(super) destinations: &'a [Destination],
    pub(super) purchases: &'a [Purchase],
    pub(super) readers: &'a [FeedReader],
    pub(super) now: Time,
}

/// The system's, then the destinations', then the sellers'.
pub(super) async fn find_problems(store: &Reader, situation: &Situation<'_>) -> Result<Vec<Problem>> {
    let Situation { daily_capacity: capacity, now, .. } = *situation;
    let last_relay = store.get::<Usage>(&()).await?.map(|usage| usage.as_of);
    let damaged = store.get::<DamagedEvents>(&()).await?.filter(|damaged| damaged.is_recent(now));
    let state = ReviewState::load(store).await?;
    let mut ids = match state.all_if_unindexed(store).await? {
        Some(all) => all,
        None => store.sellers().in_doubt(now).await?,
    };
    ids.sort_unstable();
    let sellers = SellerRecords::find_many(store, &ids).await?;
    let since_review =
        |records: &SellerRecords| i64::from(records.daily_requests()) - i64::from(records.activity.planned_requests);
    let planned =
        u64::try_from(state.totals.planned_requests + sellers.iter().map(since_review).sum::<i64>()).unwrap_or(0);

    let PoolStats { available, suspended, blocked, .. } = situation.agents;
    let of_system = [
        of_purchases(situation.purchases),
        match &situation.limiter_failure {
            Some(failure) => Some(ProblemDetails::LimiterUnreachable { cause: failure.to_string() }),
            None => {
                last_relay.filter(|&last| now - last > LONG_SILENCE).map(|since| ProblemDetails::SilentRelay { since })
            }
        },
        of_marketplace(situation),
        (available == 0).then_some(ProblemDetails::NoAgents { suspended, blocked }),
        damaged.map(|damaged| ProblemDetails::DamagedEvent { cause: damaged.cause.clone() }),
        (planned > capacity).then_some(ProblemDetails::Overcommitted { planned, capacity }),
    ];
    let mut problems: Vec<_> = of_system.into_iter().flatten().map(wording::of_system).collect();
    for FeedReader { name, unread_since, .. } in situation.readers.iter().filter(|reader| reader.silent) {
        problems.extend(
            unread_since.map(|since| wording::of_system(ProblemDetails::SilentReader { reader: name.clone(), since })),
        );
    }
    for destination in situation.destinations {
        problems
            .extend(of_destination(destination, now).map(|found| wording::of_destination(&destination.name, found)));
    }
    for records in &sellers {
        let found = seller_problems(records, state.restored_at, now);
        problems.extend(found.into_iter().map(|found| wording::of_seller(&records.seller.id, found)));
    }
    Ok(problems)
}

fn of_purchases(purchases: &[Purchase]) -> Option<ProblemDetails> {
    let at_risk: Vec<_> =
        purchases.iter().filter(|purchase| purchase.at_risk).map(|purchase| purchase.item_no).collect();
    let item_nos = BTreeSet::from_iter(&at_risk).into_iter().copied().take(MAX_ITEMS_NAMED).collect();
    (!at_risk.is_empty()).then_some(ProblemDetails::OrderAtRisk { count: at_risk.len() as u32, item_nos })
}

fn of_marketplace(&Situation { pool, has_backlog, now, .. }: &Situation<'_>) -> Option<ProblemDetails> {
    // With nothing left to probe with, a pause that has run out holds nothing up.
    let Some(Pause { since, until, cause, is_outage, .. }) =
        pool.pause.clone().filter(|pause| pause.until > now || has_backlog)
    else {
        let is_asking = has_backlog && !pool.paused_by_admin;
        let (since, cause) = pool.silence.clone().filter(|&(since, _)| is_asking && now - since >= TIME_TO_ANSWER)?;
        return Some(ProblemDetails::MarketplaceDown { since, cause });
    };
    match (until - since >= LONG_PAUSE, is_outage) {
        (true, true) => Some(ProblemDetails::LongOutage { since, until, cause }),
        (true, false) => Some(ProblemDetails::LongRefusal { since, until, cause }),
        (false, true) => Some(ProblemDetails::MarketplaceDown { since, cause }),
        (false, false) => None,
    }
}

fn of_destination(destination: &Destination, now: Time) -> Option<ProblemDetails> {
    let Destination { name, paused, health, lag, filter, .. } = destination;
    let cause = health.last_error.clone().unwrap_or_default();
    let follows_problems = filter.on.iter().flatten().any(|topic| *topic == Topic::Problem.to_string());
    let is_paused = health.status == DestinationStatus::Paused;
    if health.status == DestinationStatus::Gone {
        Some(ProblemDetails::DestinationGone { cause })
    } else if let Some(since) = lag.waiting_since.filter(|&since| is_paused && now - since >= LONG_PAUSE) {
        // Resuming all deliveries resumes `default` too.
        let is_own_pause = *paused && *name != DestinationName::of_default().to_string();
        Some(if is_own_pause {
            ProblemDetails::DestinationPaused { since }
        } else {
            ProblemDetails::DeliveriesPaused { since }
        })
    } else if let Some(since) = health.down_since {
        Some(ProblemDetails::DestinationDown { since, cause })
    } else if lag.failed > 0 {
        Some(ProblemDetails::FailedEvents { count: lag.failed })
    } else {
        (!cause.is_empty() && (lag.waiting > 0 || follows_problems))
            .then_some(ProblemDetails::LastDeliveryFailed { cause })
    }
}
