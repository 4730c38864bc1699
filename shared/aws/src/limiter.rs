//! The limiter that every function shares: one Lua script on Redis or Valkey.

use async_trait::async_trait;
use chrono::TimeDelta;
use crawler_domain::{AgentId, ClockChange, Health, Meter, RequestClass, Time, UrgentUse, WaitOrder};
use crawler_engine::{Acquired, Ask, Grant, Limiter, Limits, Receipt, ServiceError};
use redis::{Script, ToRedisArgs};

use crate::RedisLink;

const SCRIPT: &str = include_str!("limiter.lua");
const NO_ARGUMENTS: &[i64] = &[];

pub struct RedisLimiter {
    limits: Limits,
    link: RedisLink,
    script: Script,
    /// All under one hash tag, and all declared in every call, as cluster mode demands.
    keys: Vec<String>,
}

impl RedisLimiter {
    pub fn new(link: RedisLink, limits: Limits) -> Self {
        let hours = AgentId::all().map(|id| format!("{{pool}}:rate_limit:user_agent:{id}"));
        let urgent_hours = ["check", "listing", "refresh"].map(|class| format!("{{pool}}:rate_limit:{class}"));
        let keys = ["{pool}:state".to_owned()].into_iter().chain(hours).chain(urgent_hours).collect();
        Self { limits, link, script: Script::new(SCRIPT), keys }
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
        self.link.run_script(&command("EVALSHA", self.script.get_hash()), || command("EVAL", SCRIPT)).await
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
            ("max_passed_over", WaitOrder::MAX_PASSED_OVER.into()),
            ("wait_lasts", micros(WaitOrder::WAIT_LASTS)),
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

    /// It forgets everything, and is loaded again as after a failover: assuming the worst of the hour.
    async fn follow_clock(&self, change: ClockChange) -> Result<(), ServiceError> {
        self.call("forget", change.now(), NO_ARGUMENTS).await.map(drop)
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
