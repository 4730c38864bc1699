//! Queries get this in place of the store, so that they cannot write.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::DataHash;
use derive_more::Deref;

use crate::lists::ReservationLists;
use crate::{
    StoreError,
    lists::{
        AgentLists, DueLists, EventLists, LogLists, OutboxLists, ProductLists, RunLists, SearchLists, SellerLists,
        TaskLists,
    },
    records_by_key::RecordsByKey,
    texts::Texts,
};

/// A view of the table that cannot write: reads by key, and the lists of each subject.
#[derive(Clone, Deref)]
pub struct Reader(pub(crate) RecordsByKey);

impl Reader {
    pub fn sellers(&self) -> SellerLists<'_> {
        SellerLists(self)
    }

    pub fn runs(&self) -> RunLists<'_> {
        RunLists(self)
    }

    pub fn tasks(&self) -> TaskLists<'_> {
        TaskLists(self)
    }

    pub fn products(&self) -> ProductLists<'_> {
        ProductLists(self)
    }

    pub fn search(&self) -> SearchLists<'_> {
        SearchLists(self)
    }

    pub fn events(&self) -> EventLists<'_> {
        EventLists(self)
    }

    pub fn log(&self) -> LogLists<'_> {
        LogLists(self)
    }

    pub fn outboxes(&self) -> OutboxLists<'_> {
        OutboxLists(self)
    }

    pub fn reservations(&self) -> ReservationLists<'_> {
        ReservationLists(self)
    }

    pub fn agents(&self) -> AgentLists<'_> {
        AgentLists(self)
    }

    pub fn due(&self) -> DueLists<'_> {
        DueLists(self)
    }

    pub async fn texts(&self, hashes: BTreeSet<DataHash>) -> Result<BTreeMap<DataHash, String>, StoreError> {
        Texts(&*self.table).get(hashes).await
    }
}
