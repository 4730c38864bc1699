//! The limiter that every function shares: one Lua script on Redis or Valkey.

use std::time::Duration;

use async_trait::async_trait;
use chrono::TimeDelta;
use crawler_domain::{AgentId, Health, Meter, RequestClass, Time, Turnstile, UrgentUse};
use crawler_engine::{Acquired, Ask, BadSetting, Grant, Limiter, Limits, Receipt, ServiceError};
use redis::{
    Client, Cmd, ErrorKind, RedisResult, Script, ServerErrorKind, ToRedisArgs, aio::MultiplexedConnection,
    cluster::ClusterClient, cluster_async::ClusterConnection,
};

use tokio::sync::Mutex;

const SCRIPT: &str = include_str!("limiter.lua");
const NO_ARGUMENTS: &[i64] = &[];
const TIMEOUT: Duration = Duration::from_secs(2);

enum Server {
    Single(Box<Client>),
    Cluster(Box<ClusterClient>),
}

#[derive(Clone)]
enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Connection {
    async fn query(&mut self, command: &Cmd) -> RedisResult<Option<Vec<i64>>> {
        match self {
            Self::Single(connection) => command.query_async(connection).await,
            Self::Cluster(connection) => command.query_async(connection).await,
        }
    }
}

pub struct RedisLimiter {
    limits: Limits,
    server: Server,
    /// Made at first use, and again after any failure.
    connection: Mutex<Option<Connection>>,
    script: Script,
    /// All under one hash tag, and all declared in every call, as cluster mode demands.
    keys: Vec<String>,
}

impl RedisLimiter {
    pub fn new(url: &str, is_cluster: bool, limits: Limits) -> Result<Self, BadSetting> {
        crawler_marketplace::install_tls_provider();
        let server = match is_cluster {
            true => ClusterClient::new([url]).map(Box::new).map(Server::Cluster),
            false => Client::open(url).map(Box::new).map(Server::Single),
        };
        let hours = AgentId::all().map(|id| format!("{{pool}}:rate_limit:user_agent:{id}"));
        let urgent_hours = ["check", "listing", "refresh"].map(|class| format!("{{pool}}:rate_limit:{class}"));
        Ok(Self {
            limits,
            server: server.map_err(|_| BadSetting::new("CRAWLER_REDIS_URL", "must be a redis:// or rediss:// URL"))?,
            connection: Mutex::new(None),
            script: Script::new(SCRIPT),
            keys: ["{pool}:state".to_owned()].into_iter().chain(hours).chain(urgent_hours).collect(),
        })
    }

    /// Nothing comes back from a limiter that is unloaded.
    async fn call(
        &self,
        operation: &str,
        now: Time,
        arguments: &[impl ToRedisArgs + Sync],
    ) -> Result<Option<Vec<i64>>, ServiceError> {
        let command = |name: &str, script: &str| {
            let mut command = redis::cmd(name);
            command
                .arg(script)
                .arg(self.keys.len())
                .arg(&self.keys)
                .arg(operation)
                .arg(now.timestamp_micros())
                .arg(arguments);
            command
        };
        let exchange = async {
            let mut connection = self.connect().await?;
            match connection.query(&command("EVALSHA", self.script.get_hash())).await {
                // A failover forgets scripts.
                Err(error) if error.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                    connection.query(&command("EVAL", SCRIPT)).await
                }
                reply => reply,
            }
        };
        let cause = match tokio::time::timeout(TIMEOUT, exchange).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer came within {TIMEOUT:?}"),
        };
        if let Ok(mut connection) = self.connection.try_lock() {
            *connection = None;
        }
        Err(ServiceError::new("Redis", cause))
    }

    async fn connect(&self) -> RedisResult<Connection> {
        let mut cached = self.connection.lock().await;
        let connection = match (&*cached, &self.server) {
            (Some(connection), _) => return Ok(connection.clone()),
            (None, Server::Single(client)) => Connection::Single(client.get_multiplexed_async_connection().await?),
            (None, Server::Cluster(client)) => Connection::Cluster(client.get_async_connection().await?),
        };
        Ok(cached.insert(connection).clone())
    }
}

fn micros(span: TimeDelta) -> i64 {
    span.num_microseconds().unwrap_or(i64::MAX)
}

fn time(micros: i64) -> Time {
    Time::from_timestamp_micros(micros).unwrap_or_default()
}

