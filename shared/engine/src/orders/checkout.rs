//! Reserves a basket against a live read, and takes it through payment and purchase.

use std::sync::Arc;

use crawler_contract::{self as contract, Check};
use crawler_domain::{Basket, ItemNo, Reservation, ReservationId};
use crawler_store::Stored;
use futures::future::join_all;
use tokio::sync::Mutex;

use super::records::ReservationRecords;
use super::verdict::{Verdict, judge};
use super::view::{refusal_view, reservation_view};
use super::watch::OrderWatch;
use crate::error::{EngineError, Result, retrying};
use crate::{CheckTerms, Checker, Context, LocalDisk};

const DEFAULT_TIMEOUT_SECONDS: f64 = 10.0;
/// Twice what its two requests take under the default limits.
const SECONDS_PER_PRODUCT: f64 = 2.0;

pub struct Checkout {
    context: Context,
    records: ReservationRecords,
    checker: Arc<Checker>,
    /// Baskets in one process commit one after another, rather than collide.
    turn: Mutex<()>,
    disk: Option<Arc<dyn LocalDisk>>,
}

impl Checkout {
    pub fn new(context: Context, checker: Arc<Checker>) -> Self {
        Self {
            records: ReservationRecords { context: context.clone() },
            context,
            checker,
            turn: Mutex::default(),
            disk: None,
        }
    }

    #[must_use]
    pub fn on_disk(self, disk: Arc<dyn LocalDisk>) -> Self {
        Self { disk: Some(disk), ..self }
    }

    /// Reserves all of it, or nothing. A basket that is refused leaves an earlier one under this id as it was.
    pub async fn reserve(
        &self,
        id: &ReservationId,
        basket: &Basket,
        timeout_seconds: Option<f64>,
    ) -> Result<contract::Reservation> {
        let items = basket.items();
        let default_timeout = DEFAULT_TIMEOUT_SECONDS.max(SECONDS_PER_PRODUCT * items.len() as f64);
        let terms = CheckTerms::new(None, timeout_seconds.or(Some(default_timeout)))?;
        if let Some(earlier) = self.context.store.get::<Reservation>(id).await?
            && earlier.stands_for(basket, self.context.now())?
        {
            return self.answer(&earlier);
        }
        let checks = self.check_all(&items, terms).await?;
        let outcome = {
            let _turn = self.turn.lock().await;
            retrying(|| self.try_to_hold(id, basket, &checks)).await?
        };
        let held = match outcome {
            Ok(held) => held,
            Err(verdicts) => return Ok(refusal_view(id, basket, &verdicts, self.context.now())),
        };
        if !held.dropped.is_empty()
            && let Err(error) = self.records.find(id).await
        {
            tracing::warn!(%error, "the relay will give back the units of a replaced basket");
        }
        self.answer(&held)
    }

    pub async fn pay(&self, id: &ReservationId) -> Result<contract::Reservation> {
        self.answer(&self.records.change(id, |reservation, now| Ok(reservation.pay(now)?)).await?)
    }

    pub async fn cancel(&self, id: &ReservationId) -> Result<contract::Reservation> {
        self.answer(&self.records.change(id, |reservation, now| Ok(reservation.cancel(now)?)).await?)
    }

    /// Staff have bought the lines of these `items`, or else every line.
    pub async fn purchase(&self, id: &ReservationId, items: Option<&[ItemNo]>) -> Result<contract::Reservation> {
        let purchase = |reservation: &mut Reservation, now| {
            let items = items.map_or_else(|| reservation.items(), <[ItemNo]>::to_vec);
            reservation.require_items(&items)?;
            Ok(reservation.purchase(&items, now)?)
        };
        let reservation = self.records.change(id, purchase).await?;
        if let Err(error) = OrderWatch::new(self.context.clone()).watch(&reservation.items()).await {
            tracing::warn!(%error, "the relay will ask for the read of a purchased product");
        }
        self.answer(&reservation)
    }

    /// An item that is not known gets none.
    async fn check_all(&self, items: &[ItemNo], terms: CheckTerms) -> Result<Vec<Check>> {
        let checks = join_all(items.iter().map(|&item| self.checker.check(item, terms))).await;
        checks.into_iter().filter(|check| !matches!(check, Err(EngineError::NotFound { .. }))).collect()
    }

    /// The reservation, or else each line's verdict.
    async fn try_to_hold(
        &self,
        id: &ReservationId,
        basket: &Basket,
        checks: &[Check],
    ) -> Result<Result<Reservation, Vec<Verdict>>> {
        let earlier = self.records.find(id).await?;
        if let Some(earlier) = &earlier
            && earlier.stands_for(basket, self.context.now())?
        {
            return Ok(Ok(Reservation::clone(earlier)));
        }
        let products = self.records.products(&basket.items()).await?;
        let now = self.context.now();
        let verdicts = judge(id, basket, checks, &products, now)?;
        let reserved =
            |verdict: &Verdict| if let Verdict::Reserved(line) = verdict { Some(line.clone()) } else { None };
        let Some(lines) = verdicts.iter().map(reserved).collect() else { return Ok(Err(verdicts)) };
        let held = Reservation::hold(id.clone(), lines, basket.held_until(now), earlier.as_deref(), now);
        let mut held = Stored::replacing(earlier, held);
        self.records.save(&mut held, products).await?;
        Ok(Ok(held.into_inner()))
    }

    /// The shop takes money on this word, so it must outlast a power cut.
    fn answer(&self, reservation: &Reservation) -> Result<contract::Reservation> {
        self.disk.as_ref().map_or(Ok(()), |disk| disk.flush())?;
        Ok(reservation_view(reservation, self.context.now()))
    }
}
