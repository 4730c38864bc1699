//! A worker's hold on a batch. Its tasks are ended and counted in one commit, which the batch's revision fences.

use crawler_domain::{Batch, BatchId, Run, Setback, Tally, TaskStatus};
use crawler_store::{Reads, StoreError, Stored, Transaction};
use futures::future::join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    batch_product::{BatchJob, BatchProduct, TaskEnd},
    interruption::Interruption,
    lease::add_warnings,
    requests::TaskRequests,
};
use crate::{
    Context, Deadline,
    error::{Result, unless_conflict},
    heartbeat::{Leased, with_heartbeat},
    recorder::Recorder,
};

pub(super) struct BatchLease<'a> {
    context: &'a Context,
    batch: Stored<Batch>,
    run: Run,
    /// Someone else has the tasks now.
    lost: CancellationToken,
}

impl<'a> BatchLease<'a> {
    /// Nothing, if the batch is not waiting for a worker: a message may come early, late or twice.
    pub(super) async fn take(context: &'a Context, id: BatchId) -> Result<Option<Self>> {
        let found = context.store.fetch(Reads::default().and::<Batch>(&id).and::<Run>(&id.run)).await?;
        let Some(mut batch) = found.get::<Batch>(&id)?.filter(|batch| batch.status == TaskStatus::Published) else {
            return Ok(None);
        };
        let run = found.require::<Run>(&id.run)?.into_inner();
        batch.start(context.settings.lease, context.now())?;
        let claimed = unless_conflict(context.store.save(&mut batch).await)?;
        Ok(claimed.map(|()| Self { context, batch, run, lost: CancellationToken::new() }))
    }

    pub(super) fn batch(&self) -> &Batch {
        &self.batch
    }

    pub(super) async fn run(mut self, requests: &TaskRequests, recorder: &Recorder, deadline: &Deadline) -> Result<()> {
        let mut products = match self.load_products().await {
            Ok(products) => products,
            Err(error) => return self.give_up(error).await,
        };
        let (batch, run, lost) = (Batch::clone(&self.batch), self.run.clone(), self.lost.clone());
        let job = BatchJob { requests, recorder, batch: &batch, run: &run, deadline };
        let unread = Mutex::new(products.iter_mut());
        let next = || unread.lock().next().filter(|_| !lost.is_cancelled());
        // A lane that cannot go on stops alone, so that fewer wait when turns are scarce.
        let lane = async || {
            while let Some(product) = next()
                && product.read(&job).await
            {}
        };
        let lanes = join_all((0..self.context.settings.limits.lanes_in_a_batch()).map(|_| lane()));
        with_heartbeat(self.context.settings.lease / 4, &mut self, lanes).await;
        self.finish(products, recorder).await
    }

    async fn load_products(&self) -> Result<Vec<BatchProduct>, StoreError> {
        let tasks: Vec<_> = self.batch.unfinished().filter(|_| self.run.is_open()).collect();
        let by_product = || tasks.chunk_by(|a, b| a.item == b.item);
        let items: Vec<_> = by_product().map(|tasks| tasks[0].item).collect();
        let stored = self.context.store.products().load(&self.batch.seller_id, &items).await?;
        Ok(by_product().zip(stored).map(|(tasks, stored)| BatchProduct::new(tasks, stored)).collect())
    }

    /// If a product is damaged, each task goes on alone, so that only that one's spend their attempts.
    async fn give_up(mut self, error: StoreError) -> Result<()> {
        tracing::warn!(%error, "the batch's tasks go back to the backlog");
        let mut transaction = Transaction::default();
        if Interruption::from(error).is_passing_error() {
            self.batch.hand_back()?;
        } else {
            self.batch.expire()?.into_iter().for_each(|task| transaction.insert(task));
        }
        transaction.put(&self.batch);
        unless_conflict(self.context.store.commit(transaction).await).map(drop)
    }

    async fn finish(self, mut products: Vec<BatchProduct>, recorder: &Recorder) -> Result<()> {
        let store = &self.context.store;
        let mut transaction = Transaction::default();
        if products.iter_mut().all(|product| product.write_to(&mut transaction)) {
            self.end_tasks(&mut transaction, &products)?;
            if store.commit(transaction).await.is_ok() {
                return Ok(());
            }
        }

        // Someone else has written one of the products, or it cannot be written. That must not hold up the rest.
        for product in &mut products {
            product.save_one_by_one(recorder, &self.batch.seller_id).await;
        }
        let mut transaction = Transaction::default();
        self.end_tasks(&mut transaction, &products)?;
        unless_conflict(store.commit(transaction).await).map(drop)
    }

    fn end_tasks(&self, transaction: &mut Transaction, products: &[BatchProduct]) -> Result<()> {
        let now = self.context.now();
        let mut batch = self.batch.clone();
        let mut tally = Tally::default();
        let mut warnings = Vec::new();
        let mut has_run_ended = !self.run.is_open();
        for TaskEnd { task, notes, interruption, .. } in products.iter().flat_map(|product| &product.ends) {
            tally = tally + notes.tally;
            warnings.extend(notes.warnings.iter().cloned());
            match interruption {
                None | Some(Interruption::Needless) => tally = tally + batch.complete(*task),
                Some(Interruption::Setback(Setback::Postponed)) => {}
                Some(Interruption::RunEnded) => has_run_ended = true,
                Some(interruption) => {
                    let mut alone = batch.take_out(*task);
                    interruption.apply_to(&mut alone, notes.tally.requests, self.context.settings.task_backoff, now)?;
                    tally = tally + alone.ending();
                    transaction.insert(alone);
                }
            }
        }
        if has_run_ended {
            tally = tally + batch.cancel()?;
        } else {
            batch.hand_back()?;
        }
        transaction.put(&batch);
        transaction.count(self.run.id, Tally { warnings: warnings.len() as i64, ..tally });
        add_warnings(transaction, self.run.id, warnings, now);
        Ok(())
    }
}

impl Leased for BatchLease<'_> {
    async fn keep(&mut self) -> bool {
        let (length, now) = (self.context.settings.lease, self.context.now());
        if self.batch.lease_until - now < length / 2 {
            let mut renewed = self.batch.clone();
            renewed.renew(length, now);
            match self.context.store.save(&mut renewed).await {
                Ok(()) => self.batch = renewed,
                Err(StoreError::Conflict) => self.lost.cancel(),
                Err(error) => tracing::warn!(%error, "a batch's lease was not renewed"),
            }
        }
        !self.lost.is_cancelled()
    }
}
