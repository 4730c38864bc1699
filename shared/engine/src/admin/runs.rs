use crawler_domain::{
    Cancellation, IllegalTransition, ItemNo, PlannedRead, Run, RunId, RunKind, SellerId, Tally, Task, TaskId,
};
use crawler_store::Transaction;

use crate::{
    Context, EngineError, RunStarter, StartedRun,
    error::{Result, retrying, unless_conflict},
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
        self.starter.start_full(seller).await
    }

    pub async fn cancel(&self, id: RunId) -> Result<()> {
        end_early(&self.context, id, EarlyEnd::Cancelled(Cancellation::ByAdmin)).await
    }

    /// Reads one product's detail and options ahead of the backlog, as a run of its own.
    pub async fn refresh_product(&self, item: ItemNo) -> Result<RunId> {
        let Context { store, settings, .. } = &self.context;
        let product = load_product(store, item).await?;
        if !product.entry.is_counted() {
            let reason = "it has been removed, and comes back only when a listing shows it; start a run instead";
            return Err(IllegalTransition::new("refresh the product", reason).into());
        }
        let seller = SellerRecords::load(store, &product.seller_id).await?.seller;
        let now = self.context.now();
        let id = RunId::derive(format_args!("refresh/{item}/{}", now.timestamp_micros()));
        let run = Run::start(id, &seller, RunKind::Refresh, None, now)?;
        let reads = PlannedRead::refresh(item);
        let mut transaction = Transaction::default();
        transaction.open_run(&run, reads.len() as i64);
        for (place, read) in (0..).zip(&reads) {
            transaction.insert(Task::for_product(&run, read, place, settings.paths.product_url(item, read.kind)?));
        }
        // A conflict means that the same refresh was asked for in the same instant.
        unless_conflict(store.commit(transaction).await)?;
        Ok(id)
    }

    /// Gives a failed task of an open run three new attempts.
    pub async fn retry_task(&self, id: TaskId) -> Result<Task> {
        retrying(|| async {
            let task = self.context.store.get::<Task>(&id).await?;
            let mut task = task.ok_or_else(|| EngineError::not_found("task", id))?;
            let run = load_run(&self.context.store, id.run()).await?;
            task.retry(&run)?;
            let mut transaction = Transaction::default();
            transaction.put(&task);
            transaction.check(&run);
            transaction.count(run.id, Tally { completed: -1, failed: -1, ..Tally::default() });
            self.context.store.commit(transaction).await?;
            Ok(task.into_inner())
        })
        .await
    }
}
