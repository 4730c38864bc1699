//! A turn is a grant from the limiter that the table has no objection to.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_domain::{Admission, AgentId, AgentStatus, Pool, RequestClass, RequestRole, Setback, Time, UserAgent};
use crawler_store::{Reads, Stored};

use super::call::{Caller, FetchError, TimeLimit};
use crate::{
    Acquired, Ask, Context, Grant, Limiter, Receipt, agents::LimiterSync, error::unless_conflict, time::as_duration,
};

/// A read that gets no turn in this time is postponed, so that nothing waits for budget inside a function.
pub(super) const MAX_WAIT: TimeDelta = TimeDelta::seconds(3);
/// Routine reads give way to all others, and a postponed one takes its whole batch back to the backlog.
const MAX_ROUTINE_WAIT: TimeDelta = TimeDelta::seconds(8);
/// Without this further wait, a slow pool would get through one page of a listing for each tick of the relay.
const MAX_WAIT_FOR_SLOW_POOL: TimeDelta = TimeDelta::seconds(30);
/// An older grant is dropped, or requests that were held up could leave in a bunch. So is one from before the
/// clock was put back.
const MAX_GRANT_AGE: TimeDelta = TimeDelta::milliseconds(500);
/// A lent agent usually comes back long before the limiter's estimate.
const MAX_POLL_INTERVAL: TimeDelta = TimeDelta::milliseconds(200);
/// The end of the wait is left for getting any agent, if the preferred one is not free by then.
const TIME_FOR_ANY_AGENT: TimeDelta = TimeDelta::seconds(1);
/// With less time than this left, no answer would come.
const MIN_TIME_FOR_A_REQUEST: TimeDelta = TimeDelta::milliseconds(100);
const TIME_TO_COMMIT: TimeDelta = TimeDelta::seconds(5);

pub(super) struct Turn {
    pub(super) grant: Grant,
    pub(super) agent: Stored<UserAgent>,
    /// As it was just before the request.
    pub(super) pool: Pool,
}

pub(super) struct Turns {
    context: Context,
    limiter: Arc<dyn Limiter>,
    sync: LimiterSync,
}

impl Turns {
    pub(super) fn new(context: Context, limiter: Arc<dyn Limiter>) -> Self {
        Self { sync: LimiterSync::new(context.clone(), limiter.clone()), context, limiter }
    }

    /// Waits a little for a turn, as `preferred` if that agent will be free in time. `role` becomes `Probe` as soon as
    /// the caller holds the pool's one probe, even if no turn comes of it.
    pub(super) async fn take(
        &self,
        caller: &Caller<'_>,
        mut preferred: Option<AgentId>,
        crawl_delay: TimeDelta,
        role: &mut RequestRole,
    ) -> Result<Turn, FetchError> {
        let settings = &self.context.settings;
        let wait_ends = self.end_of_wait(caller, preferred, crawl_delay);
        loop {
            let now = self.context.now();
            let is_too_late = matches!(caller.limit, TimeLimit::Work(deadline) if !deadline.is_after(now + settings.request_timeout + TIME_TO_COMMIT));
            if now > wait_ends || is_too_late {
                return Err(Setback::Postponed.into());
            }
            match self.limiter.acquire(Ask { class: caller.class, only: preferred, crawl_delay }, now).await? {
                Acquired::Granted(grant) => match self.use_or_return(caller, grant, now, role).await? {
                    Some(turn) => return Ok(turn),
                    None => preferred = None,
                },
                Acquired::Wait(wait) if preferred.is_some() && now + wait > wait_ends - TIME_FOR_ANY_AGENT => {
                    preferred = None;
                }
                // No lent agent's return can shorten a wait as long as this.
                Acquired::Wait(wait)
                    if now + wait > wait_ends + settings.limits.lease + settings.limits.agent_gap() =>
                {
                    return Err(Setback::Postponed.into());
                }
                Acquired::Wait(wait) => {
                    let jitter = TimeDelta::milliseconds(fastrand::i64(1..=5));
                    tokio::time::sleep(as_duration(wait.min(MAX_POLL_INTERVAL) + jitter)).await;
                }
                Acquired::Unloaded => self.sync.load().await?,
            }
        }
    }

