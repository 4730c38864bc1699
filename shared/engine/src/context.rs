//! What every part of the engine needs: the store, the settings and the clock.

use std::sync::Arc;

use crawler_domain::Time;
use crawler_store::Store;

use crate::{Clock, Settings};

/// What every job that writes needs.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub settings: Arc<Settings>,
    pub clock: Arc<dyn Clock>,
}

impl Context {
    pub fn new(store: Store, settings: Arc<Settings>, clock: Arc<dyn Clock>) -> Self {
        Self { store: store.keeping_history(settings.history), settings, clock }
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }
}
