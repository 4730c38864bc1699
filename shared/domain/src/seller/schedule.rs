//! A seller's schedule. Each change raises an event, which brings its rule into line.

use std::str::FromStr;

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};

use crate::{
    ClockChange, IllegalTransition, Interval, InvalidValue, Micros, Rule, ScheduleId, ScheduleStatus, Seller, SellerId,
    Time,
    error::{require_status, shorten},
    ids::is_name_byte,
};

/// A new rule fires as soon as it exists, which would repeat the run that activation has just started.
const QUIET_AFTER_ACTIVATION: TimeDelta = TimeDelta::minutes(10);

/// A name that EventBridge accepts for a rule.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, SerializeDisplay, DeserializeFromStr)]
pub struct RuleName(String);

impl RuleName {
    pub fn for_seller(prefix: &str, seller: &SellerId) -> Result<Self, InvalidValue> {
        format!("{prefix}{seller}").parse()
    }
}

impl FromStr for RuleName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        if (1..=64).contains(&text.len()) && text.bytes().all(is_name_byte) {
            Ok(Self(text.to_owned()))
        } else {
            Err(InvalidValue::new("ruleName", Rule::Name { max: 64 }))
        }
    }
}

#[must_use = "a schedule event belongs in the scheduler outbox"]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScheduleEvent {
    ScheduleRegistered,
    ScheduleUpdated,
    ScheduleDeactivated,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleState {
    pub id: ScheduleId,
    pub seller_id: SellerId,
    pub interval: Interval,
    pub rule_name: RuleName,
    pub status: ScheduleStatus,
    pub error: Option<String>,
    /// How many events it has raised, which tells their outbox entries apart.
    pub events: u32,
    #[serde_as(as = "Micros")]
    pub activated_at: Time,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
    #[serde_as(as = "Micros")]
    pub updated_at: Time,
}

/// When a seller is crawled without being asked.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Schedule(ScheduleState);

impl Schedule {
    pub fn register(
        seller: &Seller,
        rule_name: RuleName,
        now: Time,
    ) -> Result<(Self, ScheduleEvent), IllegalTransition> {
        seller.require_active("create a schedule")?;
        let schedule = Self(ScheduleState {
            // The time sets it apart from the schedule of a deleted seller that had the same id.
            id: ScheduleId::derive(format_args!("{}/{}", seller.id, seller.created_at.timestamp_micros())),
            seller_id: seller.id.clone(),
            interval: seller.interval,
            rule_name,
            status: ScheduleStatus::Active,
            error: None,
            events: 1,
            activated_at: now,
            created_at: now,
            updated_at: now,
        });
        Ok((schedule, ScheduleEvent::ScheduleRegistered))
    }

    pub fn change_interval(&mut self, interval: Interval, now: Time) -> Option<ScheduleEvent> {
        (interval != self.interval).then(|| {
            self.0.interval = interval;
            self.raise(ScheduleEvent::ScheduleUpdated, now)
        })
    }

    pub fn activate(&mut self, seller: &Seller, now: Time) -> Result<ScheduleEvent, IllegalTransition> {
        const ACTION: &str = "activate the schedule";
        require_status(ACTION, self.status, &[ScheduleStatus::Inactive, ScheduleStatus::Failed])?;
        seller.require_active(ACTION)?;
        self.0.status = ScheduleStatus::Active;
        self.0.error = None;
        self.0.activated_at = now;
        Ok(self.raise(ScheduleEvent::ScheduleRegistered, now))
    }

    pub fn deactivate(&mut self, now: Time) -> Result<ScheduleEvent, IllegalTransition> {
        require_status("deactivate the schedule", self.status, &[ScheduleStatus::Active, ScheduleStatus::Failed])?;
        self.0.status = ScheduleStatus::Inactive;
        self.0.error = None;
        Ok(self.raise(ScheduleEvent::ScheduleDeactivated, now))
    }

    /// Its rule could not be made to match it.
    pub fn fail(&mut self, cause: &str, now: Time) {
        self.0.status = ScheduleStatus::Failed;
        self.0.error = Some(shorten(cause));
        self.0.updated_at = now;
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.activated_at = change.past(self.activated_at);
    }

    pub fn is_active(&self) -> bool {
        self.status == ScheduleStatus::Active
    }

    pub fn accepts_firing(&self, fired_at: Time) -> bool {
        self.is_active() && fired_at - self.activated_at > QUIET_AFTER_ACTIVATION
    }

    fn raise(&mut self, event: ScheduleEvent, now: Time) -> ScheduleEvent {
        self.0.events += 1;
        self.0.updated_at = now;
        event
    }
}
