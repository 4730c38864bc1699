//! The scheduler outbox: makes each seller's rule match its schedule.

use std::sync::Arc;

use chrono::TimeDelta;
use crawler_domain::{DeliveryStatus, RulePayload, Schedule, SchedulerOutbox, SellerActivity};
use crawler_store::{Stored, Transaction};

use crate::{
    Context, Deadline, RuleError, Rules,
    error::{Result, unless_conflict},
};

const MAX_PER_TICK: usize = 100;

pub struct RuleSync {
    pub(super) context: Context,
    pub(super) rules: Arc<dyn Rules>,
}

impl RuleSync {
    pub async fn apply_due(&self, deadline: &Deadline) -> Result<()> {
        for mut entry in self.context.store.due().rule_changes(self.context.now(), MAX_PER_TICK).await? {
            if !deadline.is_after(self.context.now() + TimeDelta::seconds(10)) {
                break;
            }
            entry.send(self.context.settings.lease, self.context.now())?;
            if unless_conflict(self.context.store.save(&mut entry).await)?.is_some() {
                self.apply(entry).await?;
            }
        }
        Ok(())
    }

    async fn apply(&self, mut entry: Stored<SchedulerOutbox>) -> Result<()> {
        // If the schedule changed meanwhile, this call may have undone a later entry's, so it goes round again.
        let (schedule, applied) = loop {
            let schedule = self.context.store.get::<Schedule>(&entry.seller_id).await?;
            let applied = self.match_rule_to(schedule.as_deref(), &entry).await;
            let latest = self.context.store.get::<Schedule>(&entry.seller_id).await?;
            if latest.as_deref() == schedule.as_deref() {
                break (latest, applied);
            }
        };
        let now = self.context.now();
        match &applied {
            Ok(()) => entry.complete(now)?,
            Err(RuleError::Permanent(cause)) => entry.abandon(cause, now)?,
            Err(RuleError::Transient(cause)) => entry.fail(cause, self.context.settings.delivery_backoff, now)?,
        }
        let mut transaction = Transaction::default();
        transaction.put(&entry);
        if let Err(cause) = applied {
            tracing::warn!(sellerId = %entry.seller_id, %cause, "a rule could not be changed");
            if entry.delivery.status == DeliveryStatus::Failed
                && let Some(mut schedule) = schedule.filter(|schedule| entry.is_latest_of(schedule))
            {
                schedule.fail(&cause.to_string(), now);
                transaction.put(&schedule);
                if let Some(mut activity) = self.context.store.get::<SellerActivity>(&entry.seller_id).await? {
                    activity.ask_for_review();
                    transaction.put(&activity);
                }
            }
        }
        unless_conflict(self.context.store.commit(transaction).await).map(drop)
    }

    /// There is no schedule if its seller has been deleted.
    async fn match_rule_to(&self, schedule: Option<&Schedule>, entry: &SchedulerOutbox) -> Result<(), RuleError> {
        match schedule.filter(|schedule| schedule.is_active()) {
            Some(schedule) => {
                self.rules.ensure(schedule, &RulePayload::of(schedule, &self.context.settings.rule_target)).await
            }
            None => self.rules.remove(&entry.payload.rule_name).await,
        }
    }
}
