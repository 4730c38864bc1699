//! Several keys read in one round trip.

use std::collections::BTreeSet;

use crawler_domain::{CatalogueEntry, ItemNo, ProductCounts, RunId, Seller, SellerId, Tally};

use crate::{Entity, Item, Key, Revision, StoreError, Stored, layout, product_items::EntryItem};

/// Keys to read in one round trip.
#[derive(Default)]
#[must_use]
pub struct Reads(pub(crate) BTreeSet<Key>);

impl Reads {
    pub fn and<T: Entity>(mut self, id: &T::Id) -> Self {
        self.0.insert(T::key_of(id));
        self
    }

    pub(crate) fn and_entry(self, seller: &SellerId, item: ItemNo) -> Self {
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
    pub(crate) revision: Option<Revision>,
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

/// The counts of a run that the relay still has on its list.
#[derive(Clone, Copy, Debug, derive_more::Deref)]
pub struct StoredTally {
    #[deref]
    pub(crate) tally: Tally,
    pub(crate) revision: Option<Revision>,
}

/// The items that [`Reads`] found, in order of key.
pub struct Found(Vec<Item>);

impl Found {
    pub(crate) fn new(mut items: Vec<Item>) -> Self {
        items.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Self(items)
    }

    fn item(&self, key: &Key) -> Option<&Item> {
        self.0.binary_search_by(|item| item.key.cmp(key)).ok().map(|place| &self.0[place])
    }

    pub fn get<T: Entity>(&self, id: &T::Id) -> Result<Option<Stored<T>>, StoreError> {
        self.at(&T::key_of(id))
    }

    /// For an item that another one refers to, so that its absence is damage.
    pub fn require<T: Entity>(&self, id: &T::Id) -> Result<Stored<T>, StoreError> {
        self.get(id)?.ok_or_else(|| StoreError::corrupt(T::key_of(id), "it is missing"))
    }

    pub(crate) fn entry(&self, seller: &SellerId, item: ItemNo) -> Result<Option<CatalogueEntry>, StoreError> {
        Ok(self.get::<EntryItem>(&(seller.clone(), item))?.map(|row| row.into_inner().entry))
    }

    pub fn product_counts(&self, seller: &SellerId) -> StoredCounts {
        let item = self.item(&layout::product_counts(seller));
        let count = |name| item.map_or(0, |item| item.number(name));
        StoredCounts {
            counts: ProductCounts { announced: count("announced"), unread: count("unread") },
            revision: item.and_then(|item| item.revision),
            is_exact: count("is_exact") == 1,
        }
    }

    pub fn tally(&self, run: RunId) -> Tally {
        let item = self.item(&layout::tally(run));
        let count = |name| item.map_or(0, |item| item.number(name));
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

    /// Nothing, if the relay no longer has the run on its list.
    pub fn unsettled_tally(&self, run: RunId) -> Option<StoredTally> {
        let item = self.item(&layout::tally(run)).filter(|item| item.index_key.is_some())?;
        Some(StoredTally { tally: self.tally(run), revision: item.revision })
    }

    pub(crate) fn at<T: Entity>(&self, key: &Key) -> Result<Option<Stored<T>>, StoreError> {
        self.item(key).map(Stored::from_item).transpose()
    }
}
