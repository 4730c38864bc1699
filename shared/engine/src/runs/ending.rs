//! Ends a run at once and frees its seller. The scheduler then ends its tasks without a request.

use crawler_domain::{Cancellation, Run, RunId, SellerActivity};
use crawler_store::{Stored, Transaction};

use super::reports::{load_run, load_tally};
use crate::{
    Context,
    error::{Result, retrying},
    seller_records::SellerRecords,
};

#[derive(Clone, Copy)]
pub(crate) enum EarlyEnd<'a> {
    Cancelled(Cancellation),
    Failed(&'a str),
}

pub(crate) async fn end_early(context: &Context, id: RunId, end: EarlyEnd<'_>) -> Result<()> {
    retrying(|| async {
        let run = load_run(&context.store, id).await?;
        let mut activity = SellerRecords::load(&context.store, &run.seller_id).await?.activity;
        let mut transaction = Transaction::default();
        end_early_in(context, &mut transaction, run, &mut activity, end).await?;
        transaction.put(&activity);
        context.store.commit(transaction).await?;
        Ok(())
    })
    .await
}

/// Cancels the seller's open run, if it has one. The caller writes the activity either way, so that a run that is
/// starting at this moment cannot commit.
pub(crate) async fn stop_crawling(
    context: &Context,
    transaction: &mut Transaction,
    activity: &mut Stored<SellerActivity>,
) -> Result<()> {
    let Some(open) = activity.open_run else { return Ok(()) };
    let run = load_run(&context.store, open).await?;
    end_early_in(context, transaction, run, activity, EarlyEnd::Cancelled(Cancellation::SellerDeactivated)).await
}

async fn end_early_in(
    context: &Context,
    transaction: &mut Transaction,
    mut run: Stored<Run>,
    activity: &mut Stored<SellerActivity>,
    end: EarlyEnd<'_>,
) -> Result<()> {
    let tally = load_tally(&context.store, run.id).await?;
    match end {
        EarlyEnd::Cancelled(reason) => run.cancel(reason, context.now())?,
        EarlyEnd::Failed(cause) => run.fail(cause, context.now())?,
    }
    activity.close_run(&run, &tally, context.now());
    transaction.put(&run);

    Ok(())
}
