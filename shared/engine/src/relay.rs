use crate::{Deadline, Deliverer, EngineError, Janitor, JobRunner, Pace, Scheduler};

/// The work that no request or message asks for, as one tick. Every step is safe beside another relay doing the same.
pub struct Relay {
    pub scheduler: Scheduler,
    pub deliverer: Deliverer,
    pub jobs: JobRunner,
    pub janitor: Janitor,
}

impl Relay {
    /// Runs the steps side by side, so that a slow destination holds up nothing else. Returns what failed.
    pub async fn tick(&self, deadline: &Deadline) -> Vec<EngineError> {
        let scheduler = &self.scheduler;
        let crawl = async {
            let started = scheduler.starter.start_due_sweeps().await;
            let just_started = started.as_deref().unwrap_or_default();
            let advanced = scheduler.advance_runs(just_started, Pace::EACH_MINUTE, deadline).await;
            vec![started.err(), advanced.err()]
        };
        let deliveries = async { vec![self.deliverer.deliver_due(deadline).await.err()] };
        let admin_requests = async {
            vec![scheduler.rules.apply_due(deadline).await.err(), self.jobs.advance_due(deadline).await.err()]
        };
        let upkeep = async {
            vec![
                scheduler.leases.recover_expired().await.err(),
                scheduler.limiter.save_usage().await.err(),
                self.janitor.delete_unused(deadline).await.err(),
            ]
        };
        let failures: [_; 4] = futures::join!(crawl, deliveries, admin_requests, upkeep).into();
        failures.into_iter().flatten().flatten().collect()
    }
}
