//! The one connection to Redis or Valkey, which is replaced whenever it fails.

use std::time::{Duration, SystemTime};

use crawler_engine::{BadSetting, ServiceError};
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionInfo, FromRedisValue, IntoConnectionInfo, RedisError, RedisResult,
    Value, aio::MultiplexedConnection, cluster::ClusterClient, cluster_async::ClusterConnection,
};
use tokio::{sync::Mutex, time::timeout};

use crate::IamLogin;

const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// After start-up, a small function makes its TLS handshake on a fraction of a CPU.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(6);

/// A socket can die without a word while a function is frozen. A ping finds that out sooner than a call would.
const PING_AFTER_IDLE: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_millis(400);

#[derive(Clone)]
enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

pub struct RedisLink {
    address: ConnectionInfo,
    is_cluster: bool,
    login: Option<IamLogin>,
    /// With when it was last handed out.
    connection: Mutex<Option<(Connection, SystemTime)>>,
}

impl RedisLink {
    pub fn new(url: &str, is_cluster: bool, login: Option<IamLogin>) -> Result<Self, BadSetting> {
        crawler_marketplace::install_tls_provider();
        let address = url.into_connection_info();
        let address =
            address.map_err(|_| BadSetting::new("CRAWLER_REDIS_URL", "must be a redis:// or rediss:// URL"))?;
        Ok(Self { address, is_cluster, login, connection: Mutex::new(None) })
    }

    /// For start-up, when a function has a whole CPU. A failure is left to the first call.
    pub(crate) async fn warm_up(&self) {
        if let Err(error) = self.connection().await {
            tracing::warn!(%error, "the limiter is not connected yet");
        }
    }

    /// `in_full` is sent if the server has forgotten the script, as it does at a failover.
    ///
    /// A connection is closed after twelve hours, so a call that fails on an old one is made once more.
    /// At worst the first call had its effect, and an agent stays lent until its lease ends.
    pub(crate) async fn run_script(
        &self,
        by_hash: &Cmd,
        in_full: impl Fn() -> Cmd,
    ) -> Result<Option<Vec<i64>>, ServiceError> {
        let was_connected = self.connection.try_lock().is_ok_and(|connection| connection.is_some());
        match self.try_script(by_hash, &in_full).await {
            Err(_) if was_connected => self.try_script(by_hash, &in_full).await,
            result => result,
        }
    }

    async fn try_script(&self, by_hash: &Cmd, in_full: &impl Fn() -> Cmd) -> Result<Option<Vec<i64>>, ServiceError> {
        let mut connection = self.connection().await?;
        let exchange = async {
            match connection.query(by_hash).await {
                Err(error) if is_unknown_script(&error) => connection.query(&in_full()).await,
                reply => reply,
            }
        };
        let reply = within(CALL_TIMEOUT, exchange).await;
        if reply.is_err()
            && let Ok(mut connection) = self.connection.try_lock()
        {
            *connection = None;
        }
        reply
    }

    async fn connection(&self) -> Result<Connection, ServiceError> {
        let connect = async {
            let mut cached = self.connection.lock().await;
            if let Some((connection, used_at)) = &mut *cached
                && used_at.elapsed().is_ok_and(|idle| idle > PING_AFTER_IDLE)
                && within(PING_TIMEOUT, connection.query::<Value>(&redis::cmd("PING"))).await.is_err()
            {
                *cached = None;
            }
            let connection = match cached.take() {
                Some((connection, _)) => connection,
                None => self.connect().await?,
            };
            *cached = Some((connection.clone(), SystemTime::now()));
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>(connection)
        };
        within(CONNECT_TIMEOUT, connect).await
    }

    async fn connect(&self) -> Result<Connection, Box<dyn std::error::Error + Send + Sync>> {
        let mut address = self.address.clone();
        if let Some(login) = &self.login {
            let password = login.password(SystemTime::now()).await?;
            let settings = address.redis_settings().clone().set_username(IamLogin::USER).set_password(password);
            address = address.set_redis_settings(settings);
        }
        Ok(if self.is_cluster {
            // Its own retries would log in with the old password.
            let client = ClusterClient::builder([address]).connection_timeout(CONNECT_TIMEOUT).retries(1).build()?;
            Connection::Cluster(client.get_async_connection().await?)
        } else {
            let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
            Connection::Single(Client::open(address)?.get_multiplexed_async_connection_with_config(&config).await?)
        })
    }
}

impl Connection {
    async fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        match self {
            Self::Single(connection) => command.query_async(connection).await,
            Self::Cluster(connection) => command.query_async(connection).await,
        }
    }
}

fn is_unknown_script(error: &RedisError) -> bool {
    error.kind() == redis::ErrorKind::Server(redis::ServerErrorKind::NoScript)
}

async fn within<T, E: std::fmt::Display>(
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, ServiceError> {
    match timeout(limit, work).await {
        Ok(result) => result.map_err(|error| ServiceError::new("Redis", error)),
        Err(_) => Err(ServiceError::new("Redis", format!("no answer came within {limit:?}"))),
    }
}
