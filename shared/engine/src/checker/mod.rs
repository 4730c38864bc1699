//! The check at checkout: live price and stock while the shop waits, with no task and no queue.

mod claim;
mod live_read;

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use crawler_contract::Check;
use crawler_domain::{
    CheckReason, CheckResult, InvalidValue, ItemNo, Product, Rule, Seller, SellerActivity, SellerStatus, Subject, Time,
    Won, is_in_future,
};
use crawler_store::{Reads, SharedCheck, Stored, StoredProduct};
use tokio::sync::Mutex;

use self::{claim::Claim, live_read::LiveRead};
use crate::{
    Archive, Context, EngineError, Fetcher, error::Result, evidence::EvidenceArchive, heartbeat::with_heartbeat,
    present, products::load_product, recorder::Recorder, time::as_duration,
};

const POLL_INTERVAL: Duration = Duration::from_millis(80);
/// What was read just in time may take this much longer to be stored.
const TIME_TO_COMMIT: TimeDelta = TimeDelta::milliseconds(500);

#[derive(Clone, Copy, Debug)]
pub struct CheckTerms {
    max_age: TimeDelta,
    timeout: TimeDelta,
}

impl CheckTerms {
    pub fn new(max_age_seconds: Option<f64>, timeout_seconds: Option<f64>) -> Result<Self, InvalidValue> {
        let span = |field: &'static str, seconds: f64, min: f64, max: f64| {
            let span = (min..=max).contains(&seconds).then(|| TimeDelta::milliseconds((seconds * 1e3) as i64));
            span.ok_or_else(|| InvalidValue::new(field, Rule::Number { min, max }))
        };
        Ok(Self {
            max_age: span("maxAgeSeconds", max_age_seconds.unwrap_or(0.0), 0.0, 86_400.0)?,
            // API Gateway waits for 30 seconds.
            timeout: span("timeoutSeconds", timeout_seconds.unwrap_or(5.0), 0.2, 25.0)?,
        })
    }
}

pub struct Checker {
    context: Context,
    fetcher: Fetcher,
    recorder: Recorder,
    /// Checks in one process book their turns one after another, rather than collide.
    booking: Mutex<()>,
}

impl Checker {
    pub fn new(context: Context, fetcher: Fetcher, archive: Arc<dyn Archive>) -> Self {
        let evidence = EvidenceArchive { archive, clock: context.clock.clone() };
        Self { recorder: Recorder { context: context.clone(), evidence }, context, fetcher, booking: Mutex::default() }
    }

    /// It fails only if the product is unknown or cannot be loaded. Any later trouble gives `UNKNOWN`.
    pub async fn check(&self, item: ItemNo, mut terms: CheckTerms) -> Result<Check> {
        let store = &self.context.store;
        let asked_at = self.context.now();
        let mut stored = load_product(store, item).await?;
        stored.product.distrust_future(self.context.now());
        let product = &stored.product;
        let id = product.seller_id.clone();
        let found = store
            .fetch(Reads::default().and::<Seller>(&id).and::<SellerActivity>(&id).and::<SharedCheck>(&item))
            .await?;
        let seller = found.get::<Seller>(&id)?.map(Stored::into_inner);
        let activity = found.get::<SellerActivity>(&id)?;
        if activity.as_ref().is_some_and(|activity| activity.is_away) {
            terms.max_age = TimeDelta::zero();
        }
        let listing_read_at =
            activity.and_then(|activity| activity.listing_read_at).filter(|&at| !is_in_future(at, asked_at));

        // The last check may have found a price, or an absence, that the stored values do not show.
        let last_answer =
            found.get::<SharedCheck>(&item)?.filter(|last| last.result.as_ref().is_some_and(CheckResult::is_answer));
        let since = last_answer.iter().map(|last| last.ends_at).fold(asked_at - terms.max_age, Time::max);
        let recent = CheckResult::from_stored(product, listing_read_at, since);
        let result = match (&seller, recent) {
            _ if product.lineage.is_none() => return Err(EngineError::not_found(Subject::FullyReadProduct, item)),
            _ if !product.is_announced() => CheckReason::Removed.because("it has been removed"),
            (Some(seller), recent) if seller.status == SellerStatus::Active => match recent {
                _ if product.entry.is_rise_held() => CheckResult::of_held_rise(),
                Some(result) if !terms.max_age.is_zero() => result,
                _ => Box::pin(self.read_in_time(&mut stored, seller, terms, asked_at)).await,
            },
            _ => CheckReason::SellerInactive.because("its seller is not active, so nothing is read"),
        };
        self.view(stored, seller.as_ref(), result, listing_read_at)
            .ok_or_else(|| EngineError::not_found(Subject::Product, item))
    }

