//! A seller's catalogue, and its products.

use std::collections::BTreeMap;
use std::sync::Arc;

use crawler_domain::{CatalogueEntry, Demand, ItemNo, ProductCounts, SellerId, SellingTerms, Time};

use crate::{
    Page, PageRequest, Reads, StoreError, Stored, StoredCounts, StoredProduct, layout,
    pager::Pager,
    product_items::{EntryItem, LineageItem, PartsItem},
    range::Range,
    records_by_key::RecordsByKey,
    retrying,
};

const LINEAGES_AT_ONCE: usize = 100;

#[derive(Clone, Copy)]
pub struct ProductLists<'a>(pub(crate) &'a RecordsByKey);

impl ProductLists<'_> {
    /// The products in the order of `items`; those not stored are newly discovered.
    pub async fn load(&self, seller: &SellerId, items: &[ItemNo]) -> Result<Vec<StoredProduct>, StoreError> {
        let read = || async {
            let reads =
                items.iter().fold(Reads::default(), |reads, &item| StoredProduct::add_keys(reads, seller, item));
            let found = self.0.fetch(reads.and::<SellingTerms>(&())).await?;
            let terms = Arc::new(found.get::<SellingTerms>(&())?.unwrap_or_default().into_inner());
            items.iter().map(|&item| StoredProduct::from_found(&found, seller, item, terms.clone())).collect()
        };
        let mut products: Vec<StoredProduct> = retrying(read).await?;
        self.add_rivals(&mut products).await?;
        Ok(products)
    }

    pub async fn one(&self, seller: &SellerId, item: ItemNo) -> Result<StoredProduct, StoreError> {
        self.load(seller, &[item]).await?.pop().ok_or_else(|| StoreError::corrupt(item, "it is missing"))
    }

    /// Each item as its owner has it. Those that no seller has are left out.
    pub async fn owned(&self, items: &[ItemNo]) -> Result<Vec<StoredProduct>, StoreError> {
        let read = || async {
            let mut products = Vec::new();
            for (seller, items) in self.by_owner(items).await? {
                products.extend(self.load(&seller, &items).await?);
            }
            let has_moved = products.iter().any(|stored| stored.rival_seller().is_some());
            if has_moved { Err(StoreError::Conflict) } else { Ok(products) }
        };
        retrying(read).await
    }

    pub async fn counts(&self, seller: &SellerId) -> Result<StoredCounts, StoreError> {
        Ok(self.0.fetch(Reads::default().and_product_counts(seller)).await?.product_counts(seller))
    }

    /// Counts the catalogue from each product's lineage.
    pub async fn count(&self, seller: &SellerId, catalogue: &[CatalogueEntry]) -> Result<ProductCounts, StoreError> {
        let mut counts = ProductCounts::default();
        for entries in catalogue.chunks(LINEAGES_AT_ONCE) {
            let reads = entries.iter().fold(Reads::default(), |reads, entry| reads.and::<LineageItem>(&entry.item_no));
            let found = self.0.fetch(reads).await?;
            for entry in entries {
                let lineage = found.get::<LineageItem>(&entry.item_no)?.and_then(|row| row.into_inner().lineage);
                let is_announced = lineage.is_some_and(|lineage| lineage.seller_id == *seller && !lineage.removed);
                counts = counts + ProductCounts::of(entry, is_announced);
            }
        }
        Ok(counts)
    }

    pub async fn held_price_items(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<ItemNo>, StoreError> {
        let is_held = |row: &EntryItem| row.entry.open_price_hold().is_some();
        let page = Pager(self.0).page(&Range::index(layout::held_prices(seller)), request, is_held).await?;
        Ok(page.map(|row| row.entry.item_no))
    }

    /// Few products have one, and then this reads nothing.
    async fn add_rivals(&self, products: &mut [StoredProduct]) -> Result<(), StoreError> {
        let key_of = |stored: &StoredProduct| Some((stored.rival_seller()?.clone(), stored.product.entry.item_no));
        let keys = products.iter().filter_map(key_of);
        let found =
            self.0.fetch(keys.fold(Reads::default(), |reads, (seller, item)| reads.and_entry(&seller, item))).await?;
        for stored in products {
            if let Some((seller, item)) = key_of(stored) {
                stored.set_rival(found.entry(&seller, item)?);
            }
        }
        Ok(())
    }

    /// The seller that last announced the item, or else one that is reading it.
    pub async fn seller_of(&self, item: ItemNo) -> Result<Option<SellerId>, StoreError> {
        Ok(self.by_owner(&[item]).await?.into_keys().next())
    }

    /// The items under the seller that [`Self::seller_of`] gives. Those with none are left out.
    pub async fn by_owner(&self, items: &[ItemNo]) -> Result<BTreeMap<SellerId, Vec<ItemNo>>, StoreError> {
        let found =
            self.0.fetch(items.iter().fold(Reads::default(), |reads, item| reads.and::<LineageItem>(item))).await?;
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        for &item in items {
            let owner = match found.get::<LineageItem>(&item)?.and_then(|row| row.into_inner().lineage) {
                Some(lineage) => Some(lineage.seller_id),
                None => self.reader_of(item).await?,
            };
            if let Some(owner) = owner {
                by_owner.entry(owner).or_default().push(item);
            }
        }
        Ok(by_owner)
    }

    /// Some that have not been followed since `time`, longest first.
    pub async fn unfollowed_by(&self, time: Time, limit: usize) -> Result<Vec<(SellerId, ItemNo)>, StoreError> {
        let is_due = |row: &EntryItem| row.entry.presence.unfollowed_since().is_some_and(|at| at <= time);
        let rows = Pager(self.0).due(layout::UNFOLLOWED_PRODUCTS, time, limit, is_due).await?;
        Ok(rows.into_iter().map(|row| (row.seller_id.clone(), row.entry.item_no)).collect())
    }

    /// The entries whose weight is not the default.
    pub async fn weighted(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<CatalogueEntry>, StoreError> {
        let is_weighted = |row: &EntryItem| row.entry.demand != Demand::DEFAULT;
        let page = Pager(self.0).page(&Range::table(layout::catalogue(seller)), request, is_weighted).await?;
        Ok(page.map(|row| row.into_inner().entry))
    }

    async fn reader_of(&self, item: ItemNo) -> Result<Option<SellerId>, StoreError> {
        let range = Range::table(layout::of_product(item)).prefixed("SELLER#");
        let is_followed = |row: &PartsItem| row.parts.listing.as_ref().is_none_or(|part| part.hash.is_some());
        let readers = Pager(self.0).page(&range, &PageRequest::first(1), is_followed).await?;
        Ok(readers.items.first().map(|row| row.seller_id.clone()))
    }

    /// A seller's whole catalogue, in item order.
    pub async fn catalogue(&self, seller: &SellerId) -> Result<Vec<CatalogueEntry>, StoreError> {
        Pager(self.0)
            .all(&Range::table(layout::catalogue(seller)), |row: Stored<EntryItem>| row.into_inner().entry)
            .await
    }

    /// Every item that the seller's listings have ever shown.
    pub async fn known_items(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<ItemNo>, StoreError> {
        let page = Pager(self.0).page(&Range::table(layout::catalogue(seller)), request, |_: &EntryItem| true).await?;
        Ok(page.map(|row| row.entry.item_no))
    }

    pub async fn held_items(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<ItemNo>, StoreError> {
        let is_held = |row: &EntryItem| row.entry.is_removal_held();
        Ok(Pager(self.0)
            .page(&Range::index(layout::held_products(seller)), request, is_held)
            .await?
            .map(|row| row.entry.item_no))
    }

    pub async fn complete_items(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<ItemNo>, StoreError> {
        let range = Range::index(layout::complete_products(seller));
        Ok(Pager(self.0).page(&range, request, |row: &PartsItem| row.parts.is_complete()).await?.map(|row| row.item_no))
    }
}
