//! A product is several items. This reads them as one, and writes only those that differ.

use std::sync::Arc;

use crawler_domain::{
    CatalogueEntry, EventSummary, ItemNo, Parts, Product, ProductCounts, ProductEvent, ProductState, Sale, SearchRow,
    SellerId, SellingTerms, TaskType, Time,
};

use crate::{
    Action, Condition, Entity, EventPosition, Found, Reads, Restoration, StoreError, Stored, Transaction,
    product_items::{EntryItem, LineageItem, PartsItem},
};

/// A product with the items that it was read from, so that only those that differ are written.
#[derive(Clone)]
pub struct StoredProduct {
    pub product: Product,
    pub sale: Sale,
    pub terms: Arc<SellingTerms>,
    entry: Stored<EntryItem>,
    parts: Stored<PartsItem>,
    lineage: Stored<LineageItem>,
    /// What it added to its seller's counts as it was read.
    counted: ProductCounts,
}

impl StoredProduct {
    /// The most actions that [`Self::write_to`] adds, beside one for each transaction on its seller's counts.
    pub const MAX_ACTIONS: usize = 9;
    pub const MAX_ACTIONS_WITHOUT_EVENT: usize = 6;

    pub fn is_new(&self) -> bool {
        self.entry.is_new()
    }

    pub(crate) fn add_keys(reads: Reads, seller: &SellerId, item: ItemNo) -> Reads {
        let id = (seller.clone(), item);
        reads.and::<EntryItem>(&id).and::<PartsItem>(&id).and::<LineageItem>(&item).and::<Restoration>(&())
    }

    /// The other seller under which the item was last announced.
    pub(crate) fn rival_seller(&self) -> Option<&SellerId> {
        self.lineage
            .lineage
            .as_ref()
            .map(|lineage| &lineage.seller_id)
            .filter(|&seller| *seller != self.product.seller_id)
    }

    pub(crate) fn set_rival(&mut self, rival: Option<CatalogueEntry>) {
        self.product = ProductState { rival, ..ProductState::clone(&self.product) }.into();
    }

    /// The product, newly discovered if it is not stored. It is a `Conflict` if a write came between the reads.
    pub(crate) fn from_found(
        found: &Found,
        seller: &SellerId,
        item_no: ItemNo,
        terms: Arc<SellingTerms>,
    ) -> Result<Self, StoreError> {
        let (id, seller_id) = ((seller.clone(), item_no), seller.clone());
        let lineage = found.get(&item_no)?.unwrap_or_else(|| Stored::new(LineageItem::unannounced(item_no)));
        let entry = found.get(&id)?.unwrap_or_else(|| {
            Stored::new(EntryItem { seller_id: seller.clone(), entry: CatalogueEntry::discovered(item_no), edition: 0 })
        });
        let parts = found.get(&id)?.unwrap_or_else(|| {
            Stored::new(PartsItem {
                seller_id: seller.clone(),
                item_no,
                parts: Parts::default(),
                edition: 0,
                is_text_counted: true,
            })
        });
        if entry.edition != parts.edition || lineage.terms_edition > terms.edition {
            return Err(StoreError::Conflict);
        }
        let state = ProductState {
            seller_id,
            entry: entry.entry.clone(),
            parts: parts.parts.clone(),
            lineage: lineage.lineage.clone(),
            rival: None,
            version_floor: found.get::<Restoration>(&())?.map_or(0, |restoration| restoration.version_floor),
        };
        let product = Product::from(state);
        let counted = if entry.is_new() { ProductCounts::default() } else { product.counts() };
        Ok(Self { product, sale: lineage.sale.clone(), terms, entry, parts, lineage, counted })
    }

    /// The event for a change of the offer alone, if there is one.
    pub fn review_offer(&mut self, now: Time) -> Option<ProductEvent> {
        self.sale.review(&mut self.product, &self.terms, now)
    }

    /// Writes a change of the sale or of the terms, and says whether that made an event.
    ///
    /// New terms write the lineage even where the offer stays. A worker that has read the old ones then cannot commit.
    pub fn write_sale_to(mut self, transaction: &mut Transaction, now: Time) -> bool {
        self.product.distrust_future(now);
        let event = self.review_offer(now);
        let has_event = event.is_some();
        if self.is_new() {
            self.put_lineage(transaction);
        } else if has_event || self.lineage.terms_edition == self.terms.edition {
            self.write_to(transaction, event);
        } else {
            transaction.check(&self.entry);
            self.put_lineage(transaction);
        }
        has_event
    }

