//! A check's two requests, side by side, and what they add up to.

use crawler_domain::{
    CheckReason, CheckResult, Pool, Product, RequestClass, RequestUrl, Seller, Setback, TaskType, Time, check_context,
};

use crate::{
    Answer, Caller, Context, FetchError, Fetcher, TimeLimit,
    error::Result,
    evidence::Evidence,
    recorder::{GONE, Observation, ProductRead, Recorder},
};

type PartResult = Result<ProductRead, FetchError>;

pub(super) struct LiveRead<'a> {
    pub(super) context: &'a Context,
    pub(super) fetcher: &'a Fetcher,
    pub(super) recorder: &'a Recorder,
    pub(super) product: &'a Product,
    pub(super) seller: &'a Seller,
    pub(super) answer_by: Time,
}

impl LiveRead<'_> {
    pub(super) async fn run(self) -> Result<CheckResult> {
        let item = self.product.entry.item_no;
        let began_at = self.context.now();
        let (mut detail, mut options) = self.fetch_both().await;
        for read in [&mut detail, &mut options].into_iter().flatten() {
            self.recorder.record(&self.seller.id, item, read).await?;
        }

        let detail = match detail {
            Ok(read) => read.observation,
            Err(error) => return self.explain(error).await,
        };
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
                let stored = self.context.store.products().one(&self.seller.id, item).await?;
                Ok(CheckResult::from_read(&stored.product, detail, began_at))
            }
        }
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
        let Answer { content, asked_at } = answer?;
        Ok(ProductRead::new(part, content, check_context(self.product, self.seller, asked_at)))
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
