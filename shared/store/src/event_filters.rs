//! Which events or outbox entries a list or a replay is about.

use std::collections::BTreeSet;

use crawler_domain::{
    DeliveryStatus, EventSummary, Micros, OutboxId, ProductEventType, ProductOutbox, SellerId, Time, Topic,
};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

/// Which entries of an outbox to list or to replay.
#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplayFilter {
    #[serde(default)]
    pub outbox: OutboxId,
    pub status: Option<DeliveryStatus>,
    pub seller_id: Option<SellerId>,
    #[serde_as(as = "Option<Micros>")]
    pub from: Option<Time>,
    #[serde_as(as = "Option<Micros>")]
    pub to: Option<Time>,
}

impl ReplayFilter {
    pub(crate) fn matches(&self, entry: &ProductOutbox) -> bool {
        self.status.is_none_or(|status| status == entry.delivery.status)
            && self.seller_id.as_ref().is_none_or(|seller| *seller == entry.seller_id)
            && self.from.is_none_or(|from| from <= entry.created_at)
            && self.to.is_none_or(|to| entry.created_at <= to)
    }
}

/// Which events to list, by what happened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventKinds {
    pub kind: Option<ProductEventType>,
    pub topics: Option<BTreeSet<Topic>>,
}

impl EventKinds {
    pub fn matches(&self, event: &EventSummary) -> bool {
        self.kind.is_none_or(|kind| kind == event.kind)
            && self.topics.as_ref().is_none_or(|topics| !topics.is_disjoint(&event.topics))
    }
}
