//! Reservations, and the purchase list.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crawler_contract::{self as contract, Purchase};
use crawler_domain::{PurchaseOutlook, Reservation, ReservationId, ReservationStatus, ReservedLine, Subject};
use crawler_store::{Page, PageRequest, Reader, StoredProduct};

use crate::error::{EngineError, Result};
use crate::orders::reservation_view;
use crate::{Clock, present};

#[derive(Clone)]
pub struct OrderQueries {
    pub(super) store: Reader,
    pub(super) clock: Arc<dyn Clock>,
}

impl OrderQueries {
    pub async fn get(&self, id: &ReservationId) -> Result<contract::Reservation> {
        let found = self.store.get::<Reservation>(id).await?;
        let reservation = found.ok_or_else(|| EngineError::not_found(Subject::Reservation, id))?;
        Ok(reservation_view(&reservation, self.clock.now()))
    }

    pub async fn list(
        &self,
        status: Option<ReservationStatus>,
        request: &PageRequest,
    ) -> Result<Page<contract::Reservation>> {
        let now = self.clock.now();
        let page = self.store.reservations().page(status, now, request).await?;
        Ok(page.map(|reservation| reservation_view(&reservation, now)))
    }

    /// Every paid line that has yet to be bought: by seller, and then in the order in which they were paid.
    pub async fn purchases(&self) -> Result<Vec<Purchase>> {
        let paid = self.store.reservations().all(ReservationStatus::Paid, None).await?;
        let items: BTreeSet<_> = paid.iter().flat_map(Reservation::items).collect();
        let products = self.store.products().owned(&Vec::from_iter(items)).await?;
        let products: BTreeMap<_, _> = products.iter().map(|stored| (stored.product.entry.item_no, stored)).collect();
        let mut purchases = Vec::new();
        for order in &paid {
            for line in order.lines_to_purchase() {
                purchases.extend(products.get(&line.ordered.item_no).map(|stored| purchase(order, line, stored)));
            }
        }
        purchases.sort_by(|a, b| a.seller_id.cmp(&b.seller_id));
        Ok(purchases)
    }
}

fn purchase(order: &Reservation, line: &ReservedLine, stored: &StoredProduct) -> Purchase {
    let PurchaseOutlook { size, cost, profit, risk } =
        PurchaseOutlook::of(line, order, &stored.product, &stored.sale, &stored.terms);
    let snapshot = stored.product.snapshot();
    Purchase {
        reservation_id: order.id.to_string(),
        paid_at: order.since,
        seller_id: stored.product.seller_id.to_string(),
        item_no: line.ordered.item_no.get(),
        url: snapshot.as_ref().and_then(present::link),
        name: snapshot.map(|product| product.listing.name).unwrap_or_default(),
        option_no: size.option_no,
        option: size.label,
        quantity: line.ordered.quantity,
        cost,
        unit_price: line.unit_price,
        profit,
        at_risk: risk.is_some(),
        risk,
    }
}
