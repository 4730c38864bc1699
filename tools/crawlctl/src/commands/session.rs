//! What every command that calls the API is given.

use anyhow::Result;
use crawler_contract::Job;
use serde::Serialize;

use crate::{client::Api, output::Output};

pub(crate) struct Session {
    pub(crate) api: Api,
    pub(crate) out: Output,
}

impl Session {
    /// Starts work on many products, and says how far it came.
    pub(super) async fn start_job(&self, path: &str, body: &impl Serialize, verb: &str) -> Result<()> {
        self.report_job(&self.api.post(path, body).await?, verb)
    }

    pub(super) fn report_job(&self, job: &Job, verb: &str) -> Result<()> {
        let rest = if job.done { "" } else { " so far; the rest follows in the background" };
        self.out.done(job, format!("{verb}: {}{rest}.", job.count))
    }
}
