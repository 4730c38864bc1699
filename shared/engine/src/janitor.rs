//! Deletes what nothing refers to any more: products that are no longer followed, descriptions, and large records.

use chrono::TimeDelta;
use crawler_domain::Time;
use crawler_store::{HistoryTerms, Job, Transaction};

use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
};

/// DynamoDB deletes an expired event days late.
const MARGIN: TimeDelta = TimeDelta::days(7);
const PRODUCTS_AT_ONCE: usize = 20;
const TIME_FOR_A_STEP: TimeDelta = TimeDelta::seconds(5);

pub struct Janitor {
    context: Context,
}

impl Janitor {
    pub fn new(context: Context) -> Self {
        Self { context }
    }

    pub async fn delete_unused(&self, deadline: &Deadline) -> Result<()> {
        let store = &self.context.store;
        let now = self.context.now();
        let note_setting = |terms: &mut HistoryTerms| {
            terms.change_to(store.history(), now);
            terms.longer_until
        };
        let longer_until = store.update_or(&(), || HistoryTerms::of(TimeDelta::zero()), note_setting).await?;
        // Until the reindexing is done, some products' descriptions are not counted as used.
        if now < longer_until + MARGIN || store.get::<Job>(&Job::reindex_id()).await?.is_some_and(|job| !job.done) {
            return Ok(());
        }

        let since = now - store.history() - MARGIN;
        let has_time = || deadline.is_after(self.context.now() + TIME_FOR_A_STEP);
        while has_time() && self.forget_products(since).await? {}
        while has_time() && store.delete_texts_unused_since(since).await? {}
        while has_time() && store.delete_spills_unused_since(since, now).await? {}
        Ok(())
    }

    /// Says whether there may be more.
    async fn forget_products(&self, since: Time) -> Result<bool> {
        let store = &self.context.store;
        let due = store.products().unfollowed_by(since, PRODUCTS_AT_ONCE).await?;
        for (seller, item) in &due {
            let stored = store.products().one(seller, *item).await?;
            if stored.product.entry.presence.unfollowed_since().is_some_and(|at| at <= since) {
                let mut transaction = Transaction::default();
                stored.forget(&mut transaction, self.context.now());
                unless_conflict(store.commit(transaction).await)?;
            }
        }
        Ok(due.len() == PRODUCTS_AT_ONCE)
    }
}
