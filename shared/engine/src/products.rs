//! Loading products, and noting a failed read, for the several parts of the engine that do so.

use crawler_domain::{CatalogueEntry, ItemNo, ProductTask, SellerId, Subject, Time, Work};
use crawler_store::{Reader, StoredProduct, Transaction};

use crate::{EngineError, error::Result};

/// The item as its owner has it.
pub(crate) async fn load_product(store: &Reader, item: ItemNo) -> Result<StoredProduct> {
    let stored = store.products().owned(&[item]).await?.pop();
    // Of a product that was removed long ago, only its last version is kept.
    stored.filter(|stored| !stored.is_new()).ok_or_else(|| EngineError::not_found(Subject::Product, item))
}

/// A seller's catalogue, with no time in it that lies in the future.
pub(crate) async fn load_catalogue(store: &Reader, seller: &SellerId, now: Time) -> Result<Vec<CatalogueEntry>> {
    let mut catalogue = store.products().catalogue(seller).await?;
    catalogue.iter_mut().for_each(|entry| entry.distrust_future(now));
    Ok(catalogue)
}

/// Adds to `transaction` that a product's task has used up its attempts, if it has. A product that cannot be loaded
/// must not keep its task from ending.
pub(crate) async fn note_if_failed(
    store: &Reader,
    transaction: &mut Transaction,
    task: &Work,
    now: Time,
) -> Result<()> {
    let Some(ProductTask { item, kind, .. }) = task.unfinished().next().filter(|_| task.has_failed()) else {
        return Ok(());
    };
    match store.products().one(&task.seller_id, item).await {
        Ok(mut stored) => {
            stored.product.distrust_future(now);
            let event = stored.product.note_failed_read(kind, now);
            stored.write_to(transaction, event);
        }
        Err(error) if error.is_damage() => tracing::error!(%error, "a failed read cannot be noted"),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
