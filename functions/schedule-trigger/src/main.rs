//! Starts a seller's run when its EventBridge rule fires.

use crawler_aws::Function;
use crawler_domain::{SellerId, Time};
use crawler_engine::RunStarter;
use lambda_runtime::{Error, LambdaEvent, service_fn};
use serde::Deserialize;
use serde_json::{Value, json};

/// What the rule's input transformer makes of the event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Firing {
    seller_id: String,
    time: Time,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let starter = Function::start(async |function| Ok(RunStarter::new(function.context))).await?;
    lambda_runtime::run(service_fn(|event| handle(&starter, event))).await
}

async fn handle(starter: &RunStarter, event: LambdaEvent<Firing>) -> Result<Value, Error> {
    use crawler_engine::Firing::{Ignored, Repeated, Skipped, Started};

    let seller: SellerId = event.payload.seller_id.parse()?;
    let (outcome, run) = match starter.fire(&seller, event.payload.time).await? {
        Started(run) => ("started", Some(run.to_string())),
        Skipped(run) => ("skipped", Some(run.to_string())),
        Repeated => ("repeated", None),
        Ignored => ("ignored", None),
    };
    tracing::info!(sellerId = %seller, executionId = run, outcome, "a rule fired");
    Ok(json!({"outcome": outcome, "executionId": run}))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_event_decodes() {
        let firing: super::Firing =
            serde_json::from_str(include_str!("../../../events/schedule-trigger.json")).unwrap();
        assert_eq!((firing.seller_id.as_str(), firing.time.timestamp()), ("sampleshop", 1_767_582_000));
    }
}
