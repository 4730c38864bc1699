//! Checks at checkout while the faults last. One may be `UNKNOWN`, but any other answer must have been true.

use std::sync::Arc;

use anyhow::{Result, ensure};
use crawler_contract::{Check, Product};
use crawler_domain::{Availability, CheckReason, ItemNo, Time};
use crawler_engine::{CheckTerms, Clock};
use parking_lot::Mutex;

use super::history::{History, true_time};
use crate::{
    World,
    faults::{invocation, pick},
};

/// Each answer, with the time that it came.
#[derive(Default)]
pub(super) struct Checks(Arc<Mutex<Vec<(Check, Time)>>>);

impl Checks {
    /// Several at once, so that they share a read, and one may die while the others wait for it.
    pub(super) fn ask(&self, world: &World, item: u64) {
        for _ in 0..pick(&[1, 1, 3]) {
            let (crawler, answers, clock) = (world.crawler.clone(), self.0.clone(), world.cloud.clock);
            tokio::spawn(async move {
                let terms = CheckTerms::new(None, Some(pick(&[0.3, 5.0, 25.0]))).ok()?;
                let answer = invocation(crawler.checker.check(ItemNo::new(item).ok()?, terms)).await?.ok()?;
                answers.lock().push((answer, clock.now()));
                Some(())
            });
        }
    }

    /// Returns how many were answered.
    pub(super) fn verify(&self, history: &History) -> Result<usize> {
        let mut answers = self.0.lock();
        answers.retain(|(check, _)| {
            check.availability != Availability::Unknown && check.reason != Some(CheckReason::Removed)
        });
        for (check, answered_at) in answers.iter().filter(|(check, _)| check.availability != Availability::Gone) {
            let states = history.until(check.item_no, *answered_at);
            let checked_at = check.checked_at.map(|at| true_time(at, *answered_at));
            let first = states.partition_point(|state| Some(state.since) <= checked_at).saturating_sub(1);
            let was_so = |fits: &dyn Fn(&Product) -> bool| {
                states[first..].iter().filter_map(|state| state.product.as_ref()).any(fits)
            };
            let is_sold_out = check.availability == Availability::SoldOut;
            ensure!(was_so(&|real| Some(real.price) == check.market_price), "a check gave a wrong price: {check:?}");
            ensure!(was_so(&|real| real.sold_out == is_sold_out), "a check gave a wrong availability: {check:?}");
            ensure!(
                is_sold_out || was_so(&|real| real.options == check.options),
                "a check gave wrong stock: {check:?}"
            );
        }
        Ok(answers.len())
    }
}
