//! SQS, Redis, EventBridge, S3 and the network, each as unreliable as the faults say.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::TimeDelta;
use crawler_domain::{AgentId, ClockChange, Health, Meter, RuleName, RulePayload, Schedule, Time, UrgentUse, WorkId};
use crawler_engine::{
    Acquired, Archive, Ask, Clock, Deadline, Grant, Limiter, Limits, Queue, QueuedWork, Receipt, RuleError, Rules,
    ServiceError,
};
use crawler_local::LocalLimiter;
use crawler_marketplace::{MAX_BODY_BYTES, Request, Response, Transport, TransportError};
use crawler_simulator::Simulator;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    Crawler, Faults,
    clock::VirtualClock,
    faults::{happens, invocation},
};

const WORKER_TIMEOUT: TimeDelta = TimeDelta::seconds(118);

/// What AWS would charge for, other than DynamoDB.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    pub(crate) messages: u64,
    pub(crate) function_time: Duration,
    pub(crate) archived: u64,
    pub(crate) archived_bytes: u64,
    pub(crate) limiter_calls: u64,
    pub(crate) requests: u64,
    pub(crate) bytes_from_marketplace: u64,
    pub(crate) deliveries: u64,
    pub(crate) delivered_bytes: u64,
}

pub(crate) struct Cloud {
    pub(crate) faults: Arc<Mutex<Faults>>,
    pub(crate) clock: VirtualClock,
    pub(crate) simulator: Simulator,
    pub(crate) crawler: OnceLock<Weak<Crawler>>,
    /// How long the marketplace takes, if that is fixed.
    pub(crate) latency: Mutex<Option<Duration>>,
    limits: Limits,
    /// With how often it has been lost.
    limiter: Mutex<(u64, Arc<LocalLimiter>)>,
    pub(crate) rules: Mutex<BTreeMap<String, String>>,
    pub(crate) rule_quota: Mutex<Option<usize>>,
    pub(crate) archive: Mutex<Vec<String>>,
    pub(crate) traffic: Arc<Mutex<Traffic>>,
}

impl Cloud {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>, limits: Limits) -> Self {
        Self {
            faults,
            clock: VirtualClock::start(),
            simulator: Simulator::default(),
            crawler: OnceLock::new(),
            limits,
            limiter: Mutex::new((0, Arc::new(LocalLimiter::in_memory(limits)))),
            rules: Mutex::default(),
            latency: Mutex::default(),
            rule_quota: Mutex::default(),
            archive: Mutex::default(),
            traffic: Arc::default(),
        }
    }

    pub(crate) fn lose_limiter(&self) {
        let mut limiter = self.limiter.lock();
        *limiter = (limiter.0 + 1, Arc::new(LocalLimiter::in_memory(self.limits)));
    }

    async fn call(&self, service: &'static str) -> Result<(), ServiceError> {
        sleep(Duration::from_millis(1)).await;
        let faults = *self.faults.lock();
        faults.maybe_crash_or_stall().await;
        if happens(faults.service_error) { Err(ServiceError::new(service, "injected")) } else { Ok(()) }
    }

    async fn limiter(&self) -> Result<(u64, Arc<LocalLimiter>), ServiceError> {
        self.traffic.lock().limiter_calls += 1;
        self.call("the limiter").await?;
        Ok(self.limiter.lock().clone())
    }

    /// The clock that is put back is that of `serve`, whose limiter is told the time with no delay. So a call that has stalled
    /// here meanwhile must not bring it a time from before.
    fn no_later_than_now(&self, time: Time) -> Time {
        self.crawler.get().and_then(Weak::upgrade).map_or(time, |crawler| time.min(crawler.now()))
    }

    fn invoke_worker(&self, task: WorkId, delay: Duration) {
        let (crawler, traffic) = (self.crawler.get().cloned().unwrap_or_default(), self.traffic.clone());
        tokio::spawn(async move {
            sleep(delay).await;
            let (Some(crawler), began) = (crawler.upgrade(), Instant::now()) else { return };
            invocation(crawler.worker.work(task, &Deadline::At(crawler.now() + WORKER_TIMEOUT))).await;
            let mut traffic = traffic.lock();
            traffic.messages += 1;
            traffic.function_time += began.elapsed();
        });
    }
}

