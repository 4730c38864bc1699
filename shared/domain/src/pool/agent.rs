//! One of the pool's agents: its token, its health, and whether it may be lent.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    AgentId, ClockChange, IllegalTransition, InvalidValue, Micros, RequestOutcome, SealedToken, Time,
    error::{require_status, unknown_status},
    rate::percent,
};

/// A token this close to its end is replaced rather than risked.
const TOKEN_MARGIN: TimeDelta = TimeDelta::seconds(30);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum AgentStatus {
    Active,
    Suspended,
    Blocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "i64")]
pub struct Health(u8);

impl From<i64> for Health {
    fn from(score: i64) -> Self {
        Self::clamped(score)
    }
}

impl Health {
    pub const FULL: Self = Self(100);
    pub const RECOVERED: Self = Self(70);
    const MIN_ACTIVE: Self = Self(30);

    pub fn clamped(score: i64) -> Self {
        Self(score.clamp(0, 100) as u8)
    }

    pub fn get(self) -> u8 {
        self.0
    }

    fn after(self, outcome: RequestOutcome) -> Self {
        Self::clamped(i64::from(self.0) + outcome.health_change())
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserAgentState {
    pub id: AgentId,
    pub token: Option<SealedToken>,
    pub health: Health,
    pub status: AgentStatus,
    #[serde_as(as = "Option<Micros>")]
    pub suspended_until: Option<Time>,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
    #[serde_as(as = "Micros")]
    pub updated_at: Time,
}

/// A guest identity. Its last use and daily count are in [`crate::Usage`], since every request moves them.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct UserAgent(UserAgentState);

impl UserAgent {
    pub fn register(id: AgentId, now: Time) -> Self {
        Self(UserAgentState {
            id,
            token: None,
            health: Health::FULL,
            status: AgentStatus::Active,
            suspended_until: None,
            created_at: now,
            updated_at: now,
        })
    }

    /// Brings a stored agent up to date: ends a suspension that has run its course, and takes the limiter's health.
    pub fn catch_up(&mut self, live_health: Option<Health>, now: Time) {
        if self.status == AgentStatus::Suspended && self.suspended_until.is_none_or(|until| until <= now) {
            self.return_to_service(now);
        }
        if let (AgentStatus::Active, Some(health)) = (self.status, live_health) {
            self.0.health = health;
        }
    }

    pub fn issue_token(&mut self, token: SealedToken) -> Result<(), IllegalTransition> {
        require_status("issue a token to the agent", self.status, &[AgentStatus::Active])?;
        self.0.updated_at = token.issued_at;
        self.0.token = Some(token);
        Ok(())
    }

    pub fn usable_token(&self, now: Time) -> Option<&SealedToken> {
        self.token.as_ref().filter(|token| {
            let margin = TOKEN_MARGIN.min((token.expires_at - token.issued_at) / 10);
            now + margin < token.expires_at
        })
    }

    /// When its token runs out; long ago, if it has none.
    pub fn token_until(&self) -> Time {
        self.token.as_ref().map_or(Time::UNIX_EPOCH, |token| token.expires_at - TOKEN_MARGIN)
    }

    pub fn discard_token(&mut self, now: Time) {
        self.0.token = None;
        self.0.updated_at = now;
    }

    /// Moves its health, and suspends it on a 429 or when the health falls under 30.
    pub fn record(&mut self, outcome: RequestOutcome, recovery: TimeDelta, now: Time) {
        self.0.health = self.health.after(outcome);
        if outcome.discards_token() {
            self.discard_token(now);
        }
        if matches!(outcome, RequestOutcome::TooManyRequests(_)) || self.health < Health::MIN_ACTIVE {
            // One that an admin blocked during the request stays blocked, and serves the suspension as well.
            if self.suspend(recovery, now).is_err() {
                self.0.suspended_until = self.suspended_until.max(Some(now + recovery));
            }
        }
    }

    pub fn suspend(&mut self, recovery: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        require_status("suspend the agent", self.status, &[AgentStatus::Active])?;
        self.set_status(AgentStatus::Suspended, Some(now + recovery), now);
        Ok(())
    }

    /// A suspension that is under way still runs its course after the block is lifted.
    pub fn block(&mut self, now: Time) -> Result<(), IllegalTransition> {
        require_status("block the agent", self.status, &[AgentStatus::Active, AgentStatus::Suspended])?;
        self.set_status(AgentStatus::Blocked, self.suspended_until, now);
        Ok(())
    }

    pub fn unblock(&mut self, now: Time) -> Result<(), IllegalTransition> {
        require_status("unblock the agent", self.status, &[AgentStatus::Blocked])?;
        let status = if self.suspended_until.is_some() { AgentStatus::Suspended } else { AgentStatus::Active };
        self.set_status(status, self.suspended_until, now);
        self.catch_up(None, now);
        Ok(())
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        if self.updated_at > change.now() {
            self.0.suspended_until = self.suspended_until.map(|until| change.wait(until));
            self.0.updated_at = change.past(self.updated_at);
        }
        if let Some(token) = self.0.token.as_mut().filter(|token| token.issued_at > change.now()) {
            (token.issued_at, token.expires_at) = (change.past(token.issued_at), change.wait(token.expires_at));
        }
    }

    /// The time before which it must not be lent, and the health that it has from then on.
    pub fn availability(&self) -> (Time, Health) {
        const NEVER: Time = Time::from_timestamp_nanos(9_000_000_000_000_000_000);
        match (self.status, self.suspended_until) {
            (AgentStatus::Blocked, _) => (NEVER, self.health),
            (AgentStatus::Suspended, Some(until)) => (until, Health::RECOVERED),
            _ => (Time::UNIX_EPOCH, self.health),
        }
    }

    fn return_to_service(&mut self, now: Time) {
        self.0.health = Health::RECOVERED;
        self.set_status(AgentStatus::Active, None, self.suspended_until.unwrap_or(now));
    }

    fn set_status(&mut self, status: AgentStatus, suspended_until: Option<Time>, now: Time) {
        self.0.status = status;
        self.0.suspended_until = suspended_until;
        self.0.updated_at = now;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoolStats {
    pub total: u32,
    pub available: u32,
    pub suspended: u32,
    pub blocked: u32,
    pub available_rate: f64,
    pub average_health: f64,
    pub lowest_health: u8,
    pub highest_health: u8,
}

impl PoolStats {
    pub fn of(agents: &[UserAgent]) -> Self {
        let count = |status| agents.iter().filter(|agent| agent.status == status).count() as u32;
        let scores = || agents.iter().map(|agent| agent.health.get());
        let (total, available) = (agents.len() as u32, count(AgentStatus::Active));
        Self {
            total,
            available,
            suspended: count(AgentStatus::Suspended),
            blocked: count(AgentStatus::Blocked),
            available_rate: percent(available.into(), total.into()),
            average_health: scores().map(f64::from).sum::<f64>() / f64::from(total.max(1)),
            lowest_health: scores().min().unwrap_or(0),
            highest_health: scores().max().unwrap_or(0),
        }
    }
}
