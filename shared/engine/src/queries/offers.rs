//! The offer rules, and what others would do.

use std::collections::BTreeMap;
use std::time::Duration;

use crawler_domain::{OfferPreview, OfferRules, ProductFilter, SellingTerms, Subject, ValidRules};
use crawler_store::{PageRequest, Reader};
use tokio::time::Instant;

use super::concurrent::in_order;
use crate::error::{EngineError, Result};
use crate::seller_records::inactive_sellers;

/// A third of what API Gateway waits for, since the last step may begin just before it ends.
const MAX_PART_TIME: Duration = Duration::from_secs(10);
const PRODUCTS_PER_STEP: usize = 480;
/// Their items fit in one request to DynamoDB.
const PRODUCTS_PER_READ: usize = 30;

pub struct OfferQueries {
    pub(super) store: Reader,
}

impl OfferQueries {
    pub async fn rules(&self) -> Result<OfferRules> {
        let terms = self.store.get::<SellingTerms>(&()).await?.unwrap_or_default();
        terms.rules.as_deref().cloned().ok_or_else(|| EngineError::not_found(Subject::OfferRules, ""))
    }

    /// Over as many products as can be read in time, in item order.
    pub async fn preview(&self, rules: ValidRules, cursor: Option<String>) -> Result<OfferPreview> {
        let began = Instant::now();
        let mut terms = SellingTerms::default();
        terms.set_rules(rules, inactive_sellers(&self.store).await?);
        let mut preview = OfferPreview { next_cursor: cursor, ..OfferPreview::default() };
        loop {
            self.preview_step(&terms, &mut preview).await?;
            if preview.next_cursor.is_none() || began.elapsed() >= MAX_PART_TIME {
                return Ok(preview);
            }
        }
    }

    async fn preview_step(&self, terms: &SellingTerms, preview: &mut OfferPreview) -> Result<()> {
        let request = PageRequest { limit: PRODUCTS_PER_STEP, cursor: preview.next_cursor.clone() };
        let rows = self.store.search().rows(&ProductFilter::unremoved(), &request).await?;
        let mut by_seller = BTreeMap::<_, Vec<_>>::new();
        rows.items.iter().for_each(|row| by_seller.entry(&row.seller_id).or_default().push(row.item_no));
        let mut reads = Vec::new();
        for (seller, items) in &by_seller {
            for items in items.chunks(PRODUCTS_PER_READ) {
                reads.push(async move { Ok(self.store.products().load(seller, items).await?) });
            }
        }
        for stored in in_order(reads).await?.into_iter().flatten().filter(|stored| stored.product.is_announced()) {
            if let Some(offer) = stored.product.snapshot().and_then(|product| stored.sale.offer_under(terms, &product))
            {
                preview.count(stored.product.entry.item_no, stored.sale.offer.as_ref(), offer);
            }
        }
        preview.next_cursor = rows.next;
        Ok(())
    }
}
