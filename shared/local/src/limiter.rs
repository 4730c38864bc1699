//! The limiter of a single process. The Redis script is its twin, and both pass one suite.

use std::{cmp::Reverse, collections::BTreeSet, io, path::Path, sync::Arc};

use async_trait::async_trait;
use chrono::TimeDelta;

use crawler_domain::{AgentId, ClockChange, Health, Meter, RequestClass, Time, UrgentUse, Usage, WaitOrder};
use crawler_engine::{Acquired, Ask, Grant, Limiter, Limits, Receipt, ServiceError};
use parking_lot::Mutex;

use crate::{
    LocalError,
    error::AtPath,
    journal::{Journal, LastHour, Unseen},
    watch::DiskWatch,
};

/// When each request counts from, with its lease.
type Hour = BTreeSet<(Time, u64)>;

fn forget_expired(hour: &mut Hour, now: Time) {
    while hour.first().is_some_and(|&(at, _)| at + Limits::WINDOW <= now) {
        hour.pop_first();
    }
}

struct Agent {
    /// Its `used_in_hour` is what was carried over at loading, which counts until `carried_until`.
    meter: Meter,
    carried_until: Time,
    free_at: Time,
    lease: Option<u64>,
    token_until: Time,
    hour: Hour,
}

impl Agent {
    fn carried(&self, now: Time) -> u32 {
        if now < self.carried_until { self.meter.used_in_hour } else { 0 }
    }

    fn used(&mut self, now: Time) -> u32 {
        forget_expired(&mut self.hour, now);
        self.carried(now).saturating_add(self.hour.len() as u32)
    }

    fn ready_at(&mut self, per_hour: u32, now: Time) -> Time {
        let ready_at = self.free_at.max(self.meter.barred_until);
        if self.used(now) < per_hour {
            return ready_at;
        }
        ready_at.max(self.oldest_at(now).unwrap_or(now) + Limits::WINDOW)
    }

    fn oldest_at(&self, now: Time) -> Option<Time> {
        let carried_from = (self.carried(now) > 0).then(|| self.carried_until - Limits::WINDOW);
        self.hour.first().map(|&(at, _)| at).into_iter().chain(carried_from).min()
    }
}

struct State {
    agents: Vec<Agent>,
    is_loaded: bool,
    /// When the pool's bucket is full again.
    pool_full_at: Time,
    leases: u64,
    wait_order: WaitOrder,
    /// The grants for checks, listings and refreshes.
    urgent: [Hour; 3],
    journal: Option<Journal>,
    /// The journal was damaged, or came from a backup.
    unseen: Unseen,
}

impl State {
    fn meters(&mut self, now: Time) -> Vec<Meter> {
        self.agents.iter_mut().map(|agent| Meter { used_in_hour: agent.used(now), ..agent.meter }).collect()
    }

    fn urgent_use(&mut self, now: Time) -> UrgentUse {
        for hour in self.urgent.iter_mut().chain(self.agents.iter_mut().map(|agent| &mut agent.hour)) {
            forget_expired(hour, now);
        }
        UrgentUse {
            requests: self.urgent.each_ref().map(|hour| hour.len() as u64),
            oldest_at: self.agents.iter().filter_map(|agent| agent.oldest_at(now)).min(),
        }
    }

