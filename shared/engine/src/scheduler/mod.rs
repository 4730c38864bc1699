//! Keeps runs moving: firings, sweeps, the release of tasks, the end of runs, rules and expired leases.

mod clock;
mod leases;
mod release;
mod reviews;
mod rules;
mod selection;
mod settlement;

use std::sync::Arc;

use crawler_domain::{RunId, Time};

pub use self::release::Pace;
use self::{
    clock::ClockWatch, leases::LeaseRecovery, release::Releaser, reviews::SellerReviews, rules::RuleSync,
    settlement::Settler,
};
use crate::{
    Context, Deadline, Limiter, Queue, Rules, RunStarter, agents::LimiterSync, error::Result, runs::UnsettledRun,
};

pub struct Scheduler {
    pub starter: RunStarter,
    pub reviews: SellerReviews,
    pub rules: RuleSync,
    pub leases: LeaseRecovery,
    pub limiter: LimiterSync,
    pub clock: ClockWatch,
    releaser: Releaser,
    settler: Settler,
    context: Context,
}

impl Scheduler {
    pub fn new(context: Context, limiter: Arc<dyn Limiter>, queue: Arc<dyn Queue>, rules: Arc<dyn Rules>) -> Self {
        let clock = ClockWatch { context: context.clone(), limiter: limiter.clone() };
        let limiter = LimiterSync::new(context.clone(), limiter);
        Self {
            clock,
            starter: RunStarter::new(context.clone()),
            reviews: SellerReviews { context: context.clone(), starter: RunStarter::new(context.clone()) },
            rules: RuleSync { context: context.clone(), rules },
            leases: LeaseRecovery { context: context.clone() },
            releaser: Releaser { context: context.clone(), limiter: limiter.clone(), queue },
            settler: Settler { context: context.clone() },
            limiter,
            context,
        }
    }

    pub(crate) fn now(&self) -> Time {
        self.context.now()
    }

    /// Releases the tasks that the budget allows and ends the runs that are done. Returns how many it released.
    /// The runs in `just_started` may not have reached the index yet.
    pub async fn advance_runs(&self, just_started: &[RunId], pace: Pace, deadline: &Deadline) -> Result<usize> {
        let mut runs = UnsettledRun::load_all(&self.context.store, just_started).await?;
        if runs.is_empty() {
            return Ok(0);
        }
        let mut outcome = self.releaser.release(&mut runs, pace).await;
        for run in &runs {
            // One run's trouble must not keep the others open.
            if let Err(error) = self.settler.settle(run, deadline).await {
                outcome = Err(error);
            }
        }
        outcome
    }
}
