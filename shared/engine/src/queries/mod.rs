//! What an admin can look at, in the contract's types. It is read through a view of the store that cannot write.

mod advice;
mod agents;
mod concurrent;
mod destinations;
mod events;

mod forecast;
mod holds;
mod keys;
mod offers;
mod orders;
mod problems;
mod products;
mod readers;
mod runs;
mod seller_problems;
mod sellers;
mod status;
mod wording;

use std::sync::Arc;

use crawler_domain::DestinationKind;

use self::offers::OfferQueries;
use self::orders::OrderQueries;
use self::readers::ReaderQueries;
pub(crate) use self::seller_problems::seller_problems;
use self::{
    agents::AgentQueries, destinations::DestinationQueries, events::EventQueries, forecast::Forecaster,
    holds::HoldQueries, keys::KeyQueries, products::ProductQueries, runs::RunQueries, sellers::SellerQueries,
    status::StatusQueries,
};
use crate::{Context, Limiter, LocalDisk, agents::AgentReports};

pub struct Queries {
    pub sellers: SellerQueries,
    pub runs: RunQueries,
    pub products: ProductQueries,
    pub events: EventQueries,
    pub holds: HoldQueries,
    pub destinations: DestinationQueries,
    pub agents: AgentQueries,
    pub keys: KeyQueries,
    pub offers: OfferQueries,
    pub orders: OrderQueries,
    pub readers: ReaderQueries,
    pub status: StatusQueries,
}

impl Queries {
    /// `default_kind` is that of the destination in the settings, if there is one.
    pub fn new(context: &Context, limiter: Arc<dyn Limiter>, default_kind: Option<DestinationKind>) -> Self {
        let store = context.store.reader();
        let clock = context.clock.clone();
        let settings = context.settings.clone();
        let agents = AgentReports::new(store.clone(), limiter.clone());
        let forecaster = Forecaster { store: store.clone(), clock: clock.clone(), settings: settings.clone(), limiter };
        let destinations = DestinationQueries { store: store.clone(), clock: clock.clone(), default_kind };
        let orders = OrderQueries { store: store.clone(), clock: clock.clone() };
        let readers = ReaderQueries { store: store.clone(), clock: clock.clone() };
        Self {
            sellers: SellerQueries { store: store.clone(), forecaster: forecaster.clone(), clock: clock.clone() },
            runs: RunQueries { store: store.clone(), forecaster: forecaster.clone(), clock: clock.clone() },
            products: ProductQueries { store: store.clone(), clock: clock.clone() },
            events: EventQueries { store: store.clone(), clock: clock.clone() },
            holds: HoldQueries { store: store.clone(), clock: clock.clone() },
            destinations: destinations.clone(),
            keys: KeyQueries { store: store.clone() },
            agents: AgentQueries { reports: agents.clone(), clock: clock.clone() },
            offers: OfferQueries { store: store.clone() },
            orders: orders.clone(),
            readers: readers.clone(),
            status: StatusQueries {
                store,
                clock,
                agents,
                settings,
                forecaster,
                destinations,
                orders,
                readers,
                disk: None,
            },
        }
    }

    #[must_use]
    pub fn on_disk(mut self, disk: Arc<dyn LocalDisk>) -> Self {
        self.status.disk = Some(disk);
        self
    }
}
