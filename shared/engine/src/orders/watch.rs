//! The relay's part in reservations: it ends holds that have lapsed, and keeps the stock of paid orders fresh.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use crawler_domain::{ItemNo, Reservation, ReservationStatus, TaskType};
use crawler_store::Transaction;

use super::records::ReservationRecords;
use crate::error::{Result, unless_conflict};
use crate::{Context, Deadline, RunStarter};

const HOLDS_AT_ONCE: usize = 25;
const PRODUCTS_AT_ONCE: usize = 25;
/// For so long a purchase's read is asked for again. After that, the product's next read ends its wait.
const PURCHASES_FOLLOWED_FOR: TimeDelta = TimeDelta::minutes(15);
const TIME_FOR_A_STEP: TimeDelta = TimeDelta::seconds(2);

pub struct OrderWatch {
    context: Context,
    records: ReservationRecords,
}

impl OrderWatch {
    pub fn new(context: Context) -> Self {
        Self { records: ReservationRecords { context: context.clone() }, context }
    }

    /// Their units are free for other baskets already. This tells receivers so.
    pub async fn end_lapsed_holds(&self, deadline: &Deadline) -> Result<()> {
        let lapse = |hold: &mut Reservation, now| {
            hold.lapse_if_due(now);
            Ok(())
        };
        loop {
            let due = self.context.store.reservations().due_holds(self.context.now(), HOLDS_AT_ONCE).await?;
            for hold in &due {
                if !self.has_time(deadline) {
                    return Ok(());
                }
                self.records.change(&hold.id, lapse).await?;
            }
            if due.len() < HOLDS_AT_ONCE {
                return Ok(());
            }
        }
    }

    pub async fn watch_orders(&self, deadline: &Deadline) -> Result<()> {
        let reservations = self.context.store.reservations();
        let paid = reservations.all(ReservationStatus::Paid, None).await?;
        let since = self.context.now() - PURCHASES_FOLLOWED_FOR;
        let purchased = reservations.all(ReservationStatus::Purchased, Some(since)).await?;
        let items: BTreeSet<_> = paid.iter().chain(&purchased).flat_map(Reservation::items).collect();
        for items in Vec::from_iter(items).chunks(PRODUCTS_AT_ONCE).take_while(|_| self.has_time(deadline)) {
            self.watch(items).await?;
        }
        Ok(())
    }

    /// Asks for the reads that these products' orders need.
    pub(super) async fn watch(&self, items: &[ItemNo]) -> Result<()> {
        let starter = RunStarter::new(self.context.clone());
        for mut stored in self.records.products(items).await? {
            let (now, reserved_before) = (self.context.now(), stored.sale.reserved_units());
            stored.sale.release(&stored.product, now);
            if stored.sale.wants_read(&stored.product, now) {
                let product = &stored.product;
                starter.refresh_if_active(&product.seller_id, product.entry.item_no, &TaskType::PRODUCT_PARTS).await?;
            }
            // The worker that made the read had loaded the product before the purchase.
            if stored.sale.reserved_units() != reserved_before {
                let mut transaction = Transaction::default();
                stored.write_sale_to(&mut transaction, now);
                unless_conflict(self.context.store.commit(transaction).await)?;
            }
        }
        Ok(())
    }

    fn has_time(&self, deadline: &Deadline) -> bool {
        deadline.is_after(self.context.now() + TIME_FOR_A_STEP)
    }
}
