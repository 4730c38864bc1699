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
    pub fn now(&self) -> Time {
        self.clock.now()
    }
}
