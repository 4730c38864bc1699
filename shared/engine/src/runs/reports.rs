//! A run together with its tally, which is a record of its own.

use crawler_domain::{Run, RunId, Subject, Tally};
use crawler_store::{Reader, Reads, Stored, StoredTally};

use crate::{EngineError, error::Result};

pub struct RunReport {
    pub run: Run,
    pub tally: Tally,
}

impl RunReport {
    /// Those of `ids` that exist. A tally is read after its run, so an ended run shows its final counts.
    pub(crate) async fn load_many(store: &Reader, ids: &[RunId]) -> Result<Vec<Self>> {
        let runs = store.get_many::<Run>(ids).await?;
        let tallies = store.fetch(runs.iter().fold(Reads::default(), |reads, run| reads.and_tally(run.id))).await?;
        Ok(runs.into_iter().map(|run| Self { tally: tallies.tally(run.id), run: run.into_inner() }).collect())
    }
}

/// A run that is open, or still has tasks to end.
pub(crate) struct UnsettledRun {
    pub(crate) run: Stored<Run>,
    pub(crate) tally: StoredTally,
}

impl UnsettledRun {
    /// Those that the index lists, and those of `also`.
    pub(crate) async fn load_all(store: &Reader, also: &[RunId]) -> Result<Vec<Self>> {
        let mut ids = store.runs().unsettled().await?;
        ids.retain(|id| !also.contains(id));
        ids.extend(also);
        let reads = ids.iter().fold(Reads::default(), |reads, id| reads.and::<Run>(id).and_tally(*id));
        let found = store.fetch(reads).await?;
        let mut runs = Vec::new();
        for (id, tally) in ids.into_iter().filter_map(|id| Some((id, found.unsettled_tally(id)?))) {
            runs.extend(found.get(&id)?.map(|run| Self { run, tally }));
        }
        Ok(runs)
    }
}

pub(crate) async fn load_run(store: &Reader, id: RunId) -> Result<Stored<Run>> {
    store.get(&id).await?.ok_or_else(|| EngineError::not_found(Subject::Run, id))
}

pub(crate) async fn load_tally(store: &Reader, id: RunId) -> Result<Tally> {
    Ok(store.fetch(Reads::default().and_tally(id)).await?.tally(id))
}
