//! What an admin can ask to be done.

mod demand;
mod departures;
mod destinations;
mod events;
mod holds;
mod keys;
mod offers;
mod runs;
mod sellers;
mod switches;

use std::sync::Arc;

use self::offers::OfferCommands;
use self::{
    demand::DemandCommands, departures::DepartureCommands, destinations::DestinationCommands, events::EventCommands,
    holds::HoldCommands, keys::KeyCommands, runs::RunCommands, sellers::SellerCommands, switches::Switches,
};
pub use self::{
    destinations::{Address, DestinationChanges, NewDestination, Start},
    holds::Seen,
    sellers::{GuardChanges, SellerChanges},
};
use crate::{Context, JobRunner, Limiter, Outlets, RunStarter};

pub struct Admin {
    pub sellers: SellerCommands,
    pub departures: DepartureCommands,
    pub keys: KeyCommands,
    pub runs: RunCommands,
    pub events: EventCommands,
    pub destinations: DestinationCommands,
    pub holds: HoldCommands,
    pub demand: DemandCommands,
    pub offers: OfferCommands,
    pub switches: Switches,
}

impl Admin {
    pub fn new(context: Context, limiter: Arc<dyn Limiter>, outlets: Outlets) -> Self {
        let starter = RunStarter::new(context.clone());
        Self {
            sellers: SellerCommands {
                context: context.clone(),
                starter: starter.clone(),
                jobs: JobRunner::new(context.clone()),
            },
            departures: DepartureCommands { context: context.clone(), jobs: JobRunner::new(context.clone()) },
            keys: KeyCommands { context: context.clone() },
            runs: RunCommands { context: context.clone(), starter },
            events: EventCommands { context: context.clone(), jobs: JobRunner::new(context.clone()) },
            destinations: DestinationCommands {
                context: context.clone(),
                outlets,
                jobs: JobRunner::new(context.clone()),
            },
            holds: HoldCommands { context: context.clone(), jobs: JobRunner::new(context.clone()) },
            demand: DemandCommands { store: context.store.clone() },
            offers: OfferCommands { context: context.clone(), jobs: JobRunner::new(context.clone()) },
            switches: Switches { context, limiter },
        }
    }
}
