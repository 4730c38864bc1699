//! DynamoDB without a server: the SDK's HTTP client is replaced by calls into dynoxide.

use std::{
    fmt,
    fs::OpenOptions,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use async_trait::async_trait;
use aws_sdk_dynamodb::config::{
    BehaviorVersion, IdentityCache, Region, StalledStreamProtectionConfig,
    retry::{RetryConfig, RetryPartition},
    timeout::TimeoutConfig,
};
use aws_smithy_runtime_api::client::{
    http::{HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn},
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
};
use aws_smithy_types::body::SdkBody;
use crawler_engine::{LocalDisk, ServiceError};
use crawler_store::Store;
use dynoxide::DynoxideError;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{LocalError, error::AtPath, watch::DiskWatch};

const TABLE: &str = "crawler";

pub struct WireReply {
    pub status: u16,
    pub body: String,
}

/// What lies beneath the SDK: the database, or something that stands in front of it.
#[async_trait]
pub trait Wire: Send + Sync {
    /// Nothing means that the connection broke.
    async fn exchange(&self, operation: &str, body: &[u8]) -> Option<WireReply>;
}

#[derive(Clone)]
pub struct Database {
    inner: dynoxide::Database,
    is_unflushed: Arc<AtomicBool>,
    pub(crate) watch: Arc<DiskWatch>,
    /// SQLite's write-ahead log, unless the database is in memory.
    log: Option<PathBuf>,
}

impl Database {
    pub fn in_memory() -> Result<Self, LocalError> {
        let inner = dynoxide::Database::memory().at(Path::new(":memory:"))?;
        Ok(Self { inner, is_unflushed: Arc::default(), watch: Arc::default(), log: None })
    }

    /// A commit survives the process at once, and a power cut from the next [`Self::flush`].
    pub(crate) fn open(path: &Path) -> Result<Self, LocalError> {
        let inner = dynoxide::Database::new(utf8(path)?).at(path)?;
        // This is dynoxide's only way to set SQLite's `synchronous = NORMAL`.
        inner.disable_bulk_loading().at(path)?;
        Ok(Self {
            inner,
            is_unflushed: Arc::new(true.into()),
            watch: Arc::default(),
            log: Some(format!("{}-wal", utf8(path)?).into()),
        })
    }

    pub(crate) fn flush(&self) -> Result<(), LocalError> {
        let Some(log) = self.log.as_ref().filter(|_| self.is_unflushed.swap(false, Ordering::SeqCst)) else {
            return Ok(());
        };
        let flushed = OpenOptions::new().write(true).open(log).and_then(|file| file.sync_data());
        let keep_trying = |error: &io::Error| {
            self.is_unflushed.store(true, Ordering::SeqCst);
            self.watch.note_failed_write("the database", error);
        };
        flushed.inspect_err(keep_trying).at(log)
    }

    pub(crate) fn copy_to(&self, path: &Path) -> Result<(), LocalError> {
        self.inner.vacuum_into(utf8(path)?).at(path)
    }

    pub(crate) fn delete_expired(&self) -> Result<usize, DynoxideError> {
        self.inner.sweep_ttl()
    }

    /// Answers one request of DynamoDB's JSON protocol.
    pub fn call(&self, operation: &str, body: &[u8]) -> WireReply {
        let database = &self.inner;
        let answer = match operation {
            "GetItem" => run(body, |request| database.get_item(request)),
            "BatchGetItem" => run(body, |request| database.batch_get_item(request)),
            "Query" => run(body, |request| database.query(request)),
            "PutItem" => run(body, |request| database.put_item(request)),
            "TransactWriteItems" => {
                run(body, |mut request: dynoxide::actions::transact_write_items::TransactWriteItemsRequest| {
                    // Each transaction would walk ten minutes of cached tokens. The store recognises its own retries.
                    request.client_request_token = None;
                    database.transact_write_items(request)
                })
            }
            "CreateTable" => run(body, |request| database.create_table(request)),
            "UpdateTimeToLive" => run(body, |request| database.update_time_to_live(request)),
            other => {
                Err(DynoxideError::ValidationException(format!("{other} is not an operation that the store uses")))
            }
        };
        let is_write = !matches!(operation, "GetItem" | "BatchGetItem" | "Query");
        if is_write {
            self.is_unflushed.store(true, Ordering::SeqCst);
        }
        match answer {
            Ok(body) => WireReply { status: 200, body },
            // On AWS a 500 passes. Here it is SQLite's word that the file is damaged or the disk full.
            Err(error) if error.status_code() == 500 => {
                if is_write {
                    self.watch.note_failed_write("the database", &error);
                } else {
                    self.watch.note_damage(&error);
                }
                WireReply {
                    status: 400,
                    body: json!({"__type": "StorageFailure", "message": error.to_string()}).to_string(),
                }
            }
            Err(error) => WireReply { status: error.status_code(), body: error.to_json() },
        }
    }
}

fn run<Request: DeserializeOwned, Response: Serialize>(
    body: &[u8],
    action: impl FnOnce(Request) -> Result<Response, DynoxideError>,
) -> Result<String, DynoxideError> {
    let invalid = |error: serde_json::Error| DynoxideError::ValidationException(error.to_string());
    serde_json::to_string(&action(serde_json::from_slice(body).map_err(invalid)?)?).map_err(invalid)
}

fn utf8(path: &Path) -> Result<&str, LocalError> {
    path.to_str().ok_or_else(|| LocalError::file(path, "the path is not UTF-8"))
}

#[async_trait]
impl Wire for Database {
    /// A call is shorter than a hop to another thread, so it runs in place, after giving other tasks a turn.
    async fn exchange(&self, operation: &str, body: &[u8]) -> Option<WireReply> {
        tokio::task::yield_now().await;
        Some(self.call(operation, body))
    }
}

/// A store whose SDK client talks to `wire`, making up to `attempts` tries of each call.
pub fn connect(wire: Arc<dyn Wire>, attempts: u32) -> Store {
    let connector = SharedHttpConnector::new(Connector(wire));
    let config = aws_sdk_dynamodb::Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::from_static("local"))
        .endpoint_url("http://127.0.0.1")
        .allow_no_auth()
        .identity_cache(IdentityCache::no_cache())
        .http_client(http_client_fn(move |_, _| connector.clone()))
        .retry_config(RetryConfig::standard().with_max_attempts(attempts))
        // By default every client in a process draws on one budget of retries.
        .retry_partition(RetryPartition::custom("embedded").build())
        .timeout_config(TimeoutConfig::disabled())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    Store::new(aws_sdk_dynamodb::Client::from_conf(config.build()), TABLE)
}

struct Connector(Arc<dyn Wire>);

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("embedded DynamoDB")
    }
}

impl HttpConnector for Connector {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let wire = self.0.clone();
        HttpConnectorFuture::new(async move {
            let target = request.headers().get("x-amz-target").unwrap_or_default();
            let operation = target.rsplit('.').next().unwrap_or_default();
            let reply = wire.exchange(operation, request.body().bytes().unwrap_or_default()).await;
            let reply = reply.ok_or_else(|| ConnectorError::io("the connection broke".into()))?;
            let status = reply.status.try_into().map_err(|error| ConnectorError::other(Box::new(error), None))?;
            Ok(HttpResponse::new(status, SdkBody::from(reply.body)))
        })
    }
}

impl LocalDisk for Database {
    fn trouble(&self) -> Option<String> {
        self.watch.trouble()
    }

    fn flush(&self) -> Result<(), ServiceError> {
        Self::flush(self).map_err(|error| ServiceError::new("the disk", error))
    }
}
