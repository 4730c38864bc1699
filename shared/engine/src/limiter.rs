//! The contract of the limiter, without whose grant no request leaves.

use async_trait::async_trait;
use chrono::TimeDelta;
use crawler_domain::{
    AgentId, ClockChange, Health, Meter, PoolHour, RequestClass, Reserve, Time, UrgentUse, UserAgent,
};

use crate::ServiceError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub agent_per_hour: u32,
    pub agent_per_second: f64,
    pub pool_per_second: f64,
    /// How long an agent stays lent if it is never given back. It outlasts any request.
    pub lease: TimeDelta,
    /// The gap between any two requests that robots.txt asks for, or 0.
    pub crawl_delay: TimeDelta,
    pub reserve: Reserve,
}

impl Limits {
    pub const WINDOW: TimeDelta = TimeDelta::hours(1);

    #[must_use]
    pub fn slowed_by(self, crawl_delay: TimeDelta) -> Self {
        let pool_per_second = self.pool_per_second.min(1.0 / crawl_delay.as_seconds_f64());
        Self { pool_per_second, crawl_delay, ..self }
    }

    /// From the end of one of an agent's requests to the start of its next.
    pub fn agent_gap(&self) -> TimeDelta {
        TimeDelta::microseconds((1e6 / self.agent_per_second).ceil() as i64)
    }

    /// What one request takes from the pool's bucket.
    pub fn pool_gap(&self) -> TimeDelta {
        TimeDelta::microseconds((1e6 / self.pool_per_second).ceil() as i64)
    }

    /// How far the pool may run ahead of its even pace: one second's worth of requests, less the one being granted.
    pub fn pool_burst(&self) -> TimeDelta {
        if !self.crawl_delay.is_zero() {
            return TimeDelta::zero();
        }
        self.pool_gap() * (self.pool_per_second as i32 - 1).max(0)
    }

    /// The same for all but checks. They leave one request of the burst, so that a check can start at once.
    pub fn burst_sparing_a_check(&self) -> TimeDelta {
        let spare = if self.reserve == Reserve::NONE { TimeDelta::zero() } else { self.pool_gap() };
        (self.pool_burst() - spare).max(TimeDelta::zero())
    }

    /// Routine reads leave the reserve on each agent while they can, so that a check finds agents that hold a token.
    pub fn routine_per_agent(&self) -> u32 {
        self.reserve.routine_part(self.agent_per_hour.into()) as u32
    }

    pub fn pool_hour(&self, meters: &[Meter], urgent: UrgentUse, now: Time) -> PoolHour {
        PoolHour::new(self.reserve, self.agent_per_hour, meters, urgent, now)
    }

    /// The most requests an hour that this many agents can keep up.
    pub fn hourly_budget(&self, agents: u32) -> u64 {
        let each = f64::from(self.agent_per_hour).min(self.agent_per_second * 3600.0);
        (each * f64::from(agents)).min(self.pool_per_second * 3600.0) as u64
    }

    /// How many of a batch's products are read side by side: enough to keep up the pool's pace.
    pub fn lanes_in_a_batch(&self) -> usize {
        (self.pool_per_second.ceil() as usize).clamp(1, 4)
    }

    /// What schedules can plan on, with every agent in service.
    pub(crate) fn daily_routine_requests(&self) -> u64 {
        self.reserve.routine_part(self.hourly_budget(AgentId::POOL_SIZE.into()) * 24)
    }

    /// The requests that could leave during the coming `window`.
    pub(crate) fn allowance(&self, meters: &[Meter], window: TimeDelta, now: Time) -> usize {
        let in_window = |per_second: f64| (per_second * window.as_seconds_f64()).ceil() as usize;
        let left = |meter: &Meter| self.agent_per_hour.saturating_sub(meter.used_in_hour) as usize;
        let lendable = meters.iter().filter(|meter| meter.barred_until <= now);
        let by_agents: usize = lendable.map(|meter| left(meter).min(in_window(self.agent_per_second))).sum();
        by_agents.min(in_window(self.pool_per_second))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ask {
    pub class: RequestClass,
    /// No other agent will do.
    pub only: Option<AgentId>,
    pub crawl_delay: TimeDelta,
}

/// Permission to send one request as one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub agent: AgentId,
    pub lease: u64,
    pub health: Health,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquired {
    Granted(Grant),
    /// Nothing is free for this long, unless a lent agent comes back sooner.
    Wait(TimeDelta),
    /// The limiter is new or has lost its data, and grants nothing until it is loaded.
    Unloaded,
}

/// What became of a grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// An unused grant goes back into the agent's hour.
    pub sent: bool,
    pub health: Health,
    pub barred_until: Time,
    /// Until when the agent holds a token, if that is known.
    pub token_until: Option<Time>,
}

impl Receipt {
    pub(crate) fn of(agent: &UserAgent) -> Self {
        let (barred_until, health) = agent.availability();
        Self { sent: true, health, barred_until, token_until: Some(agent.token_until()) }
    }
}

/// A request counts from the moment that it is released, or else from the end of its lease. Both are later than its
/// arrival, so the limits hold on the marketplace's clock however long it took to get there.
#[async_trait]
pub trait Limiter: Send + Sync {
    /// Lends the healthiest agent with allowance left: one that holds a token first, then the least recently used.
    /// The class must have some of the hour left, and its turn must have come.
    async fn acquire(&self, ask: Ask, now: Time) -> Result<Acquired, ServiceError>;

    async fn release(&self, grant: Grant, receipt: Receipt, now: Time) -> Result<(), ServiceError>;

    /// Fills an unloaded limiter; a loaded one ignores it. Each meter's `used_in_hour` counts for a whole hour from
    /// `now`, and nothing is granted before `not_before`.
    async fn load(&self, meters: &[Meter], not_before: Time, now: Time) -> Result<(), ServiceError>;

    /// Keeps an agent back until a time, which may be in the past, and sets the health that it has from then on.
    async fn bar(&self, agent: AgentId, until: Time, health: Health) -> Result<(), ServiceError>;

    /// The clock has been put back. No request is forgotten, but nothing waits for the clock to catch up.
    async fn follow_clock(&self, change: ClockChange) -> Result<(), ServiceError>;

    /// In the order of [`AgentId::all`], or nothing if it is unloaded.
    async fn meters(&self, now: Time) -> Result<Option<Vec<Meter>>, ServiceError>;

    async fn urgent_use(&self, now: Time) -> Result<UrgentUse, ServiceError>;

    /// Whether it knows the last hour's requests even when unloaded, so that it need not assume the worst.
    fn remembers_its_hour(&self) -> bool {
        false
    }
}
