//! Checks of the crawler's own records: its runs, its counts and its rules.

use anyhow::{Result, ensure};
use crawler_domain::{SellerId, TaskStatus};
use crawler_store::PageRequest;

use crate::World;

pub(super) fn check_limits(world: &World) -> Result<()> {
    let broken = world.market().log.iter().find_map(|request| Some((request.broken_limit?, request.at)));
    ensure!(broken.is_none(), "a limit was exceeded: {broken:?}");
    Ok(())
}

pub(super) async fn check_product_counts(world: &World, sellers: &[SellerId]) -> Result<()> {
    let copy = world.receiver.catalogue();
    for seller in sellers {
        let announced = copy.values().filter(|product| product.seller_id == seller.as_str()).count();
        let counted = world.crawler.queries.sellers.get(seller).await?.total_product_count;
        ensure!(counted as usize == announced, "{seller} counts {counted} products, and announced {announced}");
    }
    Ok(())
}

/// Returns the number of runs.
pub(super) async fn check_runs(world: &World, sellers: &[SellerId]) -> Result<usize> {
    let (store, everything, mut count) = (world.crawler.store(), PageRequest::first(1_000), 0);
    for seller in sellers {
        for run in store.runs().of_seller(seller, &everything).await?.items {
            let (tally, tasks) = (
                world.crawler.queries.runs.report(run.id).await?.tally,
                store.tasks().of_run(run.id, None, &everything).await?.items,
            );
            ensure!(
                !run.is_open()
                    && tasks.iter().all(|task| matches!(task.status, TaskStatus::Completed | TaskStatus::Failed)),
                "run {} has not ended",
                run.id
            );
            let (total, failed) = (
                tasks.len() as i64,
                tasks.iter().filter(|task| task.status == TaskStatus::Failed && !task.cancelled).count() as i64,
            );
            let is_exact = (tally.total, tally.completed, tally.failed) == (total, total, failed);
            ensure!(is_exact, "run {} has {total} tasks, {failed} failed, but counts {tally:?}", run.id);
            count += 1;
        }
    }
    ensure!(
        store.sellers().activity().await?.iter().all(|activity| activity.open_run.is_none()),
        "a seller is still held by a run"
    );
    Ok(count)
}

pub(super) async fn check_rules(world: &World) -> Result<()> {
    let rules = world.rules();
    for schedule in
        world.crawler.store().sellers().schedules().await?.iter().filter(|schedule| schedule.error.is_none())
    {
        let (wanted, rule) = (
            schedule.is_active().then(|| schedule.interval.rate_expression()),
            rules.get(&schedule.rule_name.to_string()),
        );
        ensure!(wanted.as_ref() == rule, "the rule of {} is {rule:?}, not {wanted:?}", schedule.seller_id);
    }
    Ok(())
}
