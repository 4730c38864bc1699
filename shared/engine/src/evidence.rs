//! Responses that are kept for a while, to show why something changed or could not be read.

use std::{fmt::Display, sync::Arc};

use bytes::Bytes;
use crawler_domain::{DataHash, TaskType};

use crate::{Archive, Clock};

/// Why a response is archived.
#[derive(Clone, Copy)]
pub(crate) enum Evidence {
    OfChange,
    Unreadable,
}

#[derive(Clone)]
pub(crate) struct EvidenceArchive {
    pub(crate) archive: Arc<dyn Archive>,
    pub(crate) clock: Arc<dyn Clock>,
}

impl EvidenceArchive {
    /// A change is worth more than its evidence, so a failure is only the warning that this returns.
    pub(crate) async fn keep(
        &self,
        evidence: Evidence,
        subject: impl Display,
        kind: TaskType,
        body: Bytes,
    ) -> Option<String> {
        let folder = match evidence {
            Evidence::OfChange => "changes",
            Evidence::Unreadable => "unreadable",
        };
        let day = self.clock.now().date_naive();
        let key = format!("{folder}/{day}/{subject}-{kind}-{}.json", DataHash::of(&body));
        self.archive.put(&key, body).await.err().map(|error| format!("{key} was not archived: {error}"))
    }
}
