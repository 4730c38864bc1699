//! What DynamoDB answers under load, and no emulator does.

use aws_sdk_dynamodb::{
    Client,
    config::{Builder, retry::RetryConfig},
};
use crawler_aws::DynamoTable;
use crawler_store::{Action, Condition, Item, Key, Table, TableError};
use serde_json::{Value, json};

use crate::scripted::{Scripted, error};

fn table(aws: &Scripted) -> DynamoTable {
    // This client would put its own number of attempts in place of the shared one.
    let config = Builder::from(&aws.config()).retry_config(RetryConfig::disabled());
    DynamoTable::new(Client::from_conf(config.build()), "crawler")
}

fn batch(read: &[&str], unprocessed: &[&str]) -> Value {
    let keys =
        |sorts: &[&str]| sorts.iter().map(|sort| json!({"pk": {"S": "p"}, "sk": {"S": sort}})).collect::<Vec<_>>();
    json!({"Responses": {"crawler": keys(read)}, "UnprocessedKeys": {"crawler": {"Keys": keys(unprocessed)}}})
}

#[tokio::test]
async fn unprocessed_keys_are_asked_for_again_but_not_for_ever() {
    let keys = [Key::new("p", "a"), Key::new("p", "b")].into();
    let aws = Scripted::replying([batch(&["a"], &["b"]), batch(&[], &["b"]), batch(&["b"], &[])]);
    assert_eq!(table(&aws).get_many(&keys).await.unwrap().len(), 2);
    let asked = &aws.request(2)["RequestItems"]["crawler"];
    assert_eq!((asked["Keys"].as_array().unwrap().len(), &asked["ConsistentRead"]), (1, &json!(true)));

    let aws = Scripted::replying(vec![batch(&[], &["a", "b"]); 20]);
    assert!(matches!(table(&aws).get_many(&keys).await, Err(TableError::Unavailable(_))));
}

#[tokio::test]
async fn a_failed_write_says_whether_to_try_again() {
    let cancelled = |codes: [&str; 2]| json!({"__type": "TransactionCanceledException", "CancellationReasons": codes.map(|code| json!({"Code": code}))});
    let (unavailable, failed) = (TableError::Unavailable(String::new()), TableError::Failed(String::new()));
    for (actions, reply, expected) in [
        (2, cancelled(["None", "TransactionConflict"]), TableError::Collided),
        (2, cancelled(["ThrottlingError", "None"]), TableError::Collided),
        (2, cancelled(["TransactionConflict", "ConditionalCheckFailed"]), TableError::ConditionFailed),
        (2, cancelled(["ValidationError", "None"]), failed.clone()),
        (2, error("TransactionInProgressException"), TableError::Collided),
        (2, error("InternalServerError"), unavailable.clone()),
        (1, error("TransactionConflictException"), TableError::Collided),
        (1, error("ThrottlingException"), unavailable),
        (1, error("AccessDeniedException"), failed),
    ] {
        let put = |sort| Action::Put(Item { key: Key::new("p", sort), ..Item::default() }, Condition::None);
        let actions: Vec<_> = (0..actions).map(put).collect();
        let failure = table(&Scripted::replying([reply.clone()])).write(&actions).await.unwrap_err();
        assert_eq!(std::mem::discriminant(&failure), std::mem::discriminant(&expected), "{reply}: {failure}");
    }
}
