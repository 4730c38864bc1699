//! The limiter of a single process. The Redis script is its twin, and both pass one suite.

use std::{cmp::Reverse, collections::BTreeSet, path::Path, sync::Arc};

use async_trait::async_trait;
use chrono::TimeDelta;
use crawler_domain::{AgentId, Health, Meter, Time, Usage};
use crawler_engine::{Acquired, Grant, Limiter, Limits, Receipt, ServiceError};
use parking_lot::Mutex;

use crate::{
    LocalError,
    error::AtPath,
    journal::{Journal, LastHour},
    watch::DiskWatch,
};

struct Agent {
    /// Its `used_in_hour` is what was carried over at loading, which counts until `carried_until`.
    meter: Meter,
    carried_until: Time,
    free_at: Time,
    lease: Option<u64>,
    /// When each request counts from, with its lease.
    hour: BTreeSet<(Time, u64)>,
}

impl Agent {
    fn carried(&self, now: Time) -> u32 {
        if now < self.carried_until { self.meter.used_in_hour } else { 0 }
    }

    fn used(&mut self, now: Time) -> u32 {
        while self.hour.first().is_some_and(|&(at, _)| at + Limits::WINDOW <= now) {
            self.hour.pop_first();
        }
        self.carried(now).saturating_add(self.hour.len() as u32)
    }

    fn ready_at(&mut self, per_hour: u32, now: Time) -> Time {
        let ready_at = self.free_at.max(self.meter.barred_until);
        if self.used(now) < per_hour {
            return ready_at;
        }
        let oldest_leaves = self.hour.first().map(|&(at, _)| at + Limits::WINDOW);
        let carried_leaves = (self.carried(now) > 0).then_some(self.carried_until);
        ready_at.max(oldest_leaves.into_iter().chain(carried_leaves).min().unwrap_or(now + Limits::WINDOW))
    }
}

struct State {
    agents: Vec<Agent>,
    is_loaded: bool,
    /// When the pool's bucket is full again.
    pool_full_at: Time,
    leases: u64,
    journal: Option<Journal>,
    /// The journal could not be trusted, so nothing is granted until the hour that it covered has passed.
    spent_until: Time,
}

pub struct LocalLimiter {
    limits: Limits,
    state: Mutex<State>,
    watch: Arc<DiskWatch>,
}

impl LocalLimiter {
    pub fn in_memory(limits: Limits) -> Self {
        let never = Time::UNIX_EPOCH;
        let agent = |_| Agent {
            meter: Meter::UNUSED,
            carried_until: never,
            free_at: never,
            lease: None,
            hour: BTreeSet::new(),
        };
        let agents = AgentId::all().map(agent).collect();
        Self {
            limits,
            watch: Arc::default(),
            state: Mutex::new(State {
                agents,
                is_loaded: false,
                pool_full_at: never,
                leases: 0,
                journal: None,
                spent_until: never,
            }),
        }
    }

    /// A limiter whose hour outlives the process, however that ends. `saved` is what the table last knew of it.
    pub fn with_journal(limits: Limits, path: &Path, saved: Option<&Usage>, now: Time) -> Result<Self, LocalError> {
        let mut limiter = Self::in_memory(limits);
        let state = limiter.state.get_mut();
        let LastHour { grants, spent_until } = Journal::read(path, saved, now).at(path)?;
        state.spent_until = spent_until;
        for (agent, at) in grants {
            state.leases += 1;
            let agent = &mut state.agents[agent.index()];
            agent.hour.insert((at, state.leases));
            agent.free_at = agent.free_at.max(at + limits.agent_gap());
        }
        state.journal = Some(Journal::rewrite(path, spent_until, entries(&state.agents)).at(path)?);
        Ok(limiter)
    }

    pub(crate) fn reporting_to(self, watch: Arc<DiskWatch>) -> Self {
        Self { watch, ..self }
    }
}

fn entries(agents: &[Agent]) -> impl Iterator<Item = (AgentId, Time)> {
    AgentId::all().zip(agents).flat_map(|(id, agent)| agent.hour.iter().map(move |&(at, _)| (id, at)))
}

