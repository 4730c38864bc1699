//! A check's two requests, side by side, and what they add up to.

use crawler_domain::{
    Admission, CheckQueue, CheckReason, CheckResult, Pool, Product, RequestClass, RequestUrl, Seller, Setback,
    TaskType, Time, check_context,
};

use tokio::sync::Mutex;

use crate::{
    Answer, Caller, Context, FetchError, Fetcher, TimeLimit,
    error::Result,
    evidence::Evidence,
    recorder::{GONE, Observation, ProductRead, Recorder},
    time::as_duration,
};

type PartResult = Result<ProductRead, FetchError>;

pub(super) struct LiveRead<'a> {
    pub(super) context: &'a Context,
    pub(super) fetcher: &'a Fetcher,
    pub(super) recorder: &'a Recorder,
    pub(super) booking: &'a Mutex<()>,
    pub(super) product: &'a Product,
    pub(super) seller: &'a Seller,
    /// A cache's copy from before this will not do.
    pub(super) since: Time,
    pub(super) answer_by: Time,
}

impl LiveRead<'_> {
    pub(super) async fn run(self) -> Result<CheckResult> {
        let item = self.product.entry.item_no;
        if !self.wait_for_turn().await? {
            return Ok(
                CheckReason::NoBudget.because("more checks are waiting than the request limits let through in time")
            );
        }
        let (mut detail, mut options) = self.fetch_both().await;
        // A sell-out or a restock shows in both parts. In this order it makes one event and not two.
        let is_sold_out = detail.as_ref().is_ok_and(ProductRead::says_sold_out);
        let in_order = if is_sold_out { [&mut options, &mut detail] } else { [&mut detail, &mut options] };
        for read in in_order.into_iter().flatten() {
            self.recorder.record(&self.seller.id, item, read).await?;
        }
        let (as_of, detail) = match detail {
            Ok(read) => (read.context.as_of(), read.observation),
            Err(error) => return self.explain(error).await,
        };
        if as_of < self.since {
            return Ok(CheckReason::Unreadable.because("a cache answered with an old copy"));
        }
        let Some(detail) = detail.detail() else {
            return Ok(CheckReason::NotFound.because("the marketplace has no such product"));
        };
        if !self.seller.id.is_named(&detail.seller) {
            return Ok(CheckReason::OtherSeller.because(format!("it now belongs to the seller {:.49}", detail.seller)));
        }
        match options.map(|read| read.observation) {
            Err(error) => self.explain(error).await,
            Ok(Observation::Gone) => {
                Ok(CheckReason::MarketplaceError.because("it has a detail, but its options were not found"))
            }
            Ok(_) => {
                let mut stored = self.context.store.products().one(&self.seller.id, item).await?;
                stored.product.distrust_future(self.context.now());
                Ok(CheckResult::from_read(&stored.product, detail, as_of, self.since))
            }
        }
    }

    /// Says whether its turn comes soon enough for an answer.
    async fn wait_for_turn(&self) -> Result<bool> {
        let Context { store, settings, .. } = self.context;
        let pool = store.get::<Pool>(&()).await?.unwrap_or_default();
        // No request will leave, and the fetcher says why at once.
        if pool.admission(self.context.now()) == Admission::Closed {
            return Ok(true);
        }
        let gap = settings.limits_for(&pool).pool_gap();
        let start = {
            let _booking = self.booking.lock().await;
            store.update(&(), |queue: &mut CheckQueue| queue.book(gap, self.answer_by, self.context.now())).await?
        };
        if let Some(start) = start {
            tokio::time::sleep(as_duration(start - self.context.now())).await;
        }
        Ok(start.is_some())
    }

    async fn fetch_both(&self) -> (PartResult, PartResult) {
        let is_postponed = |error: &FetchError| matches!(error, FetchError::Setback(Setback::Postponed));
        // As a pause ends, only one part may probe. If that is answered, the other follows.
        match futures::join!(self.fetch(TaskType::ProductDetail), self.fetch(TaskType::ProductOption)) {
            (Err(error), Ok(options)) if is_postponed(&error) => {
                (self.fetch(TaskType::ProductDetail).await, Ok(options))
            }
            (Ok(detail), Err(error)) if is_postponed(&error) => (Ok(detail), self.fetch(TaskType::ProductOption).await),
            both => both,
        }
    }

    async fn fetch(&self, part: TaskType) -> PartResult {
        let item = self.product.entry.item_no;
        let url = RequestUrl::of_product(item, part);
        let caller = Caller {
            id: format!("check.{part}.{item}").into(),
            kind: part,
            class: RequestClass::Check,
            limit: TimeLimit::Answer(self.answer_by),
            guard: None,
        };
        let parse = |body: &[u8]| Observation::parse(item, part, body);
        let answer = Box::pin(self.fetcher.fetch(&caller, url.as_str(), &GONE, parse)).await.result;
        if let Err(FetchError::Unreadable(_, body)) = &answer {
            self.recorder.evidence.keep(Evidence::Unreadable, item, part, body.clone()).await;
        }
        let Answer { content, asked_at, age } = answer?;
        Ok(ProductRead::new(part, content, check_context(self.product, self.seller, asked_at, age)))
    }

    async fn explain(&self, error: FetchError) -> Result<CheckResult> {
        Ok(match error {
            FetchError::Setback(setback) => match setback.cause() {
                Some(cause) => CheckReason::MarketplaceError.because(cause),
                None => self.why_postponed().await?,
            },
            FetchError::Unreadable(setback, _) => {
                CheckReason::Unreadable.because(setback.cause().unwrap_or("the answer cannot be understood"))
            }
            FetchError::Disallowed(cause) => CheckReason::Disallowed.because(cause),
            FetchError::OutOfTime | FetchError::Withdrawn => {
                CheckReason::Timeout.because("the marketplace did not answer in time")
            }
            FetchError::Engine(error) => return Err(error),
        })
    }

    async fn why_postponed(&self) -> Result<CheckResult> {
        let pool = self.context.store.get::<Pool>(&()).await?.unwrap_or_default();
        Ok(match &pool.pause {
            _ if pool.paused_by_admin => CheckReason::Paused.because("an admin has paused crawling"),
            Some(pause) => CheckReason::MarketplacePause.because(format!("requests are paused: {}", pause.cause)),
            None if pool.outage_test.is_some() => CheckReason::MarketplaceError.because("requests keep failing"),
            None => CheckReason::NoBudget.because("the request limits let no request leave in time"),
        })
    }
}
