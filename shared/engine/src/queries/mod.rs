//! What an admin can look at, in the contract's types. It is read through a view of the store that cannot write.

mod advice;
mod agents;
mod concurrent;
mod events;
mod problems;
mod products;
mod runs;
mod sellers;
mod status;

use std::sync::Arc;

use self::{
    agents::AgentQueries, events::EventQueries, products::ProductQueries, runs::RunQueries, sellers::SellerQueries,
    status::StatusQueries,
};
use crate::{Context, Limiter, StorageWatch, agents::AgentReports};

pub struct Queries {
    pub sellers: SellerQueries,
    pub runs: RunQueries,
    pub products: ProductQueries,
    pub events: EventQueries,
    pub agents: AgentQueries,
    pub status: StatusQueries,
}

impl Queries {
    pub fn new(context: &Context, limiter: Arc<dyn Limiter>, has_destination: bool) -> Self {
        let store = context.store.reader();
        let clock = context.clock.clone();
        let settings = context.settings.clone();
        let agents = AgentReports::new(store.clone(), limiter);
        Self {
            sellers: SellerQueries { store: store.clone(), clock: clock.clone() },
            runs: RunQueries { store: store.clone(), clock: clock.clone() },
            products: ProductQueries { store: store.clone() },
            events: EventQueries { store: store.clone() },
            agents: AgentQueries { reports: agents.clone(), clock: clock.clone() },
            status: StatusQueries { store, clock, agents, settings, has_destination, storage: None },
        }
    }

    #[must_use]
    pub fn watching(mut self, storage: Arc<dyn StorageWatch>) -> Self {
        self.status.storage = Some(storage);
        self
    }
}
