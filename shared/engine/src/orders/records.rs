//! Reads and writes a reservation together with its products.

use crawler_domain::{ItemNo, Reservation, ReservationId, Subject, Time};
use crawler_store::{Stored, StoredProduct, Transaction};

use crate::Context;
use crate::error::{EngineError, Result, retrying};

#[derive(Clone)]
pub(super) struct ReservationRecords {
    pub(super) context: Context,
}

impl ReservationRecords {
    /// It first gives back the units of a basket that it replaced, if that is still to do.
    pub(super) async fn find(&self, id: &ReservationId) -> Result<Option<Stored<Reservation>>> {
        let Some(mut reservation) = self.context.store.get::<Reservation>(id).await? else { return Ok(None) };
        let dropped = reservation.take_dropped();
        if !dropped.is_empty() {
            self.save(&mut reservation, self.products(&dropped).await?).await?;
        }
        Ok(Some(reservation))
    }

    pub(super) async fn products(&self, items: &[ItemNo]) -> Result<Vec<StoredProduct>> {
        let mut products = self.context.store.products().owned(items).await?;
        products.iter_mut().for_each(|stored| stored.product.distrust_future(self.context.now()));
        Ok(products)
    }

    pub(super) async fn change(
        &self,
        id: &ReservationId,
        change: impl Fn(&mut Reservation, Time) -> Result<()> + Sync,
    ) -> Result<Reservation> {
        retrying(|| async {
            let mut reservation =
                self.find(id).await?.ok_or_else(|| EngineError::not_found(Subject::Reservation, id))?;
            let before = Reservation::clone(&reservation);
            change(&mut reservation, self.context.now())?;
            if *reservation != before {
                self.save(&mut reservation, self.products(&before.items()).await?).await?;
            }
            Ok(reservation.into_inner())
        })
        .await
    }

    pub(super) async fn save(&self, reservation: &mut Stored<Reservation>, products: Vec<StoredProduct>) -> Result<()> {
        let mut transaction = Transaction::default();
        transaction.put(reservation);
        for mut stored in products {
            stored.sale.follow(reservation, stored.product.entry.item_no);
            stored.write_sale_to(&mut transaction, self.context.now());
        }
        reservation.committed(self.context.store.commit(transaction).await?);
        Ok(())
    }
}
