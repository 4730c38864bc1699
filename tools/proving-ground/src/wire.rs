//! DynamoDB with the faults that no emulator has, and a meter of what it would cost.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use async_trait::async_trait;
use crawler_engine::Clock;
use crawler_local::{Database, Wire, WireReply};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{Faults, clock::VirtualClock, faults::happens, ledger::Ledger};

/// Capacity units as dynoxide reports them, indexes included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Units {
    pub read: f64,
    pub write: f64,
}

/// A second database that receives the writes late, and answers for the index.
struct Replica {
    database: Database,
    pending: VecDeque<(Instant, String, Vec<u8>)>,
}

pub(crate) struct FaultyWire {
    database: Database,
    replica: Option<Mutex<Replica>>,
    faults: Arc<Mutex<Faults>>,
    /// Counted only once it has been set.
    pub(crate) units: Mutex<Option<Units>>,
    /// Kept while units are counted.
    pub(crate) ledger: Mutex<Ledger>,
    clock: VirtualClock,
}

impl FaultyWire {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>) -> anyhow::Result<Self> {
        let replica = (!faults.lock().index_lag.is_zero()).then(Database::in_memory).transpose()?;
        let replica = replica.map(|database| Mutex::new(Replica { database, pending: VecDeque::new() }));
        Ok(Self {
            database: Database::in_memory()?,
            replica,
            faults,
            units: Mutex::new(None),
            ledger: Mutex::default(),
            clock: VirtualClock::start(),
        })
    }

    pub(crate) fn damage(&self, partition: &str, sort: &str) {
        let update = json!({
            "TableName": "crawler",
            "Key": {"pk": {"S": partition}, "sk": {"S": sort}},
            "UpdateExpression": "SET #data = :data",
            "ExpressionAttributeNames": {"#data": "data"},
            "ExpressionAttributeValues": {":data": {"S": "{}"}},
        });
        self.write("TransactWriteItems", json!({"TransactItems": [{"Update": update}]}).to_string().as_bytes());
    }

    fn read(&self, operation: &str, body: &[u8], faults: Faults) -> WireReply {
        let is_of_index = || operation == "Query" && parse(body).get("IndexName").is_some();
        let Some(replica) = self.replica.as_ref().filter(|_| is_of_index()) else {
            return self.metered(operation, body);
        };
        let replica = &mut *replica.lock();
        let has_arrived = |(at, operation, _): &mut (Instant, String, _)| {
            at.elapsed() >= faults.index_lag || operation == "CreateTable"
        };
        while let Some((_, operation, body)) = replica.pending.pop_front_if(has_arrived) {
            replica.database.call(&operation, &body);
        }
        replica.database.call(operation, body)
    }

    fn read_in_part(&self, operation: &str, body: &[u8], faults: Faults) -> WireReply {
        let mut request = parse(body);
        if operation == "Query" {
            if let Some(start) = request.get("ExclusiveStartKey").filter(|_| fastrand::bool()) {
                return WireReply { status: 200, body: json!({"Items": [], "LastEvaluatedKey": start}).to_string() };
            }
            request["Limit"] = request["Limit"].as_u64().map(|limit| limit.min(2)).into();
            return self.read(operation, request.to_string().as_bytes(), faults);
        }
        let mut unprocessed = json!({});
        for (table, asked) in request["RequestItems"].as_object_mut().into_iter().flatten() {
            if let Some(keys) = asked["Keys"].as_array_mut().filter(|keys| keys.len() > 1) {
                fastrand::shuffle(keys);
                unprocessed[table] = json!({"Keys": keys.split_off(keys.len() / 2)});
            }
        }
        let mut reply = parse(self.read(operation, request.to_string().as_bytes(), faults).body.as_bytes());
        reply["UnprocessedKeys"] = unprocessed;
        WireReply { status: 200, body: reply.to_string() }
    }

    fn write(&self, operation: &str, body: &[u8]) -> WireReply {
        let reply = self.metered(operation, body);
        if let Some(replica) = self.replica.as_ref().filter(|_| reply.status == 200) {
            replica.lock().pending.push_back((Instant::now(), operation.to_owned(), body.to_vec()));
        }
        reply
    }

    async fn write_unreliably(&self, operation: &str, body: &[u8], faults: Faults) -> Option<WireReply> {
        if happens(faults.conflict) {
            return Some(match operation {
                "PutItem" => error("TransactionConflictException"),
                _ => cancelled_by_conflict(),
            });
        }
        faults.maybe_crash_or_stall().await;
        let (mut body, mut split_off) = (body.to_vec(), None);
        if let Some(sabotage) = faults.sabotage {
            let mut request = parse(&body);
            split_off = sabotage.spoil(&mut request);
            body = request.to_string().into_bytes();
        }
        let reply = self.write(operation, &body);
        faults.maybe_crash_or_stall().await;
        if let Some(rest) = split_off.filter(|_| reply.status == 200) {
            self.write(operation, rest.to_string().as_bytes());
        }
        (!happens(faults.lost_reply)).then_some(reply)
    }

    fn metered(&self, operation: &str, body: &[u8]) -> WireReply {
        let mut units = self.units.lock();
        let Some(units) = units.as_mut() else { return self.database.call(operation, body) };
        let mut request = parse(body);
        request["ReturnConsumedCapacity"] = "INDEXES".into();
        let reply = self.database.call(operation, request.to_string().as_bytes());
        let consumed = serde_json::from_str::<Consumed>(&reply.body).map(|reply| reply.capacity).unwrap_or_default();
        let tables = consumed.as_array().cloned().unwrap_or_else(|| vec![consumed]);
        let reported: f64 = tables.iter().filter_map(|table| table["CapacityUnits"].as_f64()).sum();
        // A write that fails its condition reports nothing and is charged all the same.
        let at_least = request["TransactItems"].as_array().map_or(1.0, |actions| 2.0 * actions.len() as f64);
        if is_read(operation) {
            units.read += reported;
        } else {
            units.write += reported.max(at_least);
            if reply.status == 200 {
                self.ledger.lock().note_write(&request, self.clock.now());
            }
        }
        reply
    }
}

