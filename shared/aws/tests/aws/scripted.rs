//! An AWS that gives scripted replies, beneath the SDK. No connection is made.

use std::{collections::VecDeque, sync::Arc};

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_sqs::config::{Credentials, SharedCredentialsProvider};
use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
    orchestrator::{HttpRequest, HttpResponse},
};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Clone, Debug, Default)]
pub(crate) struct Scripted {
    replies: Arc<Mutex<VecDeque<Value>>>,
    calls: Arc<Mutex<Vec<(String, Value)>>>,
}

pub(crate) fn error(kind: &str) -> Value {
    json!({"__type": kind, "message": "scripted"})
}

pub(crate) fn config_for(connector: impl HttpConnector + 'static) -> SdkConfig {
    let connector = SharedHttpConnector::new(connector);
    (SdkConfig::builder().behavior_version(BehaviorVersion::latest()).region(Region::new("us-east-1")))
        .endpoint_url("http://127.0.0.1")
        .credentials_provider(SharedCredentialsProvider::new(Credentials::new("test", "test", None, None, "test")))
        .retry_config(aws_config::retry::RetryConfig::disabled())
        .http_client(http_client_fn(move |_, _| connector.clone()))
        .build()
}

pub(crate) fn operation_of(request: &HttpRequest) -> &str {
    request.headers().get("x-amz-target").unwrap().rsplit('.').next().unwrap()
}

impl Scripted {
    pub(crate) fn replying(replies: impl IntoIterator<Item = Value>) -> Self {
        Self { replies: Arc::new(Mutex::new(replies.into_iter().collect())), calls: Arc::default() }
    }

    pub(crate) fn config(&self) -> SdkConfig {
        config_for(self.clone())
    }

    pub(crate) fn operations(&self) -> Vec<String> {
        self.calls.lock().iter().map(|(operation, _)| operation.clone()).collect()
    }

    pub(crate) fn request(&self, place: usize) -> Value {
        self.calls.lock()[place].1.clone()
    }
}

impl HttpConnector for Scripted {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let operation = operation_of(&request).to_owned();
        self.calls.lock().push((operation, serde_json::from_slice(request.body().bytes().unwrap()).unwrap()));
        let reply = self.replies.lock().pop_front().expect("a call that the script does not expect");
        let status: u16 = if reply.get("__type").is_some() { 400 } else { 200 };
        HttpConnectorFuture::ready(Ok(HttpResponse::new(status.try_into().unwrap(), reply.to_string().into())))
    }
}
