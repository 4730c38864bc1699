//! A seller's records, read together because most decisions need all of them.

use std::collections::BTreeSet;

use crawler_domain::{Schedule, Seller, SellerActivity, SellerId, SellerStatus, Subject, Time};
use crawler_store::{Reader, Reads, Restoration, ReviewTotals, Stored, Transaction};

use crate::{EngineError, error::Result, products::load_catalogue};

/// Everything that starting or stopping a seller's run depends on.
pub(crate) struct SellerRecords {
    pub(crate) seller: Stored<Seller>,
    pub(crate) schedule: Option<Stored<Schedule>>,
    pub(crate) activity: Stored<SellerActivity>,
    /// The products that receivers hold.
    pub(crate) announced: u32,
}

impl SellerRecords {
    pub(crate) async fn load(store: &Reader, id: &SellerId) -> Result<Self> {
        Self::find(store, id).await?.ok_or_else(|| EngineError::not_found(Subject::Seller, id))
    }

    /// Nothing, if the seller has been deleted.
    pub(crate) async fn find(store: &Reader, id: &SellerId) -> Result<Option<Self>> {
        Ok(Self::find_many(store, std::slice::from_ref(id)).await?.pop())
    }

    pub(crate) async fn find_many(store: &Reader, ids: &[SellerId]) -> Result<Vec<Self>> {
        let reads = ids.iter().fold(Reads::default(), |reads, id| {
            reads.and::<Seller>(id).and::<Schedule>(id).and::<SellerActivity>(id).and_product_counts(id)
        });
        let found = store.fetch(reads).await?;
        let mut records = Vec::new();
        for id in ids {
            // The keys are not read at one instant, so a seller may be seen half registered or half deleted.
            if let Some((seller, activity)) = found.get::<Seller>(id)?.zip(found.get(id)?) {
                let announced = found.product_counts(id).announced(&seller);
                records.push(Self { announced, seller, schedule: found.get(id)?, activity });
            }
        }
        Ok(records)
    }

    pub(crate) fn daily_requests(&self) -> u32 {
        self.activity.daily_requests(&self.seller, self.schedule.as_deref())
    }

    /// From when receivers hold products that nothing keeps up to date. Nothing, while a schedule does.
    pub(crate) fn unwatched_from(&self) -> Option<Time> {
        let is_scheduled = self.schedule.as_ref().is_some_and(|schedule| schedule.is_active());
        (self.announced > 0 && !is_scheduled).then(|| self.activity.unwatched_from(&self.seller))
    }

    /// Brings the counts up to date from the catalogue. A changed seller is added to `transaction`; writing the
    /// activity is left to the caller.
    pub(crate) async fn recount(&mut self, store: &Reader, transaction: &mut Transaction, now: Time) -> Result<()> {
        let id = &self.seller.id;
        let stored_counts = store.products().counts(id).await?;
        let catalogue = load_catalogue(store, id, now).await?;
        if !stored_counts.is_exact {
            transaction.set_product_counts(id, store.products().count(id, &catalogue).await?, stored_counts);
        }
        let count = catalogue.iter().filter(|entry| entry.is_followed()).count() as u32;
        if count != self.seller.total_product_count {
            self.seller.update_product_count(count);
            transaction.put(&self.seller);
        }
        self.activity.note_catalogue(&catalogue);
        Ok(())
    }
}

pub(crate) async fn inactive_sellers(store: &Reader) -> Result<BTreeSet<SellerId>> {
    let sellers = store.sellers().all().await?;
    Ok(sellers
        .iter()
        .filter(|seller| seller.status == SellerStatus::Inactive)
        .map(|seller| seller.id.clone())
        .collect())
}

/// What the index of sellers can be trusted with.
pub(crate) struct ReviewState {
    pub(crate) totals: Stored<ReviewTotals>,
    pub(crate) restored_at: Option<Time>,
}

impl ReviewState {
    pub(crate) async fn load(store: &Reader) -> Result<Self> {
        let found = store.fetch(Reads::default().and::<ReviewTotals>(&()).and::<Restoration>(&())).await?;
        let restored_at = found.get::<Restoration>(&())?.and_then(|restoration| restoration.last_restored_at());
        Ok(Self { totals: found.get(&())?.unwrap_or_default(), restored_at })
    }

    /// Nothing, if the index has every seller that needs looking at.
    pub(crate) async fn all_if_unindexed(&self, store: &Reader) -> Result<Option<Vec<SellerId>>> {
        if self.totals.all_reviewed_at.is_some_and(|at| Some(at) > self.restored_at) {
            return Ok(None);
        }
        Ok(Some(store.sellers().all().await?.iter().map(|seller| seller.id.clone()).collect()))
    }

    pub(crate) fn add_planned(&mut self, transaction: &mut Transaction, old: u32, new: u32) {
        if old != new {
            self.totals.planned_requests += i64::from(new) - i64::from(old);
            transaction.put(&self.totals);
        }
    }
}
