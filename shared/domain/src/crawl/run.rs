//! One crawl of one seller. Its counts are in a tally of their own, since every worker adds to them.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay, serde_as};
use strum::{EnumString, VariantArray};

use crate::{
    IllegalTransition, InvalidValue, ListingEnd, ListingKind, Micros, Obstacle, PriceGuard, ReadContext, ReadPurpose,
    RequestClass, RunId, ScheduleId, Seller, SellerId, Tally, TaskType, Time,
    error::{require_status, shorten, unknown_status, unknown_type},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum RunStatus {
    Started,
    InProgress,
    Completed,
    Failed,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    EnumString,
    VariantArray,
    SerializeDisplay,
    DeserializeFromStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_type::<Self>)]
pub enum RunKind {
    /// The listing, then every product.
    Full,

    /// The listing, then what an adaptive seller has due.
    Sweep,
    /// The listing, then only what shows whether a product has come or gone.
    Listing,

    /// One product. It reads no listing, so it may go on beside the seller's open run.
    Refresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancellation {
    ByAdmin,
    SellerDeactivated,
}

/// How a run's listing turned out.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListingReport {
    pub end: ListingEnd,
    pub pages: u32,
    pub items: u32,
    /// It may differ from the kind that the run began with.
    pub kind: ListingKind,
    /// When its oldest page was true.
    #[serde_as(as = "Option<Micros>")]
    pub as_of: Option<Time>,
}

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunState {
    pub id: RunId,
    pub schedule_id: Option<ScheduleId>,
    pub seller_id: SellerId,
    pub kind: RunKind,
    pub listing_kind: ListingKind,
    pub price_guard: Option<PriceGuard>,
    pub listing: Option<ListingReport>,
    pub status: RunStatus,
    pub skipped_firings: u32,
    #[serde_as(as = "Micros")]
    pub started_at: Time,
    #[serde_as(as = "Option<Micros>")]
    pub completed_at: Option<Time>,
    pub error: Option<String>,
    /// It is `FAILED` because somebody chose to end it.
    pub cancelled: bool,
}

/// One execution of a seller's crawl. Its [`Tally`] is kept apart, since every task adds to it.
#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Run(RunState);

const OPEN: &[RunStatus] = &[RunStatus::Started, RunStatus::InProgress];

impl Run {
    pub fn start(
        id: RunId,
        seller: &Seller,
        kind: RunKind,
        schedule_id: Option<ScheduleId>,
        now: Time,
    ) -> Result<Self, IllegalTransition> {
        seller.require_active("start a run")?;
        Ok(Self(RunState {
            id,
            schedule_id,
            seller_id: seller.id.clone(),
            kind,
            listing_kind: seller.listing,
            price_guard: seller.price_guard,
            listing: None,
            status: RunStatus::Started,
            skipped_firings: 0,
            started_at: now,
            completed_at: None,
            error: None,
            cancelled: false,
        }))
    }

    pub fn is_open(&self) -> bool {
        OPEN.contains(&self.status)
    }

    /// Whether its listing task may still put products on hold.
    pub fn is_reading_listing(&self) -> bool {
        self.is_open() && self.listing.is_none()
    }

    pub fn class_of(&self, task: TaskType) -> RequestClass {
        match (self.kind, task) {
            (_, TaskType::Minishop | TaskType::Search) => RequestClass::Listing,
            (RunKind::Refresh, _) => RequestClass::Refresh,
            _ => RequestClass::Routine,
        }
    }

    /// The kind of listing that its products came from.
    pub fn found_by(&self) -> ListingKind {
        self.listing.as_ref().map_or(self.listing_kind, |report| report.kind)
    }

    /// For a product's read whose request left `at`.
    pub fn read_context(&self, purpose: ReadPurpose, at: Time, age: TimeDelta) -> ReadContext {
        ReadContext { run: self.id, found_by: self.found_by(), purpose, price_guard: self.price_guard, at, age }
    }

    pub fn mark_in_progress(&mut self) -> Result<(), IllegalTransition> {
        require_status("mark the run in progress", self.status, &[RunStatus::Started])?;
        self.0.status = RunStatus::InProgress;
        Ok(())
    }

    pub fn skip_firing(&mut self) {
        self.0.skipped_firings += 1;
    }

    pub fn report_listing(&mut self, report: ListingReport) {
        self.0.listing = Some(report);
    }

    /// Ends a run whose tasks have all ended, as `COMPLETED` or `FAILED`.
    pub fn complete(&mut self, tally: &Tally, now: Time) -> Result<(), IllegalTransition> {
        const ACTION: &str = "complete the run";
        require_status(ACTION, self.status, &[RunStatus::InProgress])?;
        if tally.unfinished() > 0 {
            return Err(IllegalTransition::new(ACTION, Obstacle::TasksUnfinished { count: tally.unfinished() }));
        }
        if let Some(cause) = self.cause_of_failure(tally) {
            return self.fail(&cause, now);
        }
        self.0.status = RunStatus::Completed;
        self.0.completed_at = Some(now);
        Ok(())
    }

    pub fn fail(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        require_status("end the run", self.status, OPEN)?;
        self.0.status = RunStatus::Failed;
        self.0.error = Some(shorten(cause));
        self.0.completed_at = Some(now);
        Ok(())
    }

    /// Ends it as `FAILED`, though nothing went wrong.
    pub fn cancel(&mut self, reason: Cancellation, now: Time) -> Result<(), IllegalTransition> {
        let cause = match reason {
            Cancellation::ByAdmin => "cancelled by an admin",
            Cancellation::SellerDeactivated => "cancelled: its seller was deactivated",
        };
        self.fail(cause, now)?;
        self.0.cancelled = true;
        Ok(())
    }

    fn cause_of_failure(&self, tally: &Tally) -> Option<String> {
        let product_tasks = match (self.kind, self.listing.as_ref().map(|report| &report.end)) {
            (RunKind::Refresh, _) if (1..tally.total).contains(&tally.failed) || tally.unconfirmed > 0 => {
                return Some("the product could not be read as it is now, so its stored values stay".to_owned());
            }
            (RunKind::Refresh, _) => tally.total,
            (_, None) => return Some("the listing could not be read to the end: its task failed".to_owned()),
            (_, Some(ListingEnd::Broken(cause))) => {
                return Some(format!("the listing could not be read to the end: {cause}"));
            }
            (_, Some(_)) => tally.total - 1,
        };
        (product_tasks > 0 && tally.failed >= product_tasks)
            .then(|| format!("all {product_tasks} product tasks failed"))
    }
}