    /// Leaves `stored` as it is after the read.
    async fn read_in_time(
        &self,
        stored: &mut StoredProduct,
        seller: &Seller,
        terms: CheckTerms,
        asked_at: Time,
    ) -> CheckResult {
        let time_left = asked_at + terms.timeout + TIME_TO_COMMIT - self.context.now();
        let read = async {
            let result = self.share_or_read(&stored.product, seller, terms, asked_at).await?;
            *stored = self.context.store.products().one(&seller.id, stored.product.entry.item_no).await?;
            stored.product.distrust_future(self.context.now());
            Ok::<_, EngineError>(result)
        };
        match tokio::time::timeout(as_duration(time_left), read).await {
            Ok(Ok(result)) => result,
            Ok(Err(error)) => CheckReason::InternalError.because(error.to_string()),
            Err(_) => too_late(),
        }
    }

    /// Whoever claims the product's record reads. The others, in any process, wait for what it writes there.
    async fn share_or_read(
        &self,
        product: &Product,
        seller: &Seller,
        terms: CheckTerms,
        asked_at: Time,
    ) -> Result<CheckResult> {
        let store = &self.context.store;
        let item = product.entry.item_no;
        let answer_by = asked_at + terms.timeout;
        while self.context.now() < answer_by {
            let unchecked = || Stored::new(SharedCheck { item, ends_at: Time::UNIX_EPOCH, result: None });
            let shared = store.get::<SharedCheck>(&item).await?.unwrap_or_else(unchecked);
            let (now, since) = (self.context.now(), asked_at - terms.max_age);
            if let Some(result) = shared.result.clone().filter(|_| !is_in_future(shared.ends_at, now)) {
                let is_shared = shared.ends_at > asked_at && !result.ran_out_of_time();
                if is_shared || result.is_good_since(product, shared.ends_at, since) {
                    return Ok(result);
                }
            }
            if Claim::is_taken(&shared, now) {
                tokio::time::sleep(POLL_INTERVAL).await;
            } else if let Some(mut claim) = Claim::take(&self.context, shared).await? {
                let Self { context, fetcher, recorder, booking } = self;
                let read = LiveRead { context, fetcher, recorder, booking, product, seller, since, answer_by };
                let result = with_heartbeat(Claim::RENEW_EVERY, &mut claim, Box::pin(read.run())).await;
                let result = result.unwrap_or_else(|error| CheckReason::InternalError.because(error.to_string()));
                claim.share(&result).await;
                return Ok(result);
            }
        }
        Ok(too_late())
    }

    fn view(
        &self,
        stored: StoredProduct,
        seller: Option<&Seller>,
        result: CheckResult,
        listing_read_at: Option<Time>,
    ) -> Option<Check> {
        let StoredProduct { ref product, mut sale, terms, .. } = stored;
        let snapshot = product.snapshot()?;
        let (settled, guard) = (product.settled_price(listing_read_at), seller.and_then(|seller| seller.price_guard));
        let result = result.in_view_of(product, settled, guard);
        let quote = result.quote(product, settled, guard)?;
        let (market_price, checked_at, cause) = match &result {
            CheckResult::Confirmed { price, at } => (Some(price.get()), Some(*at), None),
            CheckResult::Not(reason, message) => {
                (None, product.entry.values_checked_at(listing_read_at), Some((*reason, message.clone())))
            }
        };
        let (reason, message) = cause.unzip();
        sale.release(product, self.context.now());
        let offer = if product.is_announced() {
            sale.offer_under(&terms, &snapshot.clone().priced_at(quote.price))
        } else {
            sale.offer.clone()
        };
        Some(Check {
            item_no: snapshot.item_no.get(),
            availability: result.availability(&snapshot),
            price: quote.price.get(),
            selling_price: snapshot.detail.selling_price.map(Won::get),
            price_held: quote.is_held,
            market_price,
            total_stock: snapshot.total_stock(),
            options: snapshot.options.into_iter().map(present::option).collect(),
            offer,
            checked_at,
            age_seconds: checked_at.map(|at| (self.context.now() - at).num_seconds().max(0)),
            reason,
            message,
        })
    }
}

fn too_late() -> CheckResult {
    CheckReason::Timeout.because("no answer came in time")
}
