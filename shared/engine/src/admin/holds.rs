//! Confirms what is held. Only what the admin was shown is touched, at the value shown.

use crawler_domain::{
    CatalogueEntry, IllegalTransition, InvalidValue, ItemNo, Obstacle, Rule, SellerId, Time, is_in_future,
};
use crawler_store::{Job, JobKind};

use crate::{Context, JobRunner, error::Result, seller_records::SellerRecords};

const MAX_ITEMS_NAMED: usize = 1_000;

/// What an admin saw of a seller's holds. With neither, whatever is held now is confirmed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    pub count: Option<u32>,
    pub as_of: Option<Time>,
}

pub struct HoldCommands {
    pub(super) context: Context,
    pub(super) jobs: JobRunner,
}

impl HoldCommands {
    pub async fn confirm_removals(&self, seller: &SellerId, seen: Seen) -> Result<Job> {
        let held_at = |entry: &CatalogueEntry| entry.presence.removal_held_since();
        let held_by = self.latest_hold(seller, held_at, seen, "confirm the removals").await?;
        self.jobs.start(JobKind::ConfirmRemovals { seller_id: seller.clone(), held_by }).await
    }

    /// With no `items`, it confirms all.
    pub async fn confirm_prices(&self, seller: &SellerId, seen: Seen, mut items: Option<Vec<ItemNo>>) -> Result<Job> {
        if let Some(items) = &mut items {
            if items.len() > MAX_ITEMS_NAMED {
                return Err(InvalidValue::new("itemNos", Rule::AtMostItems { max: MAX_ITEMS_NAMED }).into());
            }
            items.sort_unstable();
            items.dedup();
        }
        let held_at = |entry: &CatalogueEntry| entry.open_price_hold().map(|hold| hold.read_at);
        let held_by = self.latest_hold(seller, held_at, seen, "confirm the prices").await?;
        self.jobs.start(JobKind::ConfirmPrices { seller_id: seller.clone(), held_by, items }).await
    }

    /// The time of the latest hold that may be confirmed. It counts from the catalogue itself, since the index and
    /// the seller's own figure both lag behind a listing.
    async fn latest_hold(
        &self,
        seller: &SellerId,
        held_at: fn(&CatalogueEntry) -> Option<Time>,
        seen: Seen,
        action: &'static str,
    ) -> Result<Option<Time>> {
        SellerRecords::load(&self.context.store, seller).await?;
        // It came from a clock that has since been put back, and would cover holds that began after the look.
        if seen.as_of.is_some_and(|as_of| is_in_future(as_of, self.context.now())) {
            return Err(IllegalTransition::new(action, Obstacle::SeenInFuture).into());
        }
        let held: Vec<_> = self.context.store.products().catalogue(seller).await?.iter().filter_map(held_at).collect();
        if let Some(expected) = seen.count.filter(|&expected| expected as usize != held.len()) {
            let reason = Obstacle::HoldsChanged { now: held.len(), expected };
            return Err(IllegalTransition::new(action, reason).into());
        }
        let latest = held.into_iter().max();
        Ok(seen.as_of.map_or(latest, |as_of| latest.min(Some(as_of))))
    }
}
