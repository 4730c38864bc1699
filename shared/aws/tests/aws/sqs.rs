use chrono::TimeDelta;
use crawler_aws::SqsQueue;
use crawler_domain::{RunId, WorkId};
use crawler_engine::{Queue, QueuedWork};
use serde_json::{Value, json};

use crate::scripted::{Scripted, error};

fn task(item: u64) -> WorkId {
    format!("{}.PRODUCT_DETAIL.{item}", RunId::derive("run")).parse().unwrap()
}

fn successful(places: impl IntoIterator<Item = usize>) -> Value {
    places
        .into_iter()
        .map(|place| json!({"Id": place.to_string(), "MessageId": "m", "MD5OfMessageBody": "x"}))
        .collect()
}

async fn send(aws: &Scripted, count: u64, delay: i64) -> Vec<WorkId> {
    let tasks: Vec<_> =
        (1..=count).map(|item| QueuedWork { id: task(item), delay: TimeDelta::seconds(delay) }).collect();
    SqsQueue::new(aws_sdk_sqs::Client::new(&aws.config()), "http://127.0.0.1/queue").send(&tasks).await
}

#[tokio::test]
async fn an_entry_that_fails_inside_a_200_is_reported_as_unsent() {
    let failed = json!([{"Id": "1", "Code": "InternalError", "SenderFault": false}]);
    let aws = Scripted::replying([json!({"Successful": successful([0, 2]), "Failed": failed})]);
    assert_eq!(send(&aws, 3, 0).await, [task(2)]);
}

#[tokio::test]
async fn batches_hold_ten_and_one_that_fails_stops_no_other() {
    let aws = Scripted::replying([error("RequestThrottled"), json!({"Successful": successful(0..2), "Failed": []})]);
    assert_eq!(send(&aws, 12, 0).await, (1..=10).map(task).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_message_is_a_task_id_and_its_delay_at_most_900_seconds() {
    let aws = Scripted::replying([json!({"Successful": successful([0]), "Failed": []})]);
    send(&aws, 1, 901).await;
    assert_eq!(
        aws.request(0)["Entries"],
        json!([{"Id": "0", "MessageBody": task(1).to_string(), "DelaySeconds": 900}])
    );
}
