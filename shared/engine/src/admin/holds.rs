//! Confirms what is held. Only what was held when the admin asked is touched.

use crawler_domain::{CatalogueEntry, IllegalTransition, InvalidValue, ItemNo, PriceHold, SellerId, Standing, Time};
use crawler_store::{Job, JobKind};

use crate::{Context, JobRunner, error::Result, seller_records::SellerRecords};

const MAX_ITEMS_NAMED: usize = 1_000;

pub struct HoldCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
}

impl HoldCommands {
    pub async fn confirm_removals(&self, seller: &SellerId, expected: Option<u32>) -> Result<Job> {
        let is_held = |entry: &CatalogueEntry| entry.standing == Standing::Held;
        let held_by = self.latest_hold(seller, is_held, expected, "confirm the removals").await?;
        self.jobs.start(JobKind::ConfirmRemovals { seller_id: seller.clone(), held_by }).await
    }

    /// With no `items`, it confirms all.
    pub async fn confirm_prices(
        &self,
        seller: &SellerId,
        expected: Option<u32>,
        mut items: Option<Vec<ItemNo>>,
    ) -> Result<Job> {
        if let Some(items) = &mut items {
            if items.len() > MAX_ITEMS_NAMED {
                return Err(InvalidValue::new("itemNos", format!("must hold at most {MAX_ITEMS_NAMED} items")).into());
            }
            items.sort_unstable();
            items.dedup();
        }
        let is_held = |entry: &CatalogueEntry| entry.price_hold == Some(PriceHold::Held);
        let held_by = self.latest_hold(seller, is_held, expected, "confirm the prices").await?;
        self.jobs.start(JobKind::ConfirmPrices { seller_id: seller.clone(), held_by, items }).await
    }

    /// Counts from the catalogue itself, since the index and the seller's own figure both lag behind a listing.
    async fn latest_hold(
        &self,
        seller: &SellerId,
        is_held: fn(&CatalogueEntry) -> bool,
        expected: Option<u32>,
        action: &'static str,
    ) -> Result<Option<Time>> {
        SellerRecords::load(&self.context.store, seller).await?;
        let mut held = self.context.store.products().catalogue(seller).await?;
        held.retain(is_held);
        if let Some(expected) = expected.filter(|&expected| expected as usize != held.len()) {
            let reason = format!("{} are held now, not the {expected} expected; look at them again", held.len());
            return Err(IllegalTransition::new(action, reason).into());
        }
        Ok(held.iter().filter_map(|entry| entry.held_at).max())
    }
}
