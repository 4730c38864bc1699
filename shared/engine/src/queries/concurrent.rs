//! Reads several things side by side, and keeps their order.

use futures::{StreamExt, TryStreamExt};

use crate::error::Result;

const MAX_CONCURRENT_READS: usize = 16;

/// Awaits a page's reads a few at a time, and keeps their order.
pub(super) async fn in_order<T>(reads: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    futures::stream::iter(reads).buffered(MAX_CONCURRENT_READS).try_collect().await
}
