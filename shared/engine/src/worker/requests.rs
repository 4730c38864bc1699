//! The fetcher as a task uses it: counted for the run, stopped with it, and with responses kept as evidence.

use bytes::Bytes;
use crawler_domain::{Run, RunId, Tally, Task};
use crawler_marketplace::Unreadable;
use crawler_store::{Found, Reads, StoreError};

use super::{interruption::Interruption, lease::Lease};
use crate::{
    Answer, Caller, Context, Deadline, EngineError, FetchError, Fetcher, Guard, TimeLimit,
    evidence::{Evidence, EvidenceArchive},
    heartbeat::with_heartbeat,
    recorder::ReadNotes,
    runs::{EarlyEnd, end_early},
};

/// The task that a request is for.
pub(super) struct Asker<'a> {
    pub(super) task: &'a Task,
    pub(super) run: &'a Run,
    pub(super) deadline: &'a Deadline,
}

pub(super) struct TaskRequests {
    pub(super) context: Context,
    pub(super) fetcher: Fetcher,
    pub(super) evidence: EvidenceArchive,
}

impl TaskRequests {
    /// For a listing. Its lease is kept while a slow answer comes.
    pub(super) async fn fetch<T>(
        &self,
        lease: &mut Lease<'_>,
        task: &Task,
        path: &str,
        absent: &[u16],
        parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
    ) -> Result<Answer<T>, Interruption> {
        lease.renew().await?;
        let run = lease.run().clone();
        let asker = Asker { task, run: &run, deadline: lease.deadline };
        let (result, notes) =
            with_heartbeat(self.context.settings.lease / 4, lease, self.ask(asker, path, absent, parse)).await;
        lease.count(notes.tally);
        notes.warnings.into_iter().for_each(|warning| lease.warn(warning));
        result
    }

    pub(super) async fn ask<T>(
        &self,
        asker: Asker<'_>,
        path: &str,
        absent: &[u16],
        parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
    ) -> (Result<Answer<T>, Interruption>, ReadNotes) {
        let Asker { task, run, deadline } = asker;
        let guard = WhileOpen(run.id);
        let caller = Caller {
            id: task.id.to_string().into(),
            kind: task.id.kind(),
            class: run.class_of(task.id.kind()),
            limit: TimeLimit::Work(deadline),
            guard: Some(&guard),
        };
        let fetched = self.fetcher.fetch(&caller, path, absent, parse).await;
        let mut notes =
            ReadNotes { tally: Tally { requests: fetched.requests.into(), ..Tally::default() }, warnings: Vec::new() };
        let result = match fetched.result {
            Ok(answer) => Ok(answer),
            Err(error) => Err(self.interruption_for(task, error, &mut notes).await),
        };
        (result, notes)
    }

    pub(super) async fn archive(&self, lease: &mut Lease<'_>, evidence: Evidence, body: Bytes) {
        if let Some(task) = lease.work().listing_task()
            && let Some(warning) = self.keep(&task, evidence, body).await
        {
            lease.warn(warning);
        }
    }

    async fn keep(&self, task: &Task, evidence: Evidence, body: Bytes) -> Option<String> {
        let subject = task.id.item().map_or_else(|| format!("listing-{}", task.seller_id), |item| item.to_string());
        self.evidence.keep(evidence, subject, task.id.kind(), body).await
    }

    async fn interruption_for(&self, task: &Task, error: FetchError, notes: &mut ReadNotes) -> Interruption {
        match error {
            FetchError::Setback(setback) => Interruption::Setback(setback),
            FetchError::Unreadable(setback, body) => {
                notes.warnings.extend(self.keep(task, Evidence::Unreadable, body).await);
                Interruption::Setback(setback)
            }
            // A disallowed path fails the whole run, unless that has ended already.
            FetchError::Disallowed(cause) => {
                match end_early(&self.context, task.id.run(), EarlyEnd::Failed(&cause)).await {
                    Ok(()) | Err(EngineError::Illegal(_)) => Interruption::Abandoned(cause),
                    Err(error) => error.into(),
                }
            }
            FetchError::OutOfTime => Interruption::POSTPONED,
            FetchError::Withdrawn => Interruption::RunEnded,
            FetchError::Engine(error) => error.into(),
        }
    }
}

/// No request leaves for a run that has ended.
struct WhileOpen(RunId);

impl Guard for WhileOpen {
    fn add_keys(&self, reads: Reads) -> Reads {
        reads.and::<Run>(&self.0)
    }

    fn still_wants_it(&self, found: &Found) -> Result<bool, StoreError> {
        Ok(found.require::<Run>(&self.0)?.is_open())
    }
}
