//! What an admin can ask to be done.

mod events;
mod holds;
mod runs;
mod sellers;
mod switches;

use std::sync::Arc;

pub use self::sellers::{GuardChanges, SellerChanges};
use self::{
    events::EventCommands, holds::HoldCommands, runs::RunCommands, sellers::SellerCommands, switches::Switches,
};
use crate::{Context, Destination, JobRunner, Limiter, RunStarter};

pub struct Admin {
    pub sellers: SellerCommands,
    pub runs: RunCommands,
    pub events: EventCommands,
    pub holds: HoldCommands,
    pub switches: Switches,
}

impl Admin {
    pub fn new(context: Context, limiter: Arc<dyn Limiter>, destination: Option<Arc<dyn Destination>>) -> Self {
        let starter = RunStarter::new(context.clone());
        Self {
            sellers: SellerCommands { context: context.clone(), starter: starter.clone() },
            runs: RunCommands { context: context.clone(), starter },
            events: EventCommands { context: context.clone(), jobs: JobRunner::new(context.clone()), destination },
            holds: HoldCommands { context: context.clone(), jobs: JobRunner::new(context.clone()) },
            switches: Switches { context, limiter },
        }
    }
}
