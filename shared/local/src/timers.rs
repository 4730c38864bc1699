//! Schedule rules without EventBridge.

use std::collections::BTreeMap;

use async_trait::async_trait;
use crawler_domain::{RuleName, RulePayload, Schedule, Time};
use crawler_engine::{EngineError, RuleError, Rules, RunStarter};
use parking_lot::Mutex;

#[derive(Clone)]
struct Timer {
    schedule: Schedule,
    last_fired_at: Option<Time>,
}

impl Timer {
    /// Firings fall whole intervals after activation, so one missed while the process was down is found again.
    fn latest_firing(&self, now: Time) -> Time {
        let (start, interval) = (self.schedule.activated_at, self.schedule.interval.span());
        start + interval * ((now - start).num_seconds() / interval.num_seconds()) as i32
    }
}

#[derive(Default)]
pub(crate) struct Timers(Mutex<BTreeMap<String, Timer>>);

impl Timers {
    pub(crate) fn add_active(&self, schedules: &[Schedule]) {
        schedules.iter().filter(|schedule| schedule.is_active()).for_each(|schedule| self.set(schedule));
    }

    fn set(&self, schedule: &Schedule) {
        self.0.lock().insert(schedule.rule_name.to_string(), Timer { schedule: schedule.clone(), last_fired_at: None });
    }

    pub(crate) async fn fire_due(&self, starter: &RunStarter, now: Time) -> Result<(), EngineError> {
        let is_due = |timer: &&Timer| timer.last_fired_at != Some(timer.latest_firing(now));
        let due: Vec<_> = self.0.lock().values().filter(is_due).cloned().collect();
        for timer in due {
            let fired_at = timer.latest_firing(now);
            starter.fire(&timer.schedule.seller_id, fired_at).await?;
            if let Some(timer) = self.0.lock().get_mut(&timer.schedule.rule_name.to_string()) {
                timer.last_fired_at = Some(fired_at);
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Rules for Timers {
    async fn ensure(&self, schedule: &Schedule, _: &RulePayload) -> Result<(), RuleError> {
        self.set(schedule);
        Ok(())
    }

    async fn remove(&self, name: &RuleName) -> Result<(), RuleError> {
        self.0.lock().remove(&name.to_string());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use crawler_domain::Seller;

    use super::*;

    #[test]
    fn the_latest_firing_is_a_whole_number_of_intervals_after_activation() {
        let start = Time::UNIX_EPOCH + TimeDelta::minutes(7);
        let seller = Seller::register("shop".parse().unwrap(), "Shop".parse().unwrap(), start);
        let (schedule, _) = Schedule::register(&seller, "rule".parse().unwrap(), start).unwrap();
        let timer = Timer { schedule, last_fired_at: None };
        for (hours_later, days) in [(0, 0), (23, 0), (24, 1), (100, 4)] {
            assert_eq!(timer.latest_firing(start + TimeDelta::hours(hours_later)), start + TimeDelta::days(days));
        }
    }
}
