//! The requests of one read. Each takes a turn, is sent, and has its outcome recorded.

use chrono::TimeDelta;
use crawler_domain::{
    AgentId, KnownGood, Pool, RequestClass, RequestOutcome, RequestRole, SealedToken, Setback, TaskType, Time, Token,
    UserAgent,
};
use crawler_marketplace::{Freshness, Marketplace, Reply, RobotsReply};
use url::Url;

use super::{
    call::{Caller, FetchError, TimeLimit},
    turns::{Turn, Turns},
};
use crate::{
    Context, Receipt,
    agents::load_agent,
    error::{Result, retrying},
    time::as_duration,
};

pub(super) const MAX_REDIRECTS: u32 = 3;

/// A failure that might be an outage is followed by a request that is known to be good.
enum OutageTest {
    NotNeeded,
    /// With the failure's cause.
    Due(KnownGood, String),
    Running,
}

pub(super) struct Session<'a> {
    context: &'a Context,
    marketplace: &'a Marketplace,
    turns: &'a Turns,
    caller: &'a Caller<'a>,
    role: RequestRole,
    requests: u32,
    crawl_delay: TimeDelta,
    outage_test: OutageTest,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        context: &'a Context,
        marketplace: &'a Marketplace,
        turns: &'a Turns,
        caller: &'a Caller<'a>,
    ) -> Self {
        Self {
            context,
            marketplace,
            turns,
            caller,
            role: RequestRole::Ordinary,
            requests: 0,
            crawl_delay: TimeDelta::zero(),
            outage_test: OutageTest::NotNeeded,
        }
    }

    pub(super) fn now(&self) -> Time {
        self.context.now()
    }

    pub(super) fn subject(&self) -> &'static str {
        match self.caller.kind {
            TaskType::Minishop | TaskType::Search => "the listing",
            TaskType::ProductDetail => "a product's page",
            TaskType::ProductOption => "a product's options",
        }
    }

    pub(super) fn set_crawl_delay(&mut self, delay: TimeDelta) {
        self.crawl_delay = delay;
    }

    pub(super) async fn take_turn(&mut self, preferred: Option<AgentId>) -> Result<Turn, FetchError> {
        self.turns.take(self.caller, preferred, self.crawl_delay, &mut self.role).await
    }

    pub(super) async fn send(
        &mut self,
        turn: Turn,
        path: &str,
        token: Option<&Token>,
    ) -> Result<(Turn, Reply), FetchError> {
        let freshness = if self.caller.class == RequestClass::Check { Freshness::Live } else { Freshness::Any };
        let request = self.marketplace.get(path, turn.grant.agent, token, freshness);
        self.await_reply(turn, request).await
    }

    pub(super) async fn send_for_robots(
        &mut self,
        turn: Turn,
        moved_to: Option<Url>,
    ) -> Result<(Turn, RobotsReply), FetchError> {
        let request = self.marketplace.get_robots(moved_to, turn.grant.agent);
        self.await_reply(turn, request).await
    }

    /// A request that the caller's own hurry cuts off says nothing about the agent or the marketplace.
    async fn await_reply<R>(&mut self, turn: Turn, request: impl Future<Output = R>) -> Result<(Turn, R), FetchError> {
        self.requests += 1;
        let TimeLimit::Answer(by) = self.caller.limit else { return Ok((turn, request.await)) };
        match tokio::time::timeout(as_duration(by - self.now()), request).await {
            Ok(reply) => Ok((turn, reply)),
            Err(_) => self.record(turn, RequestOutcome::Intermediate).await.and(Err(FetchError::OutOfTime)),
        }
    }

    /// Ends a turn whose request was answered, and keeps the request as one known to be good.
    pub(super) async fn record_success(&mut self, turn: Turn, path: &str) -> Result<(), FetchError> {
        let request = KnownGood { path: path.to_owned(), kind: self.caller.kind, at: self.now() };
        let is_worth_keeping = !self.is_testing() && turn.pool.would_remember(&request);
        self.record(turn, RequestOutcome::Success).await?;
        if is_worth_keeping
            && let Err(error) = self.context.store.update(&(), |pool: &mut Pool| pool.remember(&request)).await
        {
            tracing::warn!(%error, "an older request stays the one known to be good");
        }
        Ok(())
    }

    /// The request to ask and the cause of the failure before it, if that failure calls for a test.
    pub(super) fn begin_outage_test(&mut self) -> Option<(KnownGood, String)> {
        let OutageTest::Due(request, cause) = &self.outage_test else { return None };
        let due = (request.clone(), cause.clone());
        self.outage_test = OutageTest::Running;
        Some(due)
    }

    /// Returns what the failure before the test costs the caller. `role` is the one that it failed in.
    pub(super) async fn end_outage_test(
        &mut self,
        has_passed: bool,
        role: RequestRole,
        cause: &str,
    ) -> Result<Setback> {
        let id = &self.caller.id;
        let now = self.now();
        let conclude = |pool: &mut Pool| {
            if has_passed {
                pool.pass_outage_test(id, now);
            } else {
                pool.fail_outage_test(id, cause, self.context.settings.first_pause, now);
            }
            pool.is_at_max_pause()
        };
        let is_at_max_pause = self.context.store.update(&(), conclude).await?;
        self.role = RequestRole::Ordinary;
        let role = if has_passed { RequestRole::Ordinary } else { role };
        Ok(RequestOutcome::OtherError.setback(role, is_at_max_pause, cause).unwrap_or(Setback::Postponed))
    }

    pub(super) fn role(&self) -> RequestRole {
        self.role
    }

    /// Ends a turn whose outcome lets the read go on.
    pub(super) async fn record(&mut self, turn: Turn, outcome: RequestOutcome) -> Result<(), FetchError> {
        self.end_turn(turn, outcome, "", None).await?;
        Ok(())
    }

    pub(super) async fn record_token(&mut self, turn: Turn, token: &SealedToken) -> Result<(), FetchError> {
        self.end_turn(turn, RequestOutcome::TokenIssued, "", Some(token)).await?;
        Ok(())
    }

    /// Ends a turn, and with it the read, on a reply that is of no use.
    pub(super) async fn reject(&mut self, turn: Turn, reply: &Reply, subject: &str) -> FetchError {
        let outcome = match reply {
            Reply::TooManyRequests(after) => RequestOutcome::TooManyRequests(after.resolve(self.now())),
            Reply::Forbidden(after) => RequestOutcome::Forbidden(after.resolve(self.now())),
            Reply::Maintenance(after) => {
                after.resolve(self.now()).map_or(RequestOutcome::ServerTrouble, RequestOutcome::Maintenance)
            }
            Reply::ServerTrouble(_) => RequestOutcome::ServerTrouble,
            Reply::TimedOut(_) => RequestOutcome::TimedOut,
            Reply::Unauthorized(_) => RequestOutcome::TokenRefused,
            _ => RequestOutcome::OtherError,
        };
        self.fail(turn, outcome, &format!("{subject}: {reply}")).await
    }

    pub(super) async fn fail(&mut self, turn: Turn, outcome: RequestOutcome, cause: &str) -> FetchError {
        if matches!(outcome, RequestOutcome::TooManyRequests(_) | RequestOutcome::Maintenance(_)) {
            tracing::warn!(%cause, "the pool is paused");
        }
        match self.end_turn(turn, outcome, cause, None).await {
            Ok(setback) => setback.unwrap_or(Setback::Postponed).into(),
            Err(error) => error.into(),
        }
    }

    /// Gives up a probe that learnt nothing, and returns how many requests were sent.
    pub(super) async fn close(self) -> u32 {
        if self.role == RequestRole::Probe {
            let given_up = self.context.store.update(&(), |pool: &mut Pool| pool.give_up_probe(&self.caller.id));
            if let Err(error) = given_up.await {
                tracing::warn!(%error, "the next probe must wait for this one's lease");
            }
        }
        self.requests
    }

    /// Tells the pool, the agent and the limiter. The limiter hears even if the table cannot be written.
    async fn end_turn(
        &mut self,
        mut turn: Turn,
        outcome: RequestOutcome,
        cause: &str,
        token: Option<&SealedToken>,
    ) -> Result<Option<Setback>> {
        let role = self.role;
        let is_at_max_pause = self.update_pool(&turn, outcome, cause).await;
        let is_excused = role == RequestRole::Probe || self.is_testing() || turn.pool.is_vouched_for(self.now());
        let for_agent = if is_excused { outcome.excused() } else { outcome };
        let agent_updated = self.update_agent(&mut turn, for_agent, token).await;
        self.turns.give_back(turn.grant, Receipt::of(&turn.agent)).await;
        let setback = outcome.setback(role, is_at_max_pause?, cause);
        agent_updated.map(|()| setback)
    }

    /// Says whether the pause is now at its longest.
    async fn update_pool(&mut self, turn: &Turn, outcome: RequestOutcome, cause: &str) -> Result<bool> {
        let id = &self.caller.id;
        let settings = &self.context.settings;
        let now = self.now();
        let needs_test = |pool: &Pool| pool.needs_outage_test(id, outcome, turn.grant.health, now);
        let is_news = if self.is_testing() {
            // A test's result is recorded at its end, but being told to stop cannot wait.
            outcome.is_sign_of_outage(self.role) && !outcome.is_failure()
        } else {
            outcome.is_sign_of_outage(self.role)
                || needs_test(&turn.pool)
                || (outcome.is_answer() && turn.pool.is_troubled())
        };
        if !is_news {
            return Ok(false);
        }
        let record = |pool: &mut Pool| {
            if needs_test(pool) {
                // Long enough for two requests, since the test may need a token first.
                return (pool.begin_outage_test(id, settings.lease.min(settings.limits.lease * 2), now), false);
            }
            pool.record(id, self.role, outcome, cause, settings.first_pause, now);
            (None, pool.is_at_max_pause())
        };
        let (test, is_at_max_pause) = self.context.store.update(&(), record).await?;
        match test {
            Some(request) => self.outage_test = OutageTest::Due(request, cause.to_owned()),
            None => self.role = RequestRole::Ordinary,
        }
        Ok(is_at_max_pause)
    }

    fn is_testing(&self) -> bool {
        matches!(self.outage_test, OutageTest::Running)
    }

    /// Health alone lives in the limiter. A new token or status is written to the table.
    async fn update_agent(&self, turn: &mut Turn, outcome: RequestOutcome, token: Option<&SealedToken>) -> Result<()> {
        let Context { store, settings, .. } = self.context;
        let grant = turn.grant;
        let now = self.now();
        let apply = |agent: &mut UserAgent| {
            if let Some(token) = token {
                // An agent that was blocked during the request keeps no token.
                agent.issue_token(token.clone()).ok();
            }
            agent.record(outcome, settings.agent_recovery, now);
        };
        let before = (turn.agent.status, turn.agent.token.clone());
        apply(&mut turn.agent);
        if before != (turn.agent.status, turn.agent.token.clone()) {
            turn.agent = retrying(|| async {
                let mut agent = load_agent(store, grant.agent, now).await?;
                agent.catch_up(Some(grant.health), now);
                apply(&mut agent);
                store.save(&mut agent).await?;
                Ok(agent)
            })
            .await?;
        }
        Ok(())
    }
}