    /// Writes what changed in a product, with the event that announces it. The relay gives that its number.
    pub fn write_to(self, transaction: &mut Transaction, event: Option<ProductEvent>) {
        let may_differ = event.is_some() || self.product.parts != self.parts.parts;
        let row = may_differ
            .then(|| SearchRow::of(&self.product))
            .flatten()
            .filter(|row| Some(row) != self.row_as_read().as_ref());
        self.write(transaction, event, row);
    }

    /// Adds what a product of format 1 lacks.
    pub fn reindex(mut self, transaction: &mut Transaction, now: Time) {
        self.product.date_unfollowing(now);
        let row = SearchRow::of(&self.product);
        self.write(transaction, None, row);
    }

    /// Deletes all but its lineage, so that its versions go on if it ever returns.
    pub fn forget(self, transaction: &mut Transaction, now: Time) {
        transaction.delete(&self.entry);
        transaction.delete(&self.parts);
        if let Some(hash) = self.parts.parts.description().filter(|_| self.parts.is_text_counted) {
            transaction.count_text(hash, -1, Some(now));
        }
        if let Some(row) = SearchRow::of(&self.product) {
            transaction.check(&self.lineage);
            transaction.push(Action::Delete(row.key(), Condition::None));
        }
    }

    fn row_as_read(&self) -> Option<SearchRow> {
        SearchRow::of(&Product::from(ProductState {
            seller_id: self.product.seller_id.clone(),
            entry: self.entry.entry.clone(),
            parts: self.parts.parts.clone(),
            lineage: self.lineage.lineage.clone(),
            rival: None,
            version_floor: 0,
        }))
    }

    fn write(mut self, transaction: &mut Transaction, mut event: Option<ProductEvent>, row: Option<SearchRow>) {
        if let Some(event) = &mut event {
            self.sale.announce(event, &self.product, &self.terms);
        }
        let lineage_changed =
            event.is_some() || self.sale != self.lineage.sale || self.product.lineage != self.lineage.lineage;
        let Self { product, entry, parts, counted, .. } = &mut self;
        transaction.count_products(&product.seller_id, product.counts() - *counted);
        let parts_changed = product.parts != parts.parts || !parts.is_text_counted;
        if parts_changed {
            count_descriptions(transaction, parts, product);
            entry.edition = entry.edition.wrapping_add(1);
            parts.edition = entry.edition;
            parts.parts = product.parts.clone();
            parts.is_text_counted = true;
            transaction.put(parts);
        }
        if parts_changed || event.is_some() || entry.is_new() || product.entry != entry.entry {
            entry.entry = product.entry.clone();
            transaction.put(entry);
        } else if row.is_some() || lineage_changed {
            transaction.check(entry);
        }
        if let Some(event) = event {
            self.insert_event(transaction, event);
        }
        if lineage_changed {
            self.put_lineage(transaction);
        } else if row.is_some() {
            // The row is the owner's.
            transaction.check(&self.lineage);
        }
        if let Some(row) = row {
            transaction.overwrite(&row);
        }
    }

    fn insert_event(&self, transaction: &mut Transaction, event: ProductEvent) {
        let loser = self.lineage.lineage.as_ref().filter(|old| !old.removed && old.seller_id != self.product.seller_id);
        if let Some(loser) = loser {
            transaction.count_products(&loser.seller_id, ProductCounts { announced: -1, unread: 1 });
        }
        let former_seller = loser.map(|loser| loser.seller_id.clone());
        let summary = EventSummary { former_seller, ..EventSummary::of(&event) };
        transaction.insert(EventPosition { event: summary.clone(), number: None });
        transaction.insert(summary);
        transaction.insert(event);
    }

    fn put_lineage(self, transaction: &mut Transaction) {
        let Self { product, sale, terms, mut lineage, .. } = self;
        lineage.lineage.clone_from(&product.lineage);
        (lineage.sale, lineage.terms_edition) = (sale, terms.edition);
        transaction.put(&lineage);
    }
}

fn count_descriptions(transaction: &mut Transaction, stored: &PartsItem, product: &Product) {
    let old = stored.parts.description();
    let new = product.parts.description();
    if let Some(hash) = new.filter(|_| new != old || !stored.is_text_counted) {
        transaction.count_text(hash, 1, None);
    }
    if let Some(hash) = old.filter(|_| new != old) {
        transaction.count_text(
            hash,
            -i64::from(stored.is_text_counted),
            product.entry.last_read_at(TaskType::ProductDetail),
        );
    }
}
