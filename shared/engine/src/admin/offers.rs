//! Offer rules, and staff's overrides of one product's offer.

use crawler_contract::OverridesPatch;
use crawler_domain::{ItemNo, SellerId, SellerStatus, SellingTerms, Subject, ValidRules, Won};
use crawler_store::{Job, JobKind, Reader, Stored, Transaction};

use crate::Context;
use crate::error::{EngineError, Result, retrying};
use crate::jobs::JobRunner;
use crate::products::load_product;
use crate::seller_records::inactive_sellers;

pub struct OfferCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
}

impl OfferCommands {
    pub async fn set_rules(&self, rules: ValidRules) -> Result<Job> {
        retrying(|| async {
            // Read first, so that a change of a seller's status after it makes a conflict.
            let mut terms = self.context.store.get::<SellingTerms>(&()).await?.unwrap_or_default();
            terms.set_rules(rules.clone(), inactive_sellers(&self.context.store).await?);
            self.apply(&terms).await
        })
        .await
    }

    /// It may be repeated.
    pub async fn delete_rules(&self) -> Result<Job> {
        retrying(|| async {
            let mut terms = self.context.store.get::<SellingTerms>(&()).await?.unwrap_or_default();
            terms.delete_rules();
            self.apply(&terms).await
        })
        .await
    }

    pub async fn set_overrides(&self, item: ItemNo, patch: &OverridesPatch) -> Result<()> {
        retrying(|| async {
            let mut stored = load_product(&self.context.store, item).await?;
            if stored.product.lineage.is_none() {
                return Err(EngineError::not_found(Subject::FullyReadProduct, item));
            }
            let mut overrides = stored.sale.overrides.clone();
            if let Some(hidden) = patch.hidden {
                overrides.set_hidden(hidden == Some(true));
            }
            if let Some(price) = patch.price {
                overrides.pin_price(price.map(Won::new).transpose()?);
            }
            if let Some(name) = &patch.name {
                overrides.rename(name.as_deref())?;
            }
            stored.sale.set_overrides(overrides);
            let mut transaction = Transaction::default();
            stored.write_sale_to(&mut transaction, self.context.now());
            self.context.store.commit(transaction).await?;
            Ok(())
        })
        .await
    }

    async fn apply(&self, terms: &Stored<SellingTerms>) -> Result<Job> {
        let mut transaction = Transaction::default();
        transaction.put(terms);
        self.jobs.start_with(transaction, JobKind::ApplyTerms { seller_id: None }).await
    }
}

/// Adds a seller's new status to the selling terms, and says whether its offers may have changed. The terms are written
/// either way, so that rules which are being set at this moment see the status.
pub(super) async fn note_seller_status(
    store: &Reader,
    transaction: &mut Transaction,
    seller: &SellerId,
    status: Option<SellerStatus>,
) -> Result<bool> {
    let mut terms = store.get::<SellingTerms>(&()).await?.unwrap_or_default();
    let has_changed = terms.note_seller(seller, status);
    transaction.put(&terms);
    Ok(has_changed)
}