    fn end_of_wait(&self, caller: &Caller<'_>, preferred: Option<AgentId>, crawl_delay: TimeDelta) -> Time {
        if let TimeLimit::Answer(by) = caller.limit {
            return by - MIN_TIME_FOR_A_REQUEST;
        }
        let limits = self.context.settings.limits.slowed_by(crawl_delay);
        // However slow the limits, a token just issued gets its try, or a refusal of every token would never count.
        let for_preferred = preferred.map_or(TimeDelta::zero(), |_| limits.agent_gap().max(limits.pool_gap()));
        let wait = if caller.class == RequestClass::Routine { MAX_ROUTINE_WAIT } else { MAX_WAIT };
        self.context.now() + wait + limits.pool_gap().min(MAX_WAIT_FOR_SLOW_POOL) + for_preferred
    }

    /// If the limiter does not hear of it, the agent's lease runs out and the request counts as sent.
    pub(super) async fn give_back(&self, grant: Grant, receipt: Receipt) {
        if let Err(error) = self.limiter.release(grant, receipt, self.context.now()).await {
            tracing::warn!(%error, "an agent stays lent until its lease ends");
        }
    }

    async fn use_or_return(
        &self,
        caller: &Caller<'_>,
        grant: Grant,
        granted_at: Time,
        role: &mut RequestRole,
    ) -> Result<Option<Turn>, FetchError> {
        match self.consult_table(caller, grant, role).await {
            Ok(turn)
                if turn.agent.status == AgentStatus::Active
                    && (self.context.now() - granted_at).abs() <= MAX_GRANT_AGE =>
            {
                Ok(Some(turn))
            }
            Ok(turn) => {
                self.give_back(grant, Receipt { sent: false, ..Receipt::of(&turn.agent) }).await;
                Ok(None)
            }
            Err(error) => {
                let receipt =
                    Receipt { sent: false, health: grant.health, barred_until: Time::UNIX_EPOCH, token_until: None };
                self.give_back(grant, receipt).await;
                Err(error)
            }
        }
    }

    /// Reads after the grant, so that a pause stops even a caller that was already waiting.
    async fn consult_table(
        &self,
        caller: &Caller<'_>,
        grant: Grant,
        role: &mut RequestRole,
    ) -> Result<Turn, FetchError> {
        let mut reads = Reads::default().and::<UserAgent>(&grant.agent).and::<Pool>(&());
        if let Some(guard) = caller.guard {
            reads = guard.add_keys(reads);
        }
        let found = self.context.store.fetch(reads).await?;
        if let Some(guard) = caller.guard
            && !guard.still_wants_it(&found)?
        {
            return Err(FetchError::Withdrawn);
        }
        let pool = found.get::<Pool>(&())?.unwrap_or_default();
        *role = self.admit(caller, pool.clone()).await?;
        let now = self.context.now();
        let mut agent = found.get(&grant.agent)?.unwrap_or_else(|| Stored::new(UserAgent::register(grant.agent, now)));
        agent.catch_up(Some(grant.health), now);
        Ok(Turn { grant, agent, pool: pool.into_inner() })
    }

    async fn admit(&self, caller: &Caller<'_>, mut pool: Stored<Pool>) -> Result<RequestRole, FetchError> {
        let Context { store, settings, .. } = &self.context;
        let now = self.context.now();
        if pool.is_tested_by_another(&caller.id, now) {
            return Err(Setback::Postponed.into());
        }
        if pool.admission(now) == Admission::Open {
            return Ok(RequestRole::Ordinary);
        }
        // Long enough for two requests, since a probe may need a token first.
        let probe_lease = settings.lease.max(settings.limits.lease * 2);
        let is_probe = pool.is_probing(&caller.id, now)
            || (pool.take_probe(&caller.id, probe_lease, now)
                && unless_conflict(store.save(&mut pool).await)?.is_some());
        if is_probe { Ok(RequestRole::Probe) } else { Err(Setback::Postponed.into()) }
    }
}
