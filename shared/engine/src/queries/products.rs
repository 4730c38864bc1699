//! Products, alone, by seller and by search.

use std::{collections::BTreeMap, sync::Arc};

use crawler_contract::{StoredProduct, Weight};
use crawler_domain::{ItemNo, ProductFilter, SearchRow, SellerActivity, SellerId};
use crawler_store::{Job, Page, PageRequest, Reader};

use crate::{Clock, Descriptions, ServiceError, error::Result, present, products::load_product};

pub struct ProductQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
}

impl ProductQueries {
    /// Nothing, if the product is known but has not been read in full yet.
    pub async fn get(&self, item: ItemNo) -> Result<Option<StoredProduct>> {
        let stored = load_product(&self.store, item).await?;
        Ok(self.views(&stored.product.seller_id.clone(), vec![stored], Descriptions::Whole).await?.pop())
    }

    /// Fails if no listing has ever shown the item.
    pub async fn require(&self, item: ItemNo) -> Result<()> {
        load_product(&self.store, item).await.map(drop)
    }

    /// Complete products that are not removed, in item order.
    pub async fn of_seller(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<StoredProduct>> {
        let page = self.store.products().complete_items(seller, request).await?;
        let stored = self.store.products().load(seller, &page.items).await?;
        let announced = stored.into_iter().filter(|stored| stored.product.is_announced()).collect();
        Ok(page.with_items(self.views(seller, announced, Descriptions::Whole).await?))
    }

    pub async fn search(&self, filter: &ProductFilter, request: &PageRequest) -> Result<Page<SearchRow>> {
        if self.store.get::<Job>(&Job::reindex_id()).await?.is_some_and(|job| !job.done) {
            return Err(ServiceError::new(
                "the search",
                "products are being indexed after an upgrade; try again shortly",
            )
            .into());
        }
        Ok(self.store.search().rows(filter, request).await?)
    }

    /// Part of what [`Self::search`] has found, as whole products. Its cursors are those of the search.
    pub async fn of_found(
        &self,
        found: &Page<SearchRow>,
        request: &PageRequest,
        descriptions: Descriptions,
    ) -> Result<Page<StoredProduct>> {
        let after = request.cursor.as_deref().and_then(|cursor| cursor.parse().ok());
        let rest = &found.items[found.items.partition_point(|row| Some(row.item_no) <= after)..];
        let (rows, later) = rest.split_at(request.limit.min(rest.len()));
        let mut by_seller = BTreeMap::<_, Vec<_>>::new();
        rows.iter().for_each(|row| by_seller.entry(&row.seller_id).or_default().push(row.item_no));
        let mut items = Vec::new();
        for (seller, numbers) in by_seller {
            let stored = self.store.products().load(seller, &numbers).await?;
            items.extend(self.views(seller, stored, descriptions).await?);
        }
        items.sort_by_key(|stored| stored.product.item_no);
        let next = if later.is_empty() { found.next.clone() } else { rows.last().map(|row| row.item_no.to_string()) };
        Ok(Page { items, next })
    }

    pub async fn weights(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<Weight>> {
        let page = self.store.products().weighted(seller, request).await?;
        Ok(page.map(|entry| Weight { item_no: entry.item_no.get(), weight: entry.demand.weight() }))
    }

    /// Those of `products` that have ever been announced.
    async fn views(
        &self,
        seller: &SellerId,
        mut products: Vec<crawler_store::StoredProduct>,
        descriptions: Descriptions,
    ) -> Result<Vec<StoredProduct>> {
        products.iter_mut().for_each(|stored| stored.product.distrust_future(self.clock.now()));
        let activity = self.store.get::<SellerActivity>(seller).await?;
        let listing_read_at = activity.and_then(|activity| activity.listing_read_at);
        let announced = products.iter().filter_map(|crawler_store::StoredProduct { product, sale, .. }| {
            let state = (product.lineage.as_ref()?, &product.entry, product.parts.price.held(), sale);
            Some(((product.snapshot()?, sale.offer.clone()), state))
        });
        let (snapshots, states): (Vec<_>, Vec<_>) = announced.unzip();
        let shown = present::products(&self.store, &snapshots, descriptions).await?;
        let views = shown.into_iter().zip(states).map(|(product, (lineage, entry, held, sale))| StoredProduct {
            product,
            version: lineage.version,
            removed: lineage.removed,
            price_checked_at: entry.price_checked_at(listing_read_at),
            stock_checked_at: entry.stock_checked_at(),
            demand: entry.demand.weight(),
            held_price: held.filter(|_| entry.open_price_hold().is_some()).map(|held| held.listing.price.get()),
            removal_held: entry.is_removal_held(),
            missing: entry.presence.is_absent(),
            failing: entry.is_failing(),
            stale: entry.has_stale_value(),
            overrides: sale.overrides.clone(),
            reserved: sale.reserved_units(),
        });
        Ok(views.collect())
    }
}
