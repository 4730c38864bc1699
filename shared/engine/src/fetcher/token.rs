//! The request for a guest token.

use crawler_domain::{AgentId, RequestOutcome};
use crawler_marketplace::{Reply, TOKEN_PATH, parse_guest_token};

use super::{
    call::FetchError,
    robots::RobotsPolicy,
    session::{MAX_REDIRECTS, Session},
    turns::Turn,
};
use crate::Vault;

const SUBJECT: &str = "guest token";

/// Returns the agent that now has a token.
pub(super) async fn obtain_token(
    session: &mut Session<'_>,
    robots: &RobotsPolicy,
    vault: &Vault,
    mut turn: Turn,
) -> Result<AgentId, FetchError> {
    let mut path = TOKEN_PATH.to_owned();
    let mut redirects = 0;
    loop {
        let agent = turn.grant.agent;
        let reply;
        (turn, reply) = session.send(turn, &path, None).await?;
        let now = session.now();
        let guest = match &reply {
            Reply::Ok(response) | Reply::Redirected { response, .. } => Some(parse_guest_token(&response.headers, now)),
            _ => None,
        };
        match (guest, reply) {
            (Some(Ok(guest)), _) => {
                return match vault.seal(agent, &guest, now) {
                    Ok(sealed) => session.record_token(turn, &sealed).await.map(|()| agent),
                    Err(error) => Err(session.fail(turn, RequestOutcome::OtherError, &error.to_string()).await),
                };
            }
            (_, Reply::Redirected { path: next, .. }) if redirects < MAX_REDIRECTS => {
                path = next;
                redirects += 1;
                session.record(turn, RequestOutcome::Intermediate).await?;
            }
            (Some(Err(unreadable)), Reply::Ok(_)) => {
                return Err(session.fail(turn, RequestOutcome::OtherError, &format!("{SUBJECT}: {unreadable}")).await);
            }
            (_, reply) => return Err(session.reject(turn, &reply, SUBJECT).await),
        }
        robots.require_allowed(session, &path).await?;
        turn = session.take_turn(Some(agent)).await?;
    }
}
