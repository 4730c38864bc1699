//! DynamoDB without a server: beneath the SDK, each call goes to dynoxide.

use std::fmt;

use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture},
    orchestrator::{HttpRequest, HttpResponse},
};
use crawler_aws::DynamoTable;
use dynoxide::{Database, DynoxideError};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::scripted::{config_for, operation_of};

/// An empty table of the shape that `template.yaml` gives it.
pub(crate) fn emulated_table() -> DynamoTable {
    let key = |partition, sort| json!([{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]);
    let attributes = ["pk", "sk", "ipk", "isk"].map(|name| json!({"AttributeName": name, "AttributeType": "S"}));
    let table = json!({
        "TableName": "crawler",
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": attributes,
        "KeySchema": key("pk", "sk"),
        "GlobalSecondaryIndexes": [
            {"IndexName": "work", "KeySchema": key("ipk", "isk"), "Projection": {"ProjectionType": "KEYS_ONLY"}},
        ],
    });
    let database = Database::memory().unwrap();
    database.create_table(serde_json::from_value(table).unwrap()).unwrap();
    DynamoTable::new(aws_sdk_dynamodb::Client::new(&config_for(Emulator(database))), "crawler")
}

struct Emulator(Database);

impl fmt::Debug for Emulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("dynoxide")
    }
}

impl HttpConnector for Emulator {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let (database, body) = (&self.0, request.body().bytes().unwrap());
        let answer = match operation_of(&request) {
            "GetItem" => run(body, |request| database.get_item(request)),
            "BatchGetItem" => run(body, |request| database.batch_get_item(request)),
            "Query" => run(body, |request| database.query(request)),
            "PutItem" => run(body, |request| database.put_item(request)),
            "TransactWriteItems" => run(body, |request| database.transact_write_items(request)),
            other => panic!("the functions' roles do not allow {other}"),
        };
        let (status, body) = answer.map_or_else(|error| (error.status_code(), error.to_json()), |body| (200, body));
        HttpConnectorFuture::ready(Ok(HttpResponse::new(status.try_into().unwrap(), body.into())))
    }
}

fn run<Request: DeserializeOwned, Response: Serialize>(
    body: &[u8],
    action: impl FnOnce(Request) -> Result<Response, DynoxideError>,
) -> Result<String, DynoxideError> {
    let request =
        serde_json::from_slice(body).map_err(|error| DynoxideError::ValidationException(error.to_string()))?;
    Ok(serde_json::to_string(&action(request)?).unwrap())
}