#[derive(serde::Deserialize)]
struct Consumed {
    #[serde(rename = "ConsumedCapacity")]
    capacity: Value,
}

#[async_trait]
impl Wire for FaultyWire {
    async fn exchange(&self, operation: &str, body: &[u8]) -> Option<WireReply> {
        sleep(Duration::from_millis(fastrand::u64(2..=8))).await;
        let faults = *self.faults.lock();
        if faults.hang {
            std::future::pending().await
        } else if happens(faults.throttle) {
            Some(error("ProvisionedThroughputExceededException"))
        } else if !is_read(operation) {
            self.write_unreliably(operation, body, faults).await
        } else {
            let is_partial = operation != "GetItem" && happens(faults.partial_read);
            let reply = if is_partial {
                self.read_in_part(operation, body, faults)
            } else {
                self.read(operation, body, faults)
            };
            // What was read may be stale by the time it is acted on.
            Faults { crash: 0.0, stall: faults.stall / 4.0, ..faults }.maybe_crash_or_stall().await;
            Some(reply)
        }
    }
}

fn is_read(operation: &str) -> bool {
    matches!(operation, "GetItem" | "BatchGetItem" | "Query")
}

fn parse(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_default()
}

fn error(kind: &str) -> WireReply {
    WireReply {
        status: 400,
        body: json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "message": "injected"}).to_string(),
    }
}

fn cancelled_by_conflict() -> WireReply {
    let mut body = parse(error("TransactionCanceledException").body.as_bytes());
    body["CancellationReasons"] = json!([{"Code": "None"}, {"Code": "TransactionConflict"}]);
    WireReply { status: 400, body: body.to_string() }
}
