use crawler_domain::{ItemNo, Product};
use crawler_store::Reader;

use crate::{EngineError, error::Result};

/// The item as its owner has it.
pub(crate) async fn load_product(store: &Reader, item: ItemNo) -> Result<Product> {
    let seller = store.products().seller_of(item).await?.ok_or_else(|| EngineError::not_found("product", item))?;
    Ok(store.products().one(&seller, item).await?.product)
}
