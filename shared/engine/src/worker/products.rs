//! Reads the products of one work, a few side by side. Their tasks are ended and counted in one commit.

use crawler_domain::{Setback, TaskStatus, Work};
use crawler_store::{StoreError, retrying_with};
use futures::future::join_all;
use parking_lot::Mutex;

use super::{
    interruption::Interruption,
    lease::{Lease, Step},
    product::{ProductTasks, Reader, TaskEnd},
    requests::TaskRequests,
};
use crate::{heartbeat::with_heartbeat, products::note_if_failed, recorder::Recorder};

pub(super) async fn read_products(
    requests: &TaskRequests,
    recorder: &Recorder,
    lease: &mut Lease<'_>,
) -> Result<(), Interruption> {
    let mut products = load(lease).await?;
    let (work, run, lost) = (lease.work().clone(), lease.run().clone(), lease.lost.clone());
    let reader = Reader { requests, recorder, work: &work, run: &run, deadline: lease.deadline };
    let unread = Mutex::new(products.iter_mut());
    let next = || unread.lock().next().filter(|_| !lost.is_cancelled());
    // A lane that cannot go on stops alone, so that fewer wait when turns are scarce.
    let lane = async || {
        while let Some(product) = next()
            && product.read(&reader).await
        {}
    };
    let settings = &lease.context.settings;
    let lanes = join_all((0..settings.limits.lanes_in_a_batch()).map(|_| lane()));
    with_heartbeat(settings.lease / 4, lease, lanes).await;

    let mut step = Step::default();
    if products.iter_mut().all(|product| product.write_to(&mut step.transaction))
        && end_tasks(lease, &products, step).await.is_ok()
    {
        return Ok(());
    }
    // Someone else has written one of the products, or it cannot be written. That must not hold up the rest.
    for product in &mut products {
        product.save_one_by_one(recorder, &work.seller_id).await;
    }
    let products = &products;
    let ended = retrying_with(&mut *lease, |lease| async move {
        let ended = end_tasks(lease, products, Step::default()).await;
        (lease, ended)
    })
    .await;
    // The requests have been made, so if their end cannot be recorded the run should still count them.
    ended
        .inspect_err(|_| products.iter().flat_map(|product| &product.ends).for_each(|end| lease.count(end.notes.tally)))
}

async fn load(lease: &Lease<'_>) -> Result<Vec<ProductTasks>, StoreError> {
    let tasks: Vec<_> = lease.work().unfinished().collect();
    let by_product = || tasks.chunk_by(|a, b| a.item == b.item);
    let items: Vec<_> = by_product().map(|tasks| tasks[0].item).collect();
    let stored = lease.context.store.products().load(&lease.work().seller_id, &items).await?;
    Ok(by_product().zip(stored).map(|(tasks, stored)| ProductTasks::new(tasks, stored)).collect())
}

async fn end_tasks(lease: &mut Lease<'_>, products: &[ProductTasks], mut step: Step) -> Result<(), Interruption> {
    let (context, mut work) = (lease.context, Work::clone(lease.work()));
    let mut has_run_ended = false;
    for TaskEnd { task, notes, interruption, .. } in products.iter().flat_map(|product| &product.ends) {
        step.tally = step.tally + notes.tally;
        step.warnings.extend(notes.warnings.iter().cloned());
        match interruption {
            None => work.complete_task(*task),
            Some(Interruption::Setback(Setback::Postponed)) => {}
            Some(Interruption::RunEnded) => has_run_ended = true,
            Some(interruption) => {
                let mut taken_out = work.take_out(*task);
                let alone = taken_out.as_mut().unwrap_or(&mut work);
                interruption.apply_to(alone, notes.tally.requests, context.settings.task_backoff, context.now())?;
                step.add_work(taken_out);
            }
        }
    }
    match work.status {
        TaskStatus::InProgress if has_run_ended => work.cancel()?,
        TaskStatus::InProgress => work.hand_back()?,
        _ => note_if_failed(&context.store, &mut step.transaction, &work, context.now()).await?,
    }
    lease.commit(work, step).await
}