    /// The agent to lend, or the time at which to ask again.
    fn choose(&mut self, ask: Ask, limits: Limits, now: Time) -> Result<AgentId, Time> {
        let meters = self.meters(now);
        let urgent = self.urgent_use(now);
        if limits.pool_hour(&meters, urgent, now).holds_back(ask.class) {
            return Err(urgent.oldest_at.unwrap_or(now) + Limits::WINDOW);
        }

        let routine_limit = limits.routine_per_agent();
        let has_room = |meter: &Meter| meter.barred_until <= now && meter.used_in_hour < routine_limit;
        let spares_agents = ask.class == RequestClass::Routine && ask.only.is_none() && meters.iter().any(has_room);
        let per_hour = if spares_agents { routine_limit } else { limits.agent_per_hour };
        let candidates = AgentId::all().zip(&mut self.agents).filter(|(id, _)| ask.only.is_none_or(|only| only == *id));
        let ranked = candidates.map(|(id, agent)| {
            let lacks_token = agent.token_until <= now;
            (
                agent.ready_at(per_hour, now).max(now),
                Reverse(agent.meter.health),
                lacks_token,
                agent.meter.last_used_at,
                id,
            )
        });
        let (agent_ready_at, .., id) = ranked.min().ok_or(now + Limits::WINDOW)?;

        let has_whole_burst = ask.class == RequestClass::Check || self.wait_order.is_overdue(ask.class);
        let burst = if has_whole_burst { limits.pool_burst() } else { limits.burst_sparing_a_check() };
        let pool_ready_at = self.pool_full_at - burst;
        if agent_ready_at > now {
            return Err(agent_ready_at.max(pool_ready_at));
        }
        if pool_ready_at > now || self.wait_order.must_yield(ask.class, now) {
            self.wait_order.note_waiting(ask.class, now);
            return Err(if pool_ready_at > now { pool_ready_at } else { now + limits.pool_gap() });
        }
        Ok(id)
    }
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
            token_until: never,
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
                wait_order: WaitOrder::default(),
                urgent: Default::default(),
                journal: None,
                unseen: Unseen::default(),
            }),
        }
    }

    /// A limiter whose hour outlives the process, however that ends. `saved` is what the table last knew of it.
    pub fn with_journal(limits: Limits, path: &Path, saved: Option<&Usage>, now: Time) -> Result<Self, LocalError> {
        let mut limiter = Self::in_memory(limits);
        let state = limiter.state.get_mut();
        let LastHour { grants, unseen } = Journal::read(path, saved, now).at(path)?;
        state.unseen = unseen;
        for (agent, at) in grants {
            state.leases += 1;
            let agent = &mut state.agents[agent.index()];
            agent.hour.insert((at, state.leases));
            agent.free_at = agent.free_at.max(at + limits.agent_gap());
        }
        state.journal = Some(Journal::rewrite(path, unseen, entries(&state.agents)).at(path)?);
        Ok(limiter)
    }

    /// For a restored journal, which ends with its backup. The machine that it came from may have gone on at full speed.
    pub(crate) fn assume_the_worst_since(&mut self, backed_up_at: Option<Time>, now: Time) -> io::Result<()> {
        let state = self.state.get_mut();
        let unknown = backed_up_at.map_or(TimeDelta::zero(), |at| (now - at).clamp(TimeDelta::zero(), Limits::WINDOW));
        let per_second = self.limits.agent_per_second.min(self.limits.pool_per_second);
        let requests = state.unseen.requests.saturating_add((unknown.as_seconds_f64() * per_second).ceil() as u32);
        state.unseen = Unseen { requests, until: now + Limits::WINDOW };
        state.journal.as_mut().map_or(Ok(()), |journal| journal.replace(state.unseen, entries(&state.agents)))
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
    async fn acquire(&self, ask: Ask, now: Time) -> Result<Acquired, ServiceError> {
        let limits = self.limits.slowed_by(ask.crawl_delay);
        let state = &mut *self.state.lock();
        if !state.is_loaded {
            return Ok(Acquired::Unloaded);
        }
        let id = match state.choose(ask, limits, now) {
            Ok(id) => id,
            Err(ready_at) => return Ok(Acquired::Wait(ready_at - now)),
        };

        let lease_ends = now + limits.lease;
        if let Some(journal) = &mut state.journal {
            let written = journal.append(id, lease_ends, entries(&state.agents));
            written
                .inspect_err(|cause| self.watch.note_failed_write("the log of requests", cause))
                .map_err(|cause| ServiceError::new("the limiter's journal", cause))?;
        }
        state.leases += 1;
        state.pool_full_at = state.pool_full_at.max(now) + limits.pool_gap();
        state.wait_order.note_grant(ask.class, now);
        if let Some(hour) = state.urgent.get_mut(ask.class.index()) {
            hour.insert((now, state.leases));
        }
        let agent = &mut state.agents[id.index()];
        agent.hour.insert((lease_ends, state.leases));
        (agent.lease, agent.free_at) = (Some(state.leases), lease_ends + limits.agent_gap());
        Ok(Acquired::Granted(Grant { agent: id, lease: state.leases, health: agent.meter.health }))
    }

    async fn release(&self, grant: Grant, receipt: Receipt, now: Time) -> Result<(), ServiceError> {
        let mut state = self.state.lock();
        if !receipt.sent {
            state.urgent.iter_mut().for_each(|hour| hour.retain(|&(_, lease)| lease != grant.lease));
        }
        let agent = &mut state.agents[grant.agent.index()];
        agent.token_until = receipt.token_until.unwrap_or(agent.token_until);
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
            let unseen = state.unseen;
            for (agent, &meter) in state.agents.iter_mut().zip(meters) {
                agent.meter = meter;
                agent.carried_until = now + Limits::WINDOW;
                if now < unseen.until {
                    agent.meter.used_in_hour = unseen.requests.min(self.limits.agent_per_hour);
                    agent.carried_until = unseen.until;
                    if unseen.requests >= self.limits.agent_per_hour {
                        agent.hour.clear();
                    }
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

    async fn follow_clock(&self, change: ClockChange) -> Result<(), ServiceError> {
        let (state, now) = (&mut *self.state.lock(), change.now());
        // This may be repeated, or come late, and must then forget no request that has been made since.
        let mended = |time, instead: Time| if change.is_from_before(time) { instead.min(time) } else { time };
        for hour in state.urgent.iter_mut().chain(state.agents.iter_mut().map(|agent| &mut agent.hour)) {
            *hour = hour.iter().map(|&(at, lease)| (mended(at, change.past(at)), lease)).collect();
        }
        for agent in &mut state.agents {
            let lent_for = if agent.lease.is_some() { self.limits.lease } else { TimeDelta::zero() };
            agent.free_at = mended(agent.free_at, now + lent_for + self.limits.agent_gap());
            agent.carried_until = mended(agent.carried_until - Limits::WINDOW, now) + Limits::WINDOW;
            agent.meter.last_used_at = agent.meter.last_used_at.map(|at| change.past(at));
        }
        state.pool_full_at = mended(state.pool_full_at, now + self.limits.pool_burst() + self.limits.pool_gap());
        state.wait_order = WaitOrder::default();
        Ok(())
    }

    async fn meters(&self, now: Time) -> Result<Option<Vec<Meter>>, ServiceError> {
        let mut state = self.state.lock();
        Ok(state.is_loaded.then(|| state.meters(now)))
    }

    async fn urgent_use(&self, now: Time) -> Result<UrgentUse, ServiceError> {
        Ok(self.state.lock().urgent_use(now))
    }

    fn remembers_its_hour(&self) -> bool {
        self.state.lock().journal.is_some()
    }
}
