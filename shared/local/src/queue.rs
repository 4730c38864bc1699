//! The work queue in memory. Losing it is safe, since leases bring the work back.

use async_trait::async_trait;
use crawler_domain::WorkId;
use crawler_engine::{Queue, QueuedWork};
use tokio::sync::mpsc::UnboundedSender;

/// Work is released only moments ahead, so whoever receives it waits out its delay.
pub(crate) struct ChannelQueue(pub(crate) UnboundedSender<QueuedWork>);

#[async_trait]
impl Queue for ChannelQueue {
    async fn send(&self, tasks: &[QueuedWork]) -> Vec<WorkId> {
        tasks.iter().filter(|&&work| self.0.send(work).is_err()).map(|work| work.id).collect()
    }
}
