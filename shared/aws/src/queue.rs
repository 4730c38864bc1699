//! The work queue on SQS. A message only names its work, so a late or repeated one does no harm.

use async_trait::async_trait;
use aws_sdk_sqs::{Client, types::SendMessageBatchRequestEntry};
use crawler_domain::WorkId;
use crawler_engine::{Queue, QueuedWork};

use crate::describe;

const MAX_BATCH_SIZE: usize = 10;
const MAX_DELAY_SECONDS: i64 = 900;

pub struct SqsQueue {
    client: Client,
    url: String,
}

impl SqsQueue {
    pub fn new(client: Client, url: &str) -> Self {
        Self { client, url: url.to_owned() }
    }

    /// A batch fails entry by entry inside a 200, so only what the reply lists as successful counts as sent.
    async fn send_batch(&self, tasks: &[QueuedWork]) -> Vec<WorkId> {
        let entries = tasks.iter().enumerate().filter_map(|(place, task)| {
            let entry = SendMessageBatchRequestEntry::builder().id(place.to_string()).message_body(task.id.to_string());
            entry.delay_seconds(task.delay.num_seconds().clamp(0, MAX_DELAY_SECONDS) as i32).build().ok()
        });
        let sent = match self
            .client
            .send_message_batch()
            .queue_url(&self.url)
            .set_entries(Some(entries.collect()))
            .send()
            .await
        {
            Ok(reply) => {
                reply.failed.iter().for_each(|failure| tracing::warn!(code = failure.code, "SQS refused a task"));
                reply.successful
            }
            Err(error) => {
                tracing::error!(error = describe(&error), "SQS refused a batch of tasks");
                Vec::new()
            }
        };
        let unsent =
            tasks.iter().enumerate().filter(|(place, _)| sent.iter().all(|entry| entry.id != place.to_string()));
        unsent.map(|(_, task)| task.id).collect()
    }
}

#[async_trait]
impl Queue for SqsQueue {
    async fn send(&self, tasks: &[QueuedWork]) -> Vec<WorkId> {
        let mut unsent = Vec::new();
        for batch in tasks.chunks(MAX_BATCH_SIZE) {
            unsent.extend(self.send_batch(batch).await);
        }
        unsent
    }
}
