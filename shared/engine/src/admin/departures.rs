//! Sellers that leave the shop, or should never have been registered.

use crawler_domain::{IllegalTransition, Obstacle, Schedule, ScheduleStatus, SchedulerOutbox, SellerId, SellerStatus};
use crawler_store::{Job, JobKind, Transaction};

use super::offers::note_seller_status;
use crate::{
    Context, JobRunner,
    error::{Result, retrying},
    runs::stop_crawling,
    seller_records::{ReviewState, SellerRecords},
};

pub struct DepartureCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
}

impl DepartureCommands {
    /// Stops its schedule and its run, deactivates it, and removes every product.
    pub async fn retire(&self, id: &SellerId, expected: Option<u32>) -> Result<Job> {
        let store = &self.context.store;
        retrying(|| async {
            let SellerRecords { mut seller, schedule, mut activity, announced } =
                SellerRecords::load(store, id).await?;
            // While a run adds products, the count is never the same twice. Any that it has passed through will do.
            let before_run = if activity.open_run.is_some() { seller.total_product_count } else { announced };
            let counts = announced.min(before_run)..=announced.max(before_run);
            if let Some(expected) = expected.filter(|expected| !counts.contains(expected)) {
                let reason = Obstacle::ProductCountChanged { now: announced, expected };
                return Err(IllegalTransition::new("retire the seller", reason).into());
            }

            let mut transaction = Transaction::default();
            if let Some(mut schedule) = schedule {
                self.stop_schedule(&mut transaction, &mut schedule)?;
                transaction.put(&schedule);
            }
            if seller.status == SellerStatus::Active {
                seller.deactivate(None, self.context.now())?;
            }
            stop_crawling(&self.context, &mut transaction, &mut activity).await?;
            activity.ask_for_review();
            transaction.put(&seller);
            transaction.put(&activity);
            // The removals bring the offers up to date.
            note_seller_status(store, &mut transaction, id, Some(seller.status)).await?;
            self.jobs.start_with(transaction, JobKind::Retire { seller_id: id.clone() }).await
        })
        .await
    }

    /// Its runs and events stay. Products that it had not yet read whole are given up.
    pub async fn delete(&self, id: &SellerId) -> Result<()> {
        let store = &self.context.store;
        retrying(|| async {
            let SellerRecords { seller, schedule, mut activity, .. } = SellerRecords::load(store, id).await?;
            let stored_counts = store.products().counts(id).await?;
            let counts = if stored_counts.is_exact {
                stored_counts.counts
            } else {
                store.products().count(id, &store.products().catalogue(id).await?).await?
            };
            seller.require_deletable(counts, schedule.as_ref().map(|schedule| schedule.status))?;

            let mut transaction = Transaction::default();
            transaction.set_product_counts(id, counts, stored_counts);
            if let Some(mut schedule) = schedule {
                self.stop_schedule(&mut transaction, &mut schedule)?;
                transaction.delete(&schedule);
            }
            stop_crawling(&self.context, &mut transaction, &mut activity).await?;
            ReviewState::load(store).await?.add_planned(&mut transaction, activity.planned_requests, 0);
            transaction.delete(&seller);
            transaction.delete(&activity);
            note_seller_status(store, &mut transaction, id, None).await?;
            self.jobs.start_with(transaction, JobKind::Retire { seller_id: id.clone() }).await.map(drop)
        })
        .await
    }

    fn stop_schedule(&self, transaction: &mut Transaction, schedule: &mut Schedule) -> Result<()> {
        if schedule.status != ScheduleStatus::Inactive {
            let event = schedule.deactivate(self.context.now())?;
            transaction.insert(SchedulerOutbox::announcing(event, schedule, &self.context.settings.rule_target));
        }
        Ok(())
    }
}
