//! Several keys read in one round trip.

use std::collections::{BTreeMap, BTreeSet};

use crawler_domain::{CatalogueEntry, ItemNo, ProductCounts, RunId, Seller, SellerId, Tally};

use crate::{
    Entity, StoreError, Stored,
    item::{Item, Key, number},
    layout,
    product_items::EntryItem,
};

/// Keys to read in one round trip.
#[derive(Default)]
#[must_use]
pub struct Reads(pub(crate) BTreeSet<Key>);

impl Reads {
    pub fn and<T: Entity>(mut self, id: &T::Id) -> Self {
        self.0.insert(T::key_of(id));
        self
    }

    pub fn and_entry(self, seller: &SellerId, item: ItemNo) -> Self {
        self.and::<EntryItem>(&(seller.clone(), item))
    }

    pub fn and_product_counts(mut self, seller: &SellerId) -> Self {
        self.0.insert(layout::product_counts(seller));
        self
    }

    pub fn and_tally(mut self, run: RunId) -> Self {
        self.0.insert(layout::tally(run));
        self
    }
}

/// A seller's product counts, which every transaction that changes them adds to.
#[derive(Clone, Copy, Debug, Default)]
pub struct StoredCounts {
    pub counts: ProductCounts,
    /// How many transactions have added to them.
    pub(crate) steps: i64,
    /// For a seller from format 1 they are only the change since the upgrade, until its products have been counted.
    pub is_exact: bool,
}

impl StoredCounts {
    /// The number that the seller's list holds.
    pub fn announced(&self, seller: &Seller) -> u32 {
        let before_upgrade = if self.is_exact { 0 } else { i64::from(seller.total_product_count) };
        u32::try_from(before_upgrade + self.counts.announced).unwrap_or(0)
    }
}

/// The items that [`Reads`] found.
pub struct Found(pub(crate) BTreeMap<Key, Item>);

impl Found {
    pub fn get<T: Entity>(&self, id: &T::Id) -> Result<Option<Stored<T>>, StoreError> {
        self.at(&T::key_of(id))
    }

    /// For an item that another one refers to, so that its absence is damage.
    pub fn require<T: Entity>(&self, id: &T::Id) -> Result<Stored<T>, StoreError> {
        self.get(id)?.ok_or_else(|| StoreError::corrupt(T::key_of(id), "it is missing"))
    }

    pub fn entry(&self, seller: &SellerId, item: ItemNo) -> Result<Option<CatalogueEntry>, StoreError> {
        Ok(self.get::<EntryItem>(&(seller.clone(), item))?.map(|row| row.into_inner().entry))
    }

    pub fn product_counts(&self, seller: &SellerId) -> StoredCounts {
        let item = self.0.get(&layout::product_counts(seller));
        let count = |name| item.and_then(|item| number(item, name)).unwrap_or(0);
        StoredCounts {
            counts: ProductCounts { announced: count("announced"), unread: count("unread") },
            steps: count("steps"),
            is_exact: count("is_exact") == 1,
        }
    }

    pub fn tally(&self, run: RunId) -> Tally {
        let item = self.0.get(&layout::tally(run));
        let count = |name| item.and_then(|item| number(item, name)).unwrap_or(0);
        Tally {
            total: count("tasks"),
            completed: count("ended"),
            failed: count("failures"),
            cancelled: count("cancellations"),
            unconfirmed: count("unconfirmed"),
            requests: count("requests"),
            warnings: count("warnings"),
            unreadable: count("unreadable"),
        }
    }

    /// Whether the relay still has the run on its list.
    pub fn is_unsettled(&self, run: RunId) -> bool {
        self.0.get(&layout::tally(run)).is_some_and(|item| item.contains_key("ipk"))
    }

    pub(crate) fn at<T: Entity>(&self, key: &Key) -> Result<Option<Stored<T>>, StoreError> {
        self.0.get(key).map(Stored::from_item).transpose()
    }
}
