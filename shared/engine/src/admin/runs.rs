//! Starts and cancels runs, refreshes products, and retries tasks.

use crawler_domain::{
    Cancellation, IllegalTransition, ItemNo, Obstacle, RunId, RunKind, SellerId, Subject, Task, TaskId, TaskType, Work,
};
use crawler_store::{Stored, Transaction};

use crate::{
    Context, EngineError, RunStarter, StartedRun,
    error::{Result, retrying},
    products::load_product,
    runs::{EarlyEnd, end_early, load_run},
    seller_records::SellerRecords,
};

pub struct RunCommands {
    pub(super) context: Context,
    pub(super) starter: RunStarter,
}

impl RunCommands {
    /// Starts a full run, unless one is open.
    pub async fn start(&self, seller: &SellerId) -> Result<StartedRun> {
        self.starter.start_unscheduled(seller, RunKind::Full).await
    }

    /// Starts a run for prices and presence alone, unless one is open.
    pub async fn start_listing(&self, seller: &SellerId) -> Result<StartedRun> {
        self.starter.start_unscheduled(seller, RunKind::Listing).await
    }

    pub async fn cancel(&self, id: RunId) -> Result<()> {
        end_early(&self.context, id, EarlyEnd::Cancelled(Cancellation::ByAdmin)).await
    }

    /// Reads one product's detail and options ahead of the backlog, as a run of its own. One that is under way is returned.
    pub async fn refresh_product(&self, item: ItemNo) -> Result<RunId> {
        let store = &self.context.store;
        let product = load_product(store, item).await?.product;
        if !product.entry.is_followed() {
            let reason = Obstacle::ProductRemoved;
            return Err(IllegalTransition::new("refresh the product", reason).into());
        }
        let seller = SellerRecords::load(store, &product.seller_id).await?.seller;
        self.starter.refresh(&seller, item, &TaskType::PRODUCT_PARTS).await
    }

    /// One that is still in a batch has not failed.
    async fn load_task(&self, id: TaskId) -> Result<Stored<Work>> {
        if let Some(alone) = self.context.store.get(&id.into()).await? {
            return Ok(alone);
        }
        let batched = self.context.store.tasks().batched(id.run()).await?.into_iter().find(|task| task.id == id);
        let task = batched.ok_or_else(|| EngineError::not_found(Subject::Task, id))?;
        let reason = if task.cancelled { Obstacle::RunHasEnded } else { Obstacle::status(task.status) };
        Err(IllegalTransition::new("retry the task", reason).into())
    }

    /// Gives a failed task of an open run three new attempts.
    pub async fn retry_task(&self, id: TaskId) -> Result<Task> {
        retrying(|| async {
            let mut work = self.load_task(id).await?;
            let run = load_run(&self.context.store, id.run()).await?;
            let ended_before = work.ended();
            work.retry(&run)?;
            let mut transaction = Transaction::default();
            transaction.put(&work);
            transaction.check(&run);
            transaction.count(run.id, work.ended() - ended_before);
            self.context.store.commit(transaction).await?;
            work.all_tasks().next().ok_or_else(|| EngineError::not_found(Subject::Task, id))
        })
        .await
    }
}
