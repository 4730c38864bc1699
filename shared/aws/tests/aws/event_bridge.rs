use crawler_aws::{EventBridgeRules, EventBus};
use crawler_contract as contract;
use crawler_domain::{RulePayload, Schedule, Seller, Time};
use crawler_engine::{DeliveryError, Message, Outlet, RuleError, Rules};
use serde_json::{Value, json};

use crate::scripted::{Scripted, error};

const TRIGGER: &str = "arn:aws:lambda:us-east-1:123456789012:function:trigger";

fn rules(aws: &Scripted) -> EventBridgeRules {
    EventBridgeRules::new(aws_sdk_eventbridge::Client::new(&aws.config()))
}

async fn ensure(aws: &Scripted) -> Result<(), RuleError> {
    let seller = Seller::register("shop".parse().unwrap(), "Shop".parse().unwrap(), Time::UNIX_EPOCH);
    let (schedule, _) = Schedule::register(&seller, "mustit-crawler-shop".parse().unwrap(), Time::UNIX_EPOCH).unwrap();
    rules(aws).ensure(&schedule, &RulePayload::of(&schedule, TRIGGER)).await
}

fn rule(expression: &str, state: &str) -> Value {
    json!({"ScheduleExpression": expression, "State": state})
}

fn targets() -> Value {
    let input = json!({"InputPathsMap": {"time": "$.time"}, "InputTemplate": r#"{"sellerId":"shop","time":"<time>"}"#});
    json!([{"Id": "schedule-trigger", "Arn": TRIGGER, "InputTransformer": input}])
}

#[tokio::test]
async fn a_new_rule_gets_a_target_that_passes_on_the_firings_time() {
    let aws = Scripted::replying([error("ResourceNotFoundException"), json!({}), json!({"Targets": []}), json!({})]);
    ensure(&aws).await.unwrap();
    assert_eq!(aws.operations(), ["DescribeRule", "PutRule", "ListTargetsByRule", "PutTargets"]);
    assert_eq!(
        (&aws.request(1)["ScheduleExpression"], &aws.request(3)["Targets"]),
        (&json!("rate(1 day)"), &targets())
    );
}

#[tokio::test]
async fn a_rule_is_written_only_if_it_differs() {
    for (current, writes) in [
        (rule("rate(1 day)", "ENABLED"), 0),
        (rule("rate(2 days)", "ENABLED"), 1),
        (rule("rate(1 day)", "DISABLED"), 1),
    ] {
        let aws = Scripted::replying([current, json!({"Targets": targets()}), json!({"Targets": targets()})]);
        ensure(&aws).await.unwrap();
        assert_eq!(aws.operations().iter().filter(|operation| operation.starts_with("Put")).count(), writes);
    }
}

#[tokio::test]
async fn the_quota_of_rules_is_a_permanent_failure_that_names_it() {
    let aws = Scripted::replying([error("ResourceNotFoundException"), error("LimitExceededException")]);
    assert!(matches!(ensure(&aws).await, Err(RuleError::Permanent(cause)) if cause.contains("quota of rules")));
}

#[tokio::test]
async fn a_target_that_fails_inside_a_200_is_a_failure() {
    let failed = json!({"FailedEntryCount": 1, "FailedEntries": [{"ErrorCode": "ConcurrentModificationException"}]});
    let aws = Scripted::replying([rule("rate(1 day)", "ENABLED"), json!({"Targets": []}), failed.clone()]);
    assert!(matches!(ensure(&aws).await, Err(RuleError::Transient(cause)) if cause.contains("ConcurrentModification")));
    assert!(rules(&Scripted::replying([failed])).remove(&"rule".parse().unwrap()).await.is_err());
}

#[tokio::test]
async fn targets_go_before_their_rule_and_a_missing_rule_is_no_error() {
    for reply in [json!({}), error("ResourceNotFoundException")] {
        let aws = Scripted::replying([reply.clone(), reply]);
        rules(&aws).remove(&"rule".parse().unwrap()).await.unwrap();
        assert_eq!(aws.operations(), ["RemoveTargets", "DeleteRule"]);
    }
}

async fn publish(aws: &Scripted, description: &str) -> Result<String, DeliveryError> {
    let product =
        contract::Product { item_no: 7, description: Some(description.to_owned()), ..contract::Product::default() };
    let data = contract::EventData {
        version: 3,
        reason: crawler_domain::EventReason::Changed,
        changes: Vec::new(),
        previous_price: None,
        product,
    };
    let event = contract::Event {
        id: "e1".into(),
        kind: contract::EventType::ProductUpdated,
        timestamp: Time::UNIX_EPOCH,
        data,
    };
    let bus = EventBus::new(aws_sdk_eventbridge::Client::new(&aws.config()), "shop-bus", "https://api.example/");
    bus.send(Message::Event(&event), Time::UNIX_EPOCH).await.outcome
}

#[tokio::test]
async fn an_event_too_large_for_the_bus_points_to_the_api() {
    for (description, href) in
        [("짧다".to_owned(), Value::Null), ("길".repeat(90_000), json!("https://api.example/v1/events/e1"))]
    {
        let aws = Scripted::replying([json!({}), json!({})]);
        publish(&aws, &description).await.unwrap();
        let entry = &aws.request(1)["Entries"][0];
        let data = &serde_json::from_str::<Value>(entry["Detail"].as_str().unwrap()).unwrap()["data"];
        assert_eq!(
            (&entry["DetailType"], &data["version"], &data["product"]["itemNo"]),
            (&json!("PRODUCT_UPDATED"), &json!(3), &json!(7))
        );
        assert_eq!((&data["href"], data["product"]["description"].is_string()), (&href, href.is_null()));
    }
}

#[tokio::test]
async fn nothing_is_put_on_a_bus_that_does_not_exist() {
    let aws = Scripted::replying([error("ResourceNotFoundException")]);
    assert!(matches!(publish(&aws, "").await, Err(DeliveryError::Unreachable(cause)) if cause.contains("shop-bus")));
}

#[tokio::test]
async fn a_busy_bus_is_down_and_only_a_faulty_event_is_refused() {
    for (code, is_down) in [
        ("ThrottlingException", true),
        ("InternalFailure", true),
        ("InternalException", true),
        ("MalformedDetail", false),
    ] {
        for reply in [json!({"FailedEntryCount": 1, "Entries": [{"ErrorCode": code}]}), error(code)] {
            let failure = publish(&Scripted::replying([json!({}), reply]), "").await.unwrap_err();
            assert_eq!(matches!(failure, DeliveryError::Unreachable(_)), is_down, "{failure}");
            assert!(failure.to_string().contains(code), "{failure}");
        }
    }
}
