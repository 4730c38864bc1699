//! The agents that have been stored.

use crawler_domain::UserAgent;

use crate::{StoreError, Stored, layout, pager::Pager, range::Range, records_by_key::RecordsByKey};

#[derive(Clone, Copy)]
pub struct AgentLists<'a>(pub(crate) &'a RecordsByKey);

impl AgentLists<'_> {
    /// Before the limiter is first loaded, there may be none.
    pub async fn stored(&self) -> Result<Vec<UserAgent>, StoreError> {
        Pager(self.0).all(&Range::table(layout::POOL).prefixed("AGENT#"), Stored::into_inner).await
    }
}