#[async_trait]
impl Queue for Cloud {
    async fn send(&self, tasks: &[QueuedWork]) -> Vec<WorkId> {
        let mut unsent = Vec::new();
        for task in tasks {
            let faults = *self.faults.lock();
            if self.call("the queue").await.is_err() {
                unsent.push(task.id);
                continue;
            }
            for _ in 0..usize::from(!happens(faults.lost_message)) + usize::from(happens(faults.repeated_message)) {
                let lateness =
                    if happens(faults.late_message) { fastrand::u64(..400_000) } else { fastrand::u64(10..60) };
                self.invoke_worker(
                    task.id,
                    Duration::from_secs(task.delay.num_seconds().unsigned_abs()) + Duration::from_millis(lateness),
                );
            }
        }
        unsent
    }
}

#[async_trait]
impl Limiter for Cloud {
    async fn acquire(&self, ask: Ask, now: Time) -> Result<Acquired, ServiceError> {
        let (losses, limiter) = self.limiter().await?;
        // Redis's leases are random, so one from before a loss never matches one from after it.
        Ok(match limiter.acquire(ask, self.no_later_than_now(now)).await? {
            Acquired::Granted(grant) => Acquired::Granted(Grant { lease: grant.lease ^ losses << 32, ..grant }),
            other => other,
        })
    }

    async fn release(&self, grant: Grant, receipt: Receipt, now: Time) -> Result<(), ServiceError> {
        let (losses, limiter) = self.limiter().await?;
        limiter
            .release(Grant { lease: grant.lease ^ losses << 32, ..grant }, receipt, self.no_later_than_now(now))
            .await
    }

    async fn load(&self, meters: &[Meter], not_before: Time, now: Time) -> Result<(), ServiceError> {
        self.limiter().await?.1.load(meters, not_before, now).await
    }

    async fn bar(&self, agent: AgentId, until: Time, health: Health) -> Result<(), ServiceError> {
        self.limiter().await?.1.bar(agent, until, health).await
    }

    async fn follow_clock(&self, change: ClockChange) -> Result<(), ServiceError> {
        self.limiter().await?.1.follow_clock(change).await
    }

    async fn urgent_use(&self, now: Time) -> Result<UrgentUse, ServiceError> {
        self.limiter().await?.1.urgent_use(self.no_later_than_now(now)).await
    }

    async fn meters(&self, now: Time) -> Result<Option<Vec<Meter>>, ServiceError> {
        self.limiter().await?.1.meters(self.no_later_than_now(now)).await
    }
}

#[async_trait]
impl Rules for Cloud {
    async fn ensure(&self, _: &Schedule, rule: &RulePayload) -> Result<(), RuleError> {
        self.call("the rules").await.map_err(|error| RuleError::Transient(error.to_string()))?;
        let (mut rules, name) = (self.rules.lock(), rule.rule_name.to_string());
        if self.rule_quota.lock().is_some_and(|quota| rules.len() >= quota && !rules.contains_key(&name)) {
            return Err(RuleError::Permanent("the quota of rules is used up".to_owned()));
        }
        rules.insert(name, rule.schedule_expression.clone());
        Ok(())
    }

    async fn remove(&self, name: &RuleName) -> Result<(), RuleError> {
        self.call("the rules").await.map_err(|error| RuleError::Transient(error.to_string()))?;
        self.rules.lock().remove(&name.to_string());
        Ok(())
    }
}

#[async_trait]
impl Archive for Cloud {
    async fn put(&self, key: &str, body: Bytes) -> Result<(), ServiceError> {
        self.call("the archive").await?;
        self.traffic.lock().archived += 1;
        self.traffic.lock().archived_bytes += body.len() as u64;
        self.archive.lock().push(key.to_owned());
        Ok(())
    }
}

#[async_trait]
impl Transport for Cloud {
    async fn get(&self, request: Request) -> Result<Response, TransportError> {
        let way_there = Duration::from_millis(fastrand::u64(20..120));
        sleep(way_there).await;
        let target = format!("{}?{}", request.url.path(), request.url.query().unwrap_or_default());
        let answer = self.simulator.market().answer(&target, &request.headers, self.clock.now());
        let way_back = self.latency.lock().map_or_else(
            || Duration::from_millis(fastrand::u64(100..350)),
            |latency| latency.saturating_sub(way_there),
        );
        sleep(answer.delay + way_back).await;
        self.traffic.lock().requests += 1;
        self.traffic.lock().bytes_from_marketplace += answer.body.len() as u64;
        if answer.body.len() > MAX_BODY_BYTES {
            return Err(TransportError::TooLarge);
        }
        let header =
            |(name, value): (&'static str, String)| Some((http::HeaderName::from_static(name), value.parse().ok()?));
        Ok(Response {
            status: answer.status,
            headers: answer.headers.into_iter().filter_map(header).collect(),
            body: answer.body.into(),
        })
    }
}
