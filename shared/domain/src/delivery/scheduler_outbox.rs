//! A change to a seller's rule. It is stored with the schedule and applied later, since EventBridge cannot join a
//! transaction.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    Backoff, ClockChange, Delivery, EventId, IllegalTransition, InvalidValue, Micros, RuleName, Schedule,
    ScheduleEvent, SellerId, Time, error::unknown_type,
};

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
#[strum(parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum SchedulerEventType {
    #[strum(serialize = "SCHEDULE_CREATED")]
    Created,
    #[strum(serialize = "SCHEDULE_UPDATED")]
    Updated,
    #[strum(serialize = "SCHEDULE_DELETED")]
    Deleted,
}

/// The rule as it should have been when the entry was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RulePayload {
    pub rule_name: RuleName,
    pub schedule_expression: String,
    pub target_arn: String,
    /// An EventBridge input template. `<time>` becomes the scheduled time, which identifies a firing.
    pub input: String,
}

impl RulePayload {
    pub fn of(schedule: &Schedule, target_arn: &str) -> Self {
        Self {
            rule_name: schedule.rule_name.clone(),
            schedule_expression: schedule.interval.rate_expression(),
            target_arn: target_arn.to_owned(),
            input: json!({"sellerId": schedule.seller_id.as_str(), "time": "<time>"}).to_string(),
        }
    }
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchedulerOutboxState {
    pub id: EventId,
    pub seller_id: SellerId,
    pub kind: SchedulerEventType,
    pub payload: RulePayload,
    pub delivery: Delivery,
    #[serde_as(as = "Micros")]
    pub created_at: Time,
}

/// A reminder to make a seller's rule match its schedule.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct SchedulerOutbox(SchedulerOutboxState);

impl SchedulerOutbox {
    pub fn announcing(event: ScheduleEvent, schedule: &Schedule, target_arn: &str) -> Self {
        Self(SchedulerOutboxState {
            id: id_of_latest(schedule),
            seller_id: schedule.seller_id.clone(),
            kind: match event {
                ScheduleEvent::ScheduleRegistered => SchedulerEventType::Created,
                ScheduleEvent::ScheduleUpdated => SchedulerEventType::Updated,
                ScheduleEvent::ScheduleDeactivated => SchedulerEventType::Deleted,
            },
            payload: RulePayload::of(schedule, target_arn),
            delivery: Delivery::waiting(schedule.updated_at),
            created_at: schedule.updated_at,
        })
    }

    /// Whether the schedule has raised no event since this one.
    pub fn is_latest_of(&self, schedule: &Schedule) -> bool {
        self.id == id_of_latest(schedule)
    }

    pub fn send(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.send(lease, now)
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.delivery.follow_clock(change);
    }

    pub fn complete(&mut self, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.complete(now)
    }

    /// Spends an attempt. The fifth failure is final.
    pub fn fail(&mut self, cause: &str, backoff: Backoff, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.fail(cause, backoff, self.0.id, now)
    }

    /// Fails at once, for a cause that no retry can mend.
    pub fn abandon(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        self.0.delivery.abandon(cause, now)
    }
}

fn id_of_latest(schedule: &Schedule) -> EventId {
    EventId::derive(format_args!("{}/{}", schedule.id, schedule.events))
}
