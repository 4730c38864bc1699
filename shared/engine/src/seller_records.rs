use crawler_domain::{Schedule, Seller, SellerActivity, SellerId};
use crawler_store::{Reader, Reads, Stored, Transaction};

use crate::{EngineError, error::Result};

/// Everything that starting or stopping a seller's run depends on.
pub(crate) struct SellerRecords {
    pub(crate) seller: Stored<Seller>,
    pub(crate) schedule: Option<Stored<Schedule>>,
    pub(crate) activity: Stored<SellerActivity>,
}

impl SellerRecords {
    pub(crate) async fn load(store: &Reader, id: &SellerId) -> Result<Self> {
        Self::find(store, id).await?.ok_or_else(|| EngineError::not_found("seller", id))
    }

    /// Nothing, if the seller has been deleted.
    pub(crate) async fn find(store: &Reader, id: &SellerId) -> Result<Option<Self>> {
        let reads = Reads::default().and::<Seller>(id).and::<Schedule>(id).and::<SellerActivity>(id);
        let found = store.fetch(reads).await?;
        // The keys are not read at one instant, so a seller may be seen half registered or half deleted.
        let both = found.get(id)?.zip(found.get(id)?);
        both.map(|(seller, activity)| Ok(Self { seller, schedule: found.get(id)?, activity })).transpose()
    }

    /// Brings the counts up to date from the catalogue. A changed seller is added to `transaction`; writing the
    /// activity is left to the caller.
    pub(crate) async fn recount(&mut self, store: &Reader, transaction: &mut Transaction) -> Result<()> {
        let id = &self.seller.id;
        let stored_counts = store.products().counts(id).await?;
        let catalogue = store.products().catalogue(id).await?;
        if !stored_counts.is_exact {
            transaction.set_product_counts(id, store.products().count(id, &catalogue).await?, stored_counts);
        }
        let count = catalogue.iter().filter(|entry| entry.is_counted()).count() as u32;
        if count != self.seller.total_product_count {
            self.seller.update_product_count(count);
            transaction.put(&self.seller);
        }
        self.activity.note_catalogue(&catalogue);
        Ok(())
    }
}
