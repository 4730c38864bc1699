use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder, Retryable};

const MAX_CONFLICTS: usize = 20;

/// Short pauses with jitter, so that writers who collided do not collide again.
pub(crate) fn delays(count: usize) -> impl backon::Backoff {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(2))
        .with_max_delay(Duration::from_millis(200))
        .with_max_times(count)
        .with_jitter()
        // Drawn from the thread's generator, so that a seeded simulation replays exactly.
        .with_jitter_seed(fastrand::u64(..))
        .build()
}

/// Repeats a read-decide-write `step` for as long as `is_conflict` says that another writer got in first.
pub async fn retry_conflicts<T, E, Step>(is_conflict: fn(&E) -> bool, step: impl FnMut() -> Step) -> Result<T, E>
where
    Step: Future<Output = Result<T, E>>,
{
    step.retry(delays(MAX_CONFLICTS)).when(is_conflict).await
}
