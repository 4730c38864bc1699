use async_trait::async_trait;
use crawler_domain::WorkId;
use crawler_engine::{Queue, QueuedWork};
use tokio::sync::mpsc::UnboundedSender;

/// It ignores delays: tasks are released only moments ahead, and a waiting worker costs nothing.
pub(crate) struct ChannelQueue(pub(crate) UnboundedSender<WorkId>);

#[async_trait]
impl Queue for ChannelQueue {
    async fn send(&self, tasks: &[QueuedWork]) -> Vec<WorkId> {
        tasks.iter().map(|task| task.id).filter(|&id| self.0.send(id).is_err()).collect()
    }
}
