//! The end of a run.

use chrono::TimeDelta;
use crawler_domain::{Run, RunId, RunKind, RunStatus, Tally, Work};
use crawler_store::{DailyStats, Stored, Transaction};

use crate::{
    Context, Deadline, EngineError,
    error::{Result, unless_conflict},
    runs::UnsettledRun,
    seller_records::SellerRecords,
};

const CANCELLED_PER_COMMIT: usize = 90;

pub(super) struct Settler {
    pub(super) context: Context,
}

impl Settler {
    /// Ends a run whose tasks have all ended, or ends the tasks of a run that was cut short.
    pub(super) async fn settle(&self, UnsettledRun { run, tally }: &UnsettledRun, deadline: &Deadline) -> Result<()> {
        if tally.unfinished() > 0 {
            while !run.is_open()
                && deadline.is_after(self.context.now() + TimeDelta::seconds(2))
                && self.cancel_waiting(run.id).await?
            {}
            return Ok(());
        }
        let mut run = run.clone();
        let mut transaction = Transaction::default();
        if run.is_open() {
            if run.status == RunStatus::Started {
                run.mark_in_progress()?;
            }
            run.complete(tally, self.context.now())?;
            transaction.put(&run);
        }
        self.update_seller(&mut transaction, &run, tally).await?;
        self.add_to_daily_stats(&mut transaction, &run, **tally).await?;
        transaction.settle_run(&run, *tally);
        if unless_conflict(self.context.store.commit(transaction).await)?.is_some() {
            let (tasks, failed) = (tally.total, tally.failed);
            tracing::info!(sellerId = %run.seller_id, executionId = %run.id, status = %run.status, tasks, failed, "run ended");
        }
        Ok(())
    }

    /// Frees the seller, and brings what is known of its catalogue up to date.
    async fn update_seller(&self, transaction: &mut Transaction, run: &Run, tally: &Tally) -> Result<()> {
        let store = &self.context.store;
        let Some(mut records) = SellerRecords::find(store, &run.seller_id).await? else { return Ok(()) };
        // Reading a whole catalogue is worth it for a refresh only if that may have raised or ended a problem.
        let is_uneventful = run.status == RunStatus::Completed && tally.unreadable == 0;
        let has_problems = records.activity.failing.count + records.activity.stale.count > 0;
        if run.kind == RunKind::Refresh && is_uneventful && !has_problems {
            return Ok(());
        }
        match records.recount(store, transaction, self.context.now()).await {
            Err(EngineError::Store(error)) if error.is_damage() => {
                tracing::error!(%error, sellerId = %run.seller_id, "the run ends with its seller's counts as they were");
            }
            recounted => recounted?,
        }
        records.activity.close_run(run, tally, self.context.now());
        transaction.put(&records.activity);
        Ok(())
    }

    async fn add_to_daily_stats(&self, transaction: &mut Transaction, run: &Run, tally: Tally) -> Result<()> {
        let (day, seller) = (run.started_at.date_naive(), run.seller_id.clone());
        let stored = self.context.store.get::<DailyStats>(&(day, seller.clone())).await?;
        let mut stats = stored.unwrap_or_else(|| Stored::new(DailyStats::empty(day, seller)));
        stats.runs += 1;
        stats.failed_runs += u32::from(run.status == RunStatus::Failed);
        stats.tally = stats.tally + tally;
        transaction.put(&stats);
        Ok(())
    }

    /// Cancels some waiting tasks, and says whether it found any. A worker cancels those that are already published.
    async fn cancel_waiting(&self, run: RunId) -> Result<bool> {
        let store = &self.context.store;
        let ids: Vec<_> = store.tasks().waiting(run, CANCELLED_PER_COMMIT).await?.iter().map(|work| work.id).collect();
        let mut transaction = Transaction::default();
        let mut tally = Tally::default();
        for mut work in store.get_many::<Work>(&ids).await? {
            if work.is_ready(self.context.now()) {
                let ended_before = work.ended();
                work.cancel()?;
                tally = tally + work.ended() - ended_before;
                transaction.put(&work);
            }
        }
        transaction.count(run, tally);
        Ok(unless_conflict(self.context.store.commit(transaction).await)?.is_some() && tally.cancelled > 0)
    }
}
