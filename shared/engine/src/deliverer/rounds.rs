//! Runs the lining up of new events beside the sending to each destination.
//!
//! While a slow receiver keeps one destination busy, a new round starts every second, so that later events wait for nobody.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use crawler_domain::Destination;
use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::{Instant, timeout_at};

use crate::{error::Result, log::Progress};

const ROUND: Duration = Duration::from_secs(1);

/// Returns when nothing is left to do, with the first failure. `line_up` says which destinations there are.
pub(super) async fn run<'a>(
    has_time: impl Fn() -> bool,
    line_up: impl Fn() -> BoxFuture<'a, (Vec<Destination>, Result<Progress>)>,
    deliver_to: impl Fn(Destination) -> BoxFuture<'a, Result<Progress>>,
) -> Result<()> {
    let mut running = FuturesUnordered::new();
    // Each job is known by its destination's outbox. Lining up has none.
    let mut busy = BTreeSet::new();
    let mut wanted = BTreeMap::from([(None, None)]);
    let mut outcome = Ok(());
    let mut round_ends = Instant::now() + ROUND;
    loop {
        for (job, destination) in wanted.extract_if(.., |job, _| has_time() && busy.insert(*job)) {
            let working = match destination {
                Some(destination) => deliver_to(destination).map(|progress| (Vec::new(), progress)).boxed(),
                None => line_up(),
            };
            running.push(async move { (job, working.await) });
        }
        match timeout_at(round_ends, running.next()).await {
            Ok(None) => return outcome,
            Ok(Some((job, (destinations, progress)))) => {
                busy.remove(&job);
                wanted
                    .extend(destinations.into_iter().map(|destination| (Some(destination.outbox), Some(destination))));
                if matches!(progress, Ok(Progress::MoreToDo)) {
                    wanted.insert(None, None);
                }
                outcome = outcome.and(progress.map(drop));
            }
            Err(_) => {
                wanted.insert(None, None);
                round_ends = Instant::now() + ROUND;
            }
        }
    }
}