#[async_trait]
impl Limiter for RedisLimiter {
    async fn acquire(&self, ask: Ask, now: Time) -> Result<Acquired, ServiceError> {
        let limits = self.limits.slowed_by(ask.crawl_delay);
        // Lua's numbers are doubles, which hold 53 bits.
        let lease = fastrand::i64(1..1 << 53);
        let whole_numbers = [
            ("class", ask.class.index() as i64 + 1),
            ("only", ask.only.map_or(0, AgentId::get).into()),
            ("lease", lease),
            ("lease_length", micros(limits.lease)),
            ("per_hour", limits.agent_per_hour.into()),
            ("routine_per_agent", limits.routine_per_agent().into()),
            ("agent_gap", micros(limits.agent_gap())),
            ("pool_gap", micros(limits.pool_gap())),
            ("pool_burst", micros(limits.pool_burst())),
            ("sparing_burst", micros(limits.burst_sparing_a_check())),
            ("max_passed_over", Turnstile::MAX_PASSED_OVER.into()),
            ("wait_lasts", micros(Turnstile::WAIT_LASTS)),
        ];
        let shares = [
            ("routine_floor", limits.reserve.floor(RequestClass::Routine)),
            ("urgent_floor", limits.reserve.floor(RequestClass::Check)),
            ("headroom", limits.reserve.headroom(ask.class)),
        ];
        Ok(match self.call("acquire", now, &[(&whole_numbers, &shares)]).await?.as_deref() {
            Some(&[0, wait]) => Acquired::Wait(TimeDelta::microseconds(wait)),
            Some(&[agent, health]) => Acquired::Granted(Grant {
                agent: AgentId::new(agent as u8).map_err(|invalid| ServiceError::new("Redis", invalid))?,
                lease: lease as u64,
                health: Health::clamped(health),
            }),
            _ => Acquired::Unloaded,
        })
    }

    async fn release(&self, grant: Grant, receipt: Receipt, now: Time) -> Result<(), ServiceError> {
        let arguments = [
            grant.agent.get().into(),
            grant.lease as i64,
            receipt.sent.into(),
            receipt.health.get().into(),
            receipt.barred_until.timestamp_micros(),
            micros(self.limits.agent_gap()),
            receipt.token_until.map_or(-1, |until| until.timestamp_micros()),
        ];
        self.call("release", now, &arguments).await.map(drop)
    }

    async fn load(&self, meters: &[Meter], not_before: Time, now: Time) -> Result<(), ServiceError> {
        let numbers = meters.iter().flat_map(|meter| {
            [
                meter.health.get().into(),
                meter.barred_until.timestamp_micros(),
                meter.last_used_at.map_or(0, |at| at.timestamp_micros()),
                meter.used_in_hour.into(),
                meter.requests_ever as i64,
            ]
        });
        let arguments: Vec<_> = [not_before.timestamp_micros()].into_iter().chain(numbers).collect();
        self.call("load", now, &arguments).await.map(drop)
    }

    async fn bar(&self, agent: AgentId, until: Time, health: Health) -> Result<(), ServiceError> {
        let arguments = [agent.get().into(), until.timestamp_micros(), health.get().into()];
        self.call("bar", Time::UNIX_EPOCH, &arguments).await.map(drop)
    }

    async fn urgent_use(&self, now: Time) -> Result<UrgentUse, ServiceError> {
        Ok(match self.call("urgent_use", now, NO_ARGUMENTS).await?.as_deref() {
            Some(&[checks, listings, refreshes, oldest_at]) => UrgentUse {
                requests: [checks, listings, refreshes].map(i64::unsigned_abs),
                oldest_at: (oldest_at > 0).then(|| time(oldest_at)),
            },
            _ => UrgentUse::default(),
        })
    }

    async fn meters(&self, now: Time) -> Result<Option<Vec<Meter>>, ServiceError> {
        let meter = |&[health, barred_until, last_used_at, used, ever]: &[i64; 5]| Meter {
            health: Health::clamped(health),
            barred_until: time(barred_until),
            last_used_at: (last_used_at > 0).then(|| time(last_used_at)),
            used_in_hour: u32::try_from(used).unwrap_or(u32::MAX),
            requests_ever: ever as u64,
        };
        Ok(self
            .call("meters", now, NO_ARGUMENTS)
            .await?
            .map(|numbers| numbers.as_chunks().0.iter().map(meter).collect()))
    }
}
