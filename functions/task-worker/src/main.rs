//! Does the tasks in a batch of SQS messages, side by side.

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent, SqsMessage};
use crawler_aws::{Function, deadline};
use crawler_domain::{InvalidValue, WorkId};
use crawler_engine::{Deadline, Worker};
use lambda_runtime::{Error, LambdaEvent, service_fn};

/// About half of a request's time goes to the SDK, which allocates a great deal.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let worker = Function::start(build).await?;
    lambda_runtime::run(service_fn(|event| handle(&worker, event))).await
}

async fn build(function: Function) -> Result<Worker, Error> {
    let function = function.with_secrets().await?;
    Ok(Worker::new(function.context.clone(), function.fetcher(function.limiter().await?)?, function.archive()?))
}

/// A reported message comes again, and in the end goes to the dead-letter queue. Waiting for budget is never one.
async fn handle(worker: &Worker, event: LambdaEvent<SqsEvent>) -> Result<SqsBatchResponse, Error> {
    let messages = event.payload.records;
    let deadline = Deadline::At(deadline(event.context.deadline()));
    let outcomes = futures::future::join_all(messages.iter().map(|message| work(worker, message, &deadline))).await;
    let mut response = SqsBatchResponse::default();
    for (message, outcome) in messages.iter().zip(outcomes) {
        if let Err(error) = outcome {
            let task = task_in(message).ok().map(|task| task.to_string());
            tracing::error!(messageId = message.message_id, taskId = task, %error, "a message failed");
            response.add_failure(message.message_id.clone().unwrap_or_default());
        }
    }
    Ok(response)
}

async fn work(worker: &Worker, message: &SqsMessage, deadline: &Deadline) -> Result<(), Error> {
    Ok(worker.work(task_in(message)?, deadline).await?)
}

fn task_in(message: &SqsMessage) -> Result<WorkId, InvalidValue> {
    message.body.as_deref().unwrap_or_default().parse()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_event_decodes() {
        let event: SqsEvent = serde_json::from_str(include_str!("../../../events/task-worker.json")).unwrap();
        let work = task_in(&event.records[0]).unwrap();
        assert!(matches!(work, WorkId::Task(task) if task.item().unwrap().get() == 117_005_038), "{work}");
    }
}
