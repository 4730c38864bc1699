use crawler_contract::{HeldPrice, HeldRemoval, StoredProduct, Weight};
use crawler_domain::{ItemNo, Product, SellerActivity, SellerId};
use crawler_store::{Page, PageRequest, Reader};

use crate::{error::Result, present, products::load_product};

pub struct ProductQueries {
    pub(super) store: Reader,
}

impl ProductQueries {
    /// Nothing, if the product is known but has not been read in full yet.
    pub async fn get(&self, item: ItemNo) -> Result<Option<StoredProduct>> {
        let product = load_product(&self.store, item).await?;
        Ok(self.views(&product.seller_id.clone(), vec![product]).await?.pop())
    }

    /// Fails if no listing has ever shown the item.
    pub async fn require(&self, item: ItemNo) -> Result<()> {
        load_product(&self.store, item).await.map(drop)
    }

    /// Complete products that are not removed, in item order.
    pub async fn of_seller(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<StoredProduct>> {
        let page = self.store.products().complete_items(seller, request).await?;
        let stored = self.store.products().load(seller, &page.items).await?;
        let announced = stored.into_iter().map(|stored| stored.product).filter(Product::is_announced).collect();
        Ok(page.with_items(self.views(seller, announced).await?))
    }

    pub async fn held_removals(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<HeldRemoval>> {
        let page = self.store.products().held_items(seller, request).await?;
        let held = self.store.products().load(seller, &page.items).await?.into_iter().map(|stored| {
            let listing = stored.product.parts.listing.as_ref().map(|part| &part.value);
            HeldRemoval {
                item_no: stored.product.entry.item_no.get(),
                name: listing.map(|listing| listing.name.clone()),
                price: listing.map(|listing| listing.price.get()),
            }
        });
        Ok(page.with_items(held.collect()))
    }

    pub async fn held_prices(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<HeldPrice>> {
        let page = self.store.products().held_price_items(seller, request).await?;
        let held = self.store.products().load(seller, &page.items).await?.into_iter().filter_map(|stored| {
            let parts = &stored.product.parts;
            let listing = &parts.listing.as_ref()?.value;
            Some(HeldPrice {
                item_no: stored.product.entry.item_no.get(),
                name: listing.name.clone(),
                from: listing.price.get(),
                to: parts.held_prices?.listing.price.get(),
            })
        });
        Ok(page.with_items(held.collect()))
    }

    pub async fn weights(&self, seller: &SellerId, request: &PageRequest) -> Result<Page<Weight>> {
        let page = self.store.products().weighted(seller, request).await?;
        Ok(page.map(|entry| Weight { item_no: entry.item_no.get(), weight: entry.demand.weight() }))
    }

    /// Those of `products` that have ever been announced.
    async fn views(&self, seller: &SellerId, products: Vec<Product>) -> Result<Vec<StoredProduct>> {
        let activity = self.store.get::<SellerActivity>(seller).await?;
        let listing_read_at = activity.and_then(|activity| activity.listing_read_at);
        let announced = products
            .iter()
            .filter_map(|product| Some((product.snapshot()?, (product.lineage.as_ref()?, &product.entry))));
        let (snapshots, states): (Vec<_>, Vec<_>) = announced.unzip();
        let shown = present::products(&self.store, &snapshots).await?;
        let views = shown.into_iter().zip(states).map(|(product, (lineage, entry))| StoredProduct {
            product,
            version: lineage.version,
            removed: lineage.removed,
            price_checked_at: entry.price_checked_at(listing_read_at),
            stock_checked_at: entry.stock_checked_at(),
            demand: entry.demand.weight(),
        });
        Ok(views.collect())
    }
}
