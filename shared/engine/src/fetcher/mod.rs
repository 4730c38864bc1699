//! One read of the marketplace: robots.txt, a grant, a token, the request, and what the reply means for the agent and
//! the pool. Nothing here knows a task or a product.

mod call;
mod robots;
mod session;
mod token;
mod turns;

use std::sync::Arc;

use bytes::Bytes;
use chrono::TimeDelta;
use crawler_domain::{AgentId, RequestOutcome, Setback, Token};
use crawler_marketplace::{Marketplace, Reply, TOKEN_PATH, Transport, Unreadable, check_readable, is_json};

pub use call::{Answer, Caller, FetchError, Fetched, Guard, TimeLimit};

use self::{
    robots::RobotsPolicy,
    session::{MAX_REDIRECTS, Session},
    token::obtain_token,
    turns::{Turn, Turns},
};
use crate::{Context, EngineError, Limiter, Vault};

/// Agents can change during a read, each one needing a token. It gives up after this many requests.
const MAX_ROUNDS: u32 = 10;
/// A shorter token could occur in a body by chance.
const MIN_SECRET_BYTES: usize = 8;

pub struct Fetcher {
    context: Context,
    marketplace: Marketplace,
    turns: Turns,
    robots: RobotsPolicy,
    vault: Vault,
}

impl Fetcher {
    pub fn new(context: Context, transport: Arc<dyn Transport>, limiter: Arc<dyn Limiter>, vault: Vault) -> Self {
        Self {
            marketplace: context.settings.marketplace(transport),
            turns: Turns::new(context.clone(), limiter),
            robots: RobotsPolicy::new(context.clone()),
            vault,
            context,
        }
    }

    /// Reads `path`. The statuses in `absent` are an answer, not a failure.
    pub async fn fetch<T>(
        &self,
        caller: &Caller<'_>,
        path: &str,
        absent: &[u16],
        parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
    ) -> Fetched<T> {
        let mut session = Session::new(&self.context, &self.marketplace, &self.turns, caller);
        let mut result = Box::pin(self.read(&mut session, path, absent, parse)).await;
        if let Some(verdict) = Box::pin(self.test_for_outage(&mut session)).await {
            result = Err(match (verdict, result) {
                (Ok(setback), Err(FetchError::Unreadable(_, body))) => FetchError::Unreadable(setback, body),
                (Ok(setback), _) => setback.into(),
                (Err(error), _) => error.into(),
            });
        }
        Fetched { requests: session.close().await, result }
    }

    /// Asks the request that is known to be good, if the read's failure calls for it. Returns what that failure costs.
    async fn test_for_outage(&self, session: &mut Session<'_>) -> Option<Result<Setback, EngineError>> {
        let role = session.role();
        let (request, cause) = session.begin_outage_test()?;
        let answer = self.read(session, &request.path, &[404, 410], |body| check_readable(request.kind, body)).await;
        Some(session.end_outage_test(answer.is_ok(), role, &cause).await)
    }

    async fn read<T>(
        &self,
        session: &mut Session<'_>,
        path: &str,
        absent: &[u16],
        parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
    ) -> Result<Answer<T>, FetchError> {
        let mut path = path.to_owned();
        let mut redirects = 0;
        let mut preferred: Option<AgentId> = None;
        let mut has_new_token: Option<AgentId> = None;
        for _ in 0..MAX_ROUNDS {
            self.robots.require_allowed(session, &path).await?;
            self.robots.require_allowed(session, TOKEN_PATH).await?;
            let turn = session.take_turn(preferred).await?;
            let agent = turn.grant.agent;
            let asked_at = self.context.now();
            preferred = Some(agent);
            let Some(token) = turn.agent.usable_token(asked_at).and_then(|sealed| self.vault.open(agent, sealed))
            else {
                has_new_token = Some(obtain_token(session, &self.robots, &self.vault, turn).await?);
                preferred = has_new_token;
                continue;
            };
            let (turn, reply) = session.send(turn, &path, Some(&token)).await?;
            let age_if_gone = if let Reply::Gone(_, age) = reply { age } else { TimeDelta::zero() };
            match reply {
                Reply::Ok(response) => {
                    let age = response.age();
                    let content = parse_body(session, turn, &path, without_token(response.body, &token), parse).await?;
                    return Ok(Answer { content: Some(content), asked_at, age });
                }
                Reply::Unauthorized(_) if has_new_token != Some(agent) => {
                    session.record(turn, RequestOutcome::TokenExpired).await?;
                }
                // At the end of a redirect, a 404 may be about a login page rather than what was asked for.
                Reply::Gone(status, _) | Reply::Unauthorized(status) | Reply::Rejected(status)
                    if redirects == 0 && absent.contains(&status) =>
                {
                    session.record(turn, RequestOutcome::NotFound).await?;
                    return Ok(Answer { content: None, asked_at, age: age_if_gone });
                }
                // It fails the read, but is neither the agent's fault nor a sign of an outage.
                reply @ Reply::Gone(..) if redirects == 0 => {
                    session.record(turn, RequestOutcome::NotFound).await?;
                    return Err(Setback::Failed(format!("{}: {reply}", session.subject())).into());
                }
                Reply::Redirected { path: next, .. } if redirects < MAX_REDIRECTS => {
                    path = next;
                    redirects += 1;
                    session.record(turn, RequestOutcome::Intermediate).await?;
                }
                reply => return Err(session.reject(turn, &reply, session.subject()).await),
            }
        }
        Err(Setback::Deferred(format!("{}: {MAX_ROUNDS} requests brought no answer", session.subject())).into())
    }
}

/// A 200 that cannot be understood is a failure, and its body goes to the caller as evidence.
async fn parse_body<T>(
    session: &mut Session<'_>,
    turn: Turn,
    path: &str,
    body: Bytes,
    parse: impl Fn(&[u8]) -> Result<T, Unreadable>,
) -> Result<(T, Bytes), FetchError> {
    // A challenge page comes for every request alike, so it counts towards a pause. One product's odd JSON does not.
    let failure = || if is_json(&body) { RequestOutcome::Unreadable } else { RequestOutcome::OtherError };
    match parse(&body) {
        Ok(value) => session.record_success(turn, path).await.map(|()| (value, body)),
        Err(cause) => Err(match session.fail(turn, failure(), &cause.to_string()).await {
            FetchError::Setback(setback) => FetchError::Unreadable(setback, body),
            other => other,
        }),
    }
}

/// A page that echoes its request must not carry the token into the archive, an error or a product.
fn without_token(body: Bytes, token: &Token) -> Bytes {
    let secret = token.expose_bearer();
    let text = String::from_utf8_lossy(&body);
    if secret.len() >= MIN_SECRET_BYTES && text.contains(secret) {
        text.replace(secret, "[token]").into()
    } else {
        body
    }
}