#[async_trait]
impl Limiter for LocalLimiter {
    async fn acquire(
        &self,
        only: Option<AgentId>,
        crawl_delay: TimeDelta,
        now: Time,
    ) -> Result<Acquired, ServiceError> {
        let (limits, state) = (self.limits.slowed_by(crawl_delay), &mut *self.state.lock());
        if !state.is_loaded {
            return Ok(Acquired::Unloaded);
        }
        let pool_ready_at = state.pool_full_at - limits.pool_burst();
        let candidates = AgentId::all().zip(&mut state.agents).filter(|(id, _)| only.is_none_or(|only| only == *id));
        let ranked = candidates.map(|(id, agent)| {
            let ready_at = agent.ready_at(limits.agent_per_hour, now).max(pool_ready_at).max(now);
            (ready_at, Reverse(agent.meter.health), agent.meter.last_used_at, id)
        });
        let Some((ready_at, Reverse(health), _, id)) = ranked.min() else { return Ok(Acquired::Unloaded) };
        if ready_at > now {
            return Ok(Acquired::Wait(ready_at - now));
        }
        let lease_ends = now + limits.lease;
        if let Some(journal) = &mut state.journal {
            let written = journal.append(id, lease_ends, entries(&state.agents));
            written
                .inspect_err(|cause| self.watch.note_failed_write("the log of requests", cause))
                .map_err(|cause| ServiceError::new("the limiter's journal", cause))?;
        }
        state.leases += 1;
        state.pool_full_at = state.pool_full_at.max(now) + limits.pool_gap();
        let agent = &mut state.agents[id.index()];
        agent.hour.insert((lease_ends, state.leases));
        (agent.lease, agent.free_at) = (Some(state.leases), lease_ends + limits.agent_gap());
        Ok(Acquired::Granted(Grant { agent: id, lease: state.leases, health }))
    }

    async fn release(&self, grant: Grant, receipt: Receipt, now: Time) -> Result<(), ServiceError> {
        let mut state = self.state.lock();
        let agent = &mut state.agents[grant.agent.index()];
        agent.meter.barred_until = agent.meter.barred_until.max(receipt.barred_until);
        if agent.lease != Some(grant.lease) {
            return Ok(());
        }
        agent.hour.remove(&(agent.free_at - self.limits.agent_gap(), grant.lease));
        (agent.lease, agent.free_at, agent.meter.health) = (None, now, receipt.health);
        if receipt.sent {
            agent.hour.insert((now, grant.lease));
            agent.free_at += self.limits.agent_gap();
            agent.meter.last_used_at = Some(now);
            agent.meter.requests_ever += 1;
        }
        Ok(())
    }

    async fn load(&self, meters: &[Meter], not_before: Time, now: Time) -> Result<(), ServiceError> {
        let mut state = self.state.lock();
        if !state.is_loaded {
            let spent_until = state.spent_until;
            for (agent, &meter) in state.agents.iter_mut().zip(meters) {
                agent.meter = meter;
                agent.carried_until = now + Limits::WINDOW;
                if now < spent_until {
                    agent.meter.used_in_hour = self.limits.agent_per_hour;
                    agent.carried_until = spent_until;
                    agent.hour.clear();
                }
                agent.free_at = agent.free_at.max(not_before);
            }
            state.is_loaded = true;
        }
        Ok(())
    }

    async fn bar(&self, agent: AgentId, until: Time, health: Health) -> Result<(), ServiceError> {
        let meter = &mut self.state.lock().agents[agent.index()].meter;
        (meter.barred_until, meter.health) = (until, health);
        Ok(())
    }

    async fn meters(&self, now: Time) -> Result<Option<Vec<Meter>>, ServiceError> {
        let mut state = self.state.lock();
        let meter = |agent: &mut Agent| Meter { used_in_hour: agent.used(now), ..agent.meter };
        Ok(state.is_loaded.then(|| state.agents.iter_mut().map(meter).collect()))
    }

    fn remembers_its_hour(&self) -> bool {
        self.state.lock().journal.is_some()
    }
}
