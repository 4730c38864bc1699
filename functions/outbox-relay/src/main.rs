//! The one-minute tick: releases tasks, delivers events, changes rules and takes back expired leases.

use chrono::TimeDelta;
use crawler_aws::{Function, deadline, relay_metrics};
use crawler_domain::Time;
use crawler_engine::{Clock, Deliverer, Janitor, JobRunner, OrderWatch, Queries, Relay, Scheduler, SystemClock};
use lambda_runtime::{Error, LambdaEvent, service_fn};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_TICK_TIME: TimeDelta = TimeDelta::seconds(50);

/// EventBridge's scheduled event.
#[derive(Deserialize)]
struct Tick {
    time: Option<Time>,
}

struct Handler {
    relay: Relay,
    queries: Queries,
    stack: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let handler = Function::start(build).await?;
    lambda_runtime::run(service_fn(|event| handle(&handler, event))).await
}

async fn build(function: Function) -> Result<Handler, Error> {
    let function = function.with_secrets().await?;
    let context = &function.context;
    let limiter = function.limiter().await?;
    let outlets = function.outlets()?;
    let queries = || Queries::new(context, limiter.clone(), outlets.default_kind());
    Ok(Handler {
        queries: queries(),
        relay: Relay {
            scheduler: Scheduler::new(context.clone(), limiter.clone(), function.queue()?, function.rules()?),
            deliverer: Deliverer::new(context.clone(), outlets.clone(), queries()),
            jobs: JobRunner::new(context.clone()),
            janitor: Janitor::new(context.clone()),
            orders: OrderWatch::new(context.clone()),
        },
        stack: function.env.require("CRAWLER_STACK")?.to_owned(),
    })
}

/// A failed step is a metric, not a failed invocation: the next tick is its retry.
async fn handle(Handler { relay, queries, stack }: &Handler, event: LambdaEvent<Tick>) -> Result<Value, Error> {
    let end = deadline(event.context.deadline()).min(SystemClock.now() + MAX_TICK_TIME);
    let mut errors = relay.tick(end).await;
    let status = queries.status.get().await.map_err(|error| errors.push(error)).ok();
    for error in &errors {
        tracing::error!(%error, tick = ?event.payload.time, "a step of the relay failed");
    }
    println!("{}", relay_metrics(stack, status.as_ref(), errors.len(), SystemClock.now()));
    Ok(json!({"errors": errors.iter().map(ToString::to_string).collect::<Vec<_>>()}))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_event_decodes() {
        let tick: super::Tick = serde_json::from_str(include_str!("../../../events/outbox-relay.json")).unwrap();
        assert_eq!(tick.time.unwrap().timestamp(), 1_767_582_060);
    }
}
