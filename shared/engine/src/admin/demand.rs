//! The shop's weights, which steer what adaptive sellers read.

use std::collections::BTreeMap;

use crawler_contract::WeightsSet;
use crawler_domain::{Demand, ItemNo, SellerId};
use crawler_store::{MAX_ACTIONS, Store, Transaction};

use crate::{
    error::{Result, retrying},
    seller_records::SellerRecords,
};

/// Fewer than a transaction takes, since a worker's write to any of them makes it start again.
const PRODUCTS_PER_COMMIT: usize = MAX_ACTIONS / 4;

pub struct DemandCommands {
    pub(super) store: Store,
}

impl DemandCommands {
    /// With no `seller`, each item's owner is looked up.
    pub async fn set(&self, seller: Option<&SellerId>, weights: &BTreeMap<ItemNo, Demand>) -> Result<WeightsSet> {
        let items: Vec<_> = weights.keys().copied().collect();
        let by_seller = match seller {
            Some(seller) => {
                SellerRecords::load(&self.store, seller).await?;
                BTreeMap::from([(seller.clone(), items)])
            }
            None => self.store.products().by_owner(&items).await?,
        };
        let mut unknown = weights.clone();
        for (seller, items) in &by_seller {
            for items in items.chunks(PRODUCTS_PER_COMMIT) {
                for item in retrying(|| self.set_some(seller, items, weights)).await? {
                    unknown.remove(&item);
                }
            }
        }
        Ok(WeightsSet {
            updated: weights.len() - unknown.len(),
            unknown: unknown.into_keys().map(ItemNo::get).collect(),
        })
    }

    /// Returns the items that the seller has.
    async fn set_some(
        &self,
        seller: &SellerId,
        items: &[ItemNo],
        weights: &BTreeMap<ItemNo, Demand>,
    ) -> Result<Vec<ItemNo>> {
        let mut transaction = Transaction::default();
        let mut known = Vec::new();
        for (mut stored, item) in self.store.products().load(seller, items).await?.into_iter().zip(items) {
            if !stored.is_new() {
                stored.product.set_demand(weights[item]);
                stored.write_to(&mut transaction, None);
                known.push(*item);
            }
        }
        self.store.commit(transaction).await?;
        Ok(known)
    }
}
