//! Every write is conditional on what was read. This is the one way to go again when that has changed.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder, RetryableWithContext};

use crate::StoreError;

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

/// An error that may mean only that another writer got in first.
pub trait MayConflict {
    fn is_conflict(&self) -> bool;
}

impl MayConflict for StoreError {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict)
    }
}

/// Repeats a step that reads, decides and writes, for as long as another writer gets in first.
pub async fn retrying<T, E: MayConflict, Step: Future<Output = Result<T, E>>>(
    mut step: impl FnMut() -> Step,
) -> Result<T, E> {
    retrying_with((), |()| {
        let step = step();
        async { ((), step.await) }
    })
    .await
}

/// As [`retrying`], for a step that changes `state`. A closure cannot lend that to its future, so each try hands it back.
pub async fn retrying_with<State, T, E: MayConflict, Step>(
    state: State,
    step: impl FnMut(State) -> Step,
) -> Result<T, E>
where
    Step: Future<Output = (State, Result<T, E>)>,
{
    step.retry(delays(MAX_CONFLICTS)).context(state).when(E::is_conflict).await.1
}
