//! Runs the log and each destination side by side, and starts an idle one again while others are still at work.

use std::{collections::BTreeSet, time::Duration};

use crawler_domain::{Destination, OutboxId};
use futures::{StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::{Instant, timeout_at};

use crate::{error::Result, log::Progress};

const ROUND: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) enum Lane {
    Log,
    Default,
    Added(Box<Destination>),
}

impl Lane {
    fn outbox(&self) -> Option<OutboxId> {
        match self {
            Self::Log => None,
            Self::Default => Some(OutboxId::Default),
            Self::Added(destination) => Some(destination.outbox),
        }
    }
}

pub(super) struct LaneEnd {
    pub(super) outcome: Result<Progress>,
    /// Those whose lanes should start now, as they were just read.
    pub(super) destinations: Vec<Destination>,
}

impl From<Result<Progress>> for LaneEnd {
    fn from(outcome: Result<Progress>) -> Self {
        Self { outcome, destinations: Vec::new() }
    }
}

/// Returns when every lane is idle, with the first failure.
pub(super) async fn run<'a>(has_time: impl Fn() -> bool, work: impl Fn(Lane) -> BoxFuture<'a, LaneEnd>) -> Result<()> {
    let mut running = FuturesUnordered::new();
    let mut busy = BTreeSet::new();
    let mut outcome = Ok(());
    let mut to_start = vec![Lane::Default, Lane::Log];
    let mut round_ends = Instant::now() + ROUND;
    loop {
        for lane in to_start.drain(..).filter(|lane| has_time() && busy.insert(lane.outbox())) {
            let (outbox, working) = (lane.outbox(), work(lane));
            running.push(async move { (outbox, working.await) });
        }
        match timeout_at(round_ends, running.next()).await {
            Ok(None) => return outcome,
            Ok(Some((outbox, end))) => {
                busy.remove(&outbox);
                to_start.extend(end.destinations.into_iter().map(|destination| Lane::Added(Box::new(destination))));
                // An added one starts again by way of the log, which sees whether it has been changed or deleted.
                if matches!(end.outcome, Ok(Progress::MoreToDo)) {
                    to_start.push(if outbox == Some(OutboxId::Default) { Lane::Default } else { Lane::Log });
                }
                outcome = outcome.and(end.outcome.map(drop));
            }
            Err(_) => {
                to_start = vec![Lane::Default, Lane::Log];
                round_ends = Instant::now() + ROUND;
            }
        }
    }
}
