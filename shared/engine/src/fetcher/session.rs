//! The requests of one read. Each takes a turn, is sent, and has its outcome recorded.

use crawler_domain::{AgentId, Pool, RequestOutcome, RequestRole, SealedToken, Setback, Time, Token, UserAgent};
use crawler_marketplace::{Marketplace, Reply};

use super::{
    call::{Caller, FetchError},
    turns::{Turn, Turns},
};
use crate::{
    Context, Receipt,
    agents::load_agent,
    error::{Result, retrying},
};

pub(super) const MAX_REDIRECTS: u32 = 3;

pub(super) struct Session<'a> {
    context: &'a Context,
    marketplace: &'a Marketplace,
    turns: &'a Turns,
    caller: &'a Caller<'a>,
    role: RequestRole,
    requests: u32,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        context: &'a Context,
        marketplace: &'a Marketplace,
        turns: &'a Turns,
        caller: &'a Caller<'a>,
    ) -> Self {
        Self { context, marketplace, turns, caller, role: RequestRole::Ordinary, requests: 0 }
    }

    pub(super) fn now(&self) -> Time {
        self.context.now()
    }

    pub(super) fn subject(&self) -> &'a str {
        &self.caller.subject
    }

    pub(super) async fn take_turn(&mut self, preferred: Option<AgentId>) -> Result<Turn, FetchError> {
        self.turns.take(self.caller, preferred, &mut self.role).await
    }

    pub(super) async fn send(&mut self, turn: &Turn, path: &str, token: Option<&Token>) -> Reply {
        self.requests += 1;
        self.marketplace.get(path, turn.grant.agent, token).await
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
            Reply::ServerTrouble(_) => RequestOutcome::ServerTrouble,
            Reply::Unauthorized(_) => RequestOutcome::TokenRefused,
            _ => RequestOutcome::OtherError,
        };
        self.fail(turn, outcome, &format!("{subject}: {reply}")).await
    }

    pub(super) async fn fail(&mut self, turn: Turn, outcome: RequestOutcome, cause: &str) -> FetchError {
        if matches!(outcome, RequestOutcome::TooManyRequests(_)) {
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
        let agent_updated = self.update_agent(&mut turn, outcome.for_agent(role), token).await;
        let (barred_until, health) = turn.agent.availability();
        self.turns.give_back(turn.grant, Receipt { sent: true, health, barred_until }).await;
        let setback = outcome.setback(role, is_at_max_pause?, cause);
        agent_updated.map(|()| setback)
    }

    /// Says whether the pause is now at its longest.
    async fn update_pool(&mut self, turn: &Turn, outcome: RequestOutcome, cause: &str) -> Result<bool> {
        let is_news = outcome.is_sign_of_outage(self.role) || (outcome.is_answer() && turn.pool_is_troubled);
        if !is_news {
            return Ok(false);
        }
        let now = self.now();
        let record = |pool: &mut Pool| {
            pool.record(&self.caller.id, self.role, outcome, cause, self.context.settings.first_pause, now);
            pool.is_at_max_pause()
        };
        let is_at_max_pause = self.context.store.update(&(), record).await?;
        self.role = RequestRole::Ordinary;
        Ok(is_at_max_pause)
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
