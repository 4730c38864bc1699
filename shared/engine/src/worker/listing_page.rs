//! Applies the entries of one listing page to their products.

use std::collections::BTreeMap;

use bytes::Bytes;
use crawler_domain::{CatalogueEntry, ItemNo, ListingContext, ListingKind, Tally};
use crawler_marketplace::ListingEntry;
use crawler_store::{MAX_ACTIONS, StoredProduct, retrying_with};

use super::{
    interruption::Interruption,
    lease::{Lease, OVERHEAD_ACTIONS, Step},
    requests::TaskRequests,
};
use crate::evidence::Evidence;

const PRODUCTS_PER_COMMIT: usize = (MAX_ACTIONS - OVERHEAD_ACTIONS) / StoredProduct::MAX_ACTIONS;

pub(super) type Catalogue = BTreeMap<ItemNo, CatalogueEntry>;

pub(super) struct PageUpdate<'a, 'b> {
    lease: &'a mut Lease<'b>,
    catalogue: &'a mut Catalogue,
    found_by: ListingKind,
    context: ListingContext,
    unreadable_fields: BTreeMap<ItemNo, Vec<String>>,
}

impl<'a, 'b> PageUpdate<'a, 'b> {
    pub(super) fn new(
        lease: &'a mut Lease<'b>,
        catalogue: &'a mut Catalogue,
        found_by: ListingKind,
        context: ListingContext,
    ) -> Self {
        Self { lease, catalogue, found_by, context, unreadable_fields: BTreeMap::new() }
    }

    pub(super) async fn apply(
        mut self,
        requests: &TaskRequests,
        entries: &[ListingEntry],
        body: Bytes,
    ) -> Result<(), Interruption> {
        let news = self.entries_with_news(entries);
        if !news.is_empty() {
            requests.archive(self.lease, Evidence::OfChange, body).await;
        } else if !self.unreadable_fields.is_empty() {
            requests.archive(self.lease, Evidence::Unreadable, body).await;
        }
        for chunk in news.chunks(PRODUCTS_PER_COMMIT) {
            retrying_with(&mut self, |update| async move {
                let committed = update.commit_chunk(chunk).await;
                (update, committed)
            })
            .await?;
        }
        self.lease.count(Tally { unreadable: self.unreadable_fields.len() as i64, ..Tally::default() });
        for (item, fields) in self.unreadable_fields {
            self.lease.warn(format!("item {item}: {}", fields.join("; ")));
        }
        Ok(())
    }

    /// An entry that says nothing new costs neither a read nor a write.
    fn entries_with_news<'e>(&mut self, entries: &'e [ListingEntry]) -> Vec<&'e ListingEntry> {
        let mut news = Vec::new();
        for entry in entries {
            let (listing, unreadable) = entry.reading.alone();
            let listing = listing.filter(|_| unreadable.is_empty());
            let known = self.catalogue.get(&entry.item);
            if !known.is_some_and(|known| known.already_knows(listing.as_ref(), self.found_by, self.context.at)) {
                news.push(entry);
            }
            if !unreadable.is_empty() {
                self.unreadable_fields.insert(entry.item, unreadable);
            }
        }
        news
    }

    async fn commit_chunk(&mut self, entries: &[&ListingEntry]) -> Result<(), Interruption> {
        let items: Vec<_> = entries.iter().map(|entry| entry.item).collect();

        self.lease.renew_or_stop().await?;
        let products = self.lease.context.store.products().load(&self.lease.work().seller_id, &items).await?;
        let mut step = Step::default();
        for (entry, mut stored) in entries.iter().zip(products) {
            stored.product.distrust_future(self.lease.context.now());
            let outcome = stored.product.observe_listing(&entry.reading, entry.hash, &self.context);
            if !outcome.unreadable_fields.is_empty() {
                self.unreadable_fields.insert(entry.item, outcome.unreadable_fields);
            }
            self.catalogue.insert(entry.item, stored.product.entry.clone());
            stored.write_to(&mut step.transaction, outcome.event);
        }
        if step.transaction.actions() == 0 {
            return Ok(());
        }
        // A cancelled run's page must not land on top of what the next run has read.
        step.transaction.check(self.lease.run());
        self.lease.commit(self.lease.work().clone(), step).await
    }
}
