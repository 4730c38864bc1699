//! Sends product events to the destination.

mod dispatcher;
mod product_sender;
mod webhook;

use std::sync::Arc;

pub use self::webhook::Webhook;
use self::{dispatcher::Dispatcher, product_sender::ProductSender};
use crate::{Context, Deadline, Destination, error::Result};

pub struct Deliverer {
    context: Context,
    /// With none, events are recorded and wait.
    destination: Option<Arc<dyn Destination>>,
}

impl Deliverer {
    pub fn new(context: Context, destination: Option<Arc<dyn Destination>>) -> Self {
        Self { context, destination }
    }

    /// Delivers until nothing is due or time is up.
    pub async fn deliver_due(&self, deadline: &Deadline) -> Result<()> {
        let Some(destination) = self.destination.as_deref() else { return Ok(()) };
        Dispatcher::new().run(&ProductSender::new(&self.context, destination, deadline)).await
    }
}
