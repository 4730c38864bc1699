//! How often each thing goes wrong, and the two that can strike anywhere: a crash and a stall.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::Sabotage;

tokio::task_local! {
    static INVOCATION: CancellationToken;
}

/// Each number is a chance for one call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// The invocation dies, just before or just after a write or an outside call.
    pub crash: f64,
    /// It freezes for longer than any lease, then carries on.
    pub stall: f64,
    /// The table never answers.
    pub hang: bool,
    pub lost_reply: f64,
    pub conflict: f64,
    pub throttle: f64,
    /// A batch leaves keys unprocessed, or a query's page is short or empty.
    pub partial_read: f64,
    pub index_lag: Duration,
    pub lost_message: f64,
    pub late_message: f64,
    pub repeated_message: f64,
    /// The limiter, the queue, the rules or the archive refuse a call.
    pub service_error: f64,
    pub sabotage: Option<Sabotage>,
}

impl Faults {
    /// A mix in which each kind is present or absent at random, since some faults hide others.
    pub(crate) fn random() -> Self {
        let up_to = |max: f64| if fastrand::u8(..4) == 0 { 0.0 } else { fastrand::f64() * max };
        Self {
            crash: up_to(0.015),
            stall: up_to(0.008),
            lost_reply: up_to(0.05),
            conflict: up_to(0.15),
            throttle: up_to(0.1),
            partial_read: up_to(0.2),
            index_lag: Duration::from_secs_f64(up_to(90.0)),
            lost_message: up_to(0.1),
            late_message: up_to(0.1),
            repeated_message: up_to(0.3),
            service_error: up_to(0.03),
            hang: false,
            sabotage: None,
        }
    }

    /// A point at which the running invocation may die or freeze.
    pub(crate) async fn maybe_crash_or_stall(self) {
        if happens(self.crash) {
            crash().await;
        }
        if happens(self.stall) && INVOCATION.try_with(|_| ()).is_ok() {
            tokio::time::sleep(Duration::from_secs(fastrand::u64(20..400))).await;
        }
    }
}

pub(crate) fn happens(chance: f64) -> bool {
    chance > 0.0 && fastrand::f64() < chance
}

pub(crate) fn pick<T: Clone>(choices: &[T]) -> T {
    choices[fastrand::usize(..choices.len())].clone()
}

/// Outside an invocation there is nothing to kill, and it returns.
async fn crash() {
    if INVOCATION.try_with(CancellationToken::cancel).is_ok() {
        std::future::pending::<()>().await;
    }
}

/// Runs `work` as a function invocation, which a crash drops where it stands.
pub(crate) async fn invocation<T>(work: impl Future<Output = T>) -> Option<T> {
    let token = CancellationToken::new();
    token.run_until_cancelled(INVOCATION.scope(token.clone(), Box::pin(work))).await
}
