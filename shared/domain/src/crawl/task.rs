use chrono::TimeDelta;
use derive_more::{Deref, From};
use strum::{EnumString, VariantArray};

use crate::{
    Backoff, ClockChange, IllegalTransition, InvalidValue, ListingEnd, ListingWalk, PlannedRead, Priority, ReadPurpose,
    RequestUrl, Run, SellerId, Setback, Tally, TaskId, Time,
    error::{require_status, shorten, unknown_status},
};

pub(super) const RUN_ENDED_FIRST: &str = "its run ended first";
const MAX_RETRIES: u32 = 2;
/// Once pauses are at their longest, a task that keeps failing as the probe may be the trouble itself.
const MAX_FREE_PROBES: u32 = 2;
/// Past this, whatever keeps putting the task off is taken to be about the task.
const MAX_FREE_DEFERRALS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, EnumString, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", parse_err_ty = InvalidValue, parse_err_fn = unknown_status::<Self>)]
pub enum TaskStatus {
    Waiting,
    Published,
    InProgress,
    Completed,
    Retry,
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskState {
    pub id: TaskId,
    pub seller_id: SellerId,
    pub request_url: RequestUrl,
    pub status: TaskStatus,
    pub priority: Priority,
    /// Its place among the run's tasks of the same priority.
    pub place: i64,
    pub purpose: ReadPurpose,
    pub retry_count: u32,
    pub failed_probes: u32,
    /// Requests that were answered, and had to be made again through no fault of their own.
    pub deferrals: u32,
    /// It is `FAILED` because its run ended first.
    pub cancelled: bool,
    pub error: Option<String>,
    /// When to look at it again: the end of its backoff, or the earliest that its lease may have run out.
    /// A claim leaves this alone, because it is indexed and moving it would cost two more write units.
    pub review_at: Time,
    pub lease_until: Time,
    /// How far a listing task has come.
    pub walk: Option<ListingWalk>,
}

/// One listing to walk, or one part of a product to read.
#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct Task(TaskState);

impl Task {
    pub fn for_listing(run: &Run, request_url: RequestUrl) -> Self {
        let walk = Some(ListingWalk::begin(run.listing_kind));
        Self(TaskState { walk, ..Self::waiting(TaskId::listing(run), run, request_url) })
    }

    pub fn for_product(run: &Run, read: &PlannedRead, place: i64, request_url: RequestUrl) -> Self {
        let waiting = Self::waiting(TaskId::product(run.id, read), run, request_url);
        Self(TaskState { priority: read.priority, purpose: read.purpose, place, ..waiting })
    }

    fn waiting(id: TaskId, run: &Run, request_url: RequestUrl) -> TaskState {
        TaskState {
            id,
            seller_id: run.seller_id.clone(),
            request_url,
            status: TaskStatus::Waiting,
            priority: Priority::Urgent,
            place: 0,
            purpose: ReadPurpose::Update,
            retry_count: 0,
            failed_probes: 0,
            deferrals: 0,
            cancelled: false,
            error: None,
            review_at: run.started_at,
            lease_until: run.started_at,
            walk: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, TaskStatus::Completed | TaskStatus::Failed)
    }

    /// Whether it has used up its attempts.
    pub fn has_failed(&self) -> bool {
        self.status == TaskStatus::Failed && !self.cancelled
    }

    /// What its end adds to its run's tally.
    pub fn ending(&self) -> Tally {
        Tally {
            completed: self.has_ended().into(),
            failed: self.has_failed().into(),
            cancelled: self.cancelled.into(),
            ..Tally::default()
        }
    }

    pub fn can_retry(&self) -> bool {
        self.retry_count < MAX_RETRIES
    }

    pub fn is_ready(&self, now: Time) -> bool {
        self.status == TaskStatus::Waiting || (self.status == TaskStatus::Retry && self.review_at <= now)
    }

    pub fn is_leased(&self) -> bool {
        matches!(self.status, TaskStatus::Published | TaskStatus::InProgress)
    }

    /// If no worker has started it by `lease_until`, its message counts as lost.
    pub fn publish(&mut self, lease_until: Time) -> Result<(), IllegalTransition> {
        require_status("publish the task", self.status, &[TaskStatus::Waiting, TaskStatus::Retry])?;
        self.0.status = TaskStatus::Published;
        (self.0.review_at, self.0.lease_until) = (lease_until, lease_until);
        Ok(())
    }

    pub fn start(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        require_status("start the task", self.status, &[TaskStatus::Published])?;
        self.0.status = TaskStatus::InProgress;
        self.0.lease_until = now + lease;
        Ok(())
    }

    pub fn renew(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        self.require_in_progress("renew the task's lease")?;
        (self.0.review_at, self.0.lease_until) = (now + lease, now + lease);
        Ok(())
    }

    /// Saves a listing's place. Each page has its own three attempts.
    pub fn advance(&mut self, walk: ListingWalk) -> Result<(), IllegalTransition> {
        self.require_in_progress("advance the task")?;
        if !matches!(walk.end, Some(ListingEnd::Broken(_))) {
            self.0.retry_count = 0;
            self.0.deferrals = 0;
        }
        self.0.walk = Some(walk);
        Ok(())
    }

    pub fn complete(&mut self) -> Result<(), IllegalTransition> {
        self.require_in_progress("complete the task")?;
        self.0.status = TaskStatus::Completed;
        self.0.error = None;
        Ok(())
    }

    /// Records that this try did not complete the task, at the cost that the setback carries.
    pub fn set_back(&mut self, setback: &Setback, backoff: Backoff, now: Time) -> Result<(), IllegalTransition> {
        match (setback, self.cause_of_spent_attempt(setback)) {
            (_, Some(cause)) => self.fail(cause, backoff, now),
            (Setback::FailedProbe(cause) | Setback::FailedProbeAtMaxPause(cause), _) => self.fail_as_probe(cause, now),
            (Setback::Deferred(_), _) => {
                self.hand_back()?;
                self.0.deferrals += 1;
                Ok(())
            }
            _ => self.hand_back(),
        }
    }

    /// The setback's cause, if it costs this task an attempt.
    pub fn cause_of_spent_attempt<'a>(&self, setback: &'a Setback) -> Option<&'a str> {
        match setback {
            Setback::Failed(cause) => Some(cause),
            Setback::FailedProbeAtMaxPause(cause) if self.failed_probes >= MAX_FREE_PROBES => Some(cause),
            Setback::Deferred(cause) if self.deferrals >= MAX_FREE_DEFERRALS => Some(cause),
            Setback::Postponed | Setback::Deferred(_) | Setback::FailedProbe(_) | Setback::FailedProbeAtMaxPause(_) => {
                None
            }
        }
    }

    /// Ends it without a request, because its run has ended.
    pub fn cancel(&mut self) -> Result<(), IllegalTransition> {
        self.abandon(RUN_ENDED_FIRST)?;
        self.0.cancelled = true;
        Ok(())
    }

    /// Spends an attempt: `RETRY` after a backoff, or `FAILED` on the third.
    pub fn fail(&mut self, cause: &str, backoff: Backoff, now: Time) -> Result<(), IllegalTransition> {
        self.require_in_progress("fail the task")?;
        if !self.can_retry() {
            return self.abandon(cause);
        }
        self.0.status = TaskStatus::Retry;
        self.0.error = Some(shorten(cause));
        self.0.review_at = now + backoff.delay(self.retry_count, &self.id.to_string());
        self.0.retry_count += 1;
        Ok(())
    }

    /// Ends it as `FAILED` with no further attempt.
    pub fn abandon(&mut self, cause: &str) -> Result<(), IllegalTransition> {
        if self.has_ended() {
            return Err(IllegalTransition::new("abandon the task", format!("its status is {}", self.status)));
        }
        self.0.status = TaskStatus::Failed;
        self.0.error = Some(shorten(cause));
        Ok(())
    }

    /// Returns it to the backlog with no attempt spent.
    pub fn hand_back(&mut self) -> Result<(), IllegalTransition> {
        require_status("hand the task back", self.status, &[TaskStatus::Published, TaskStatus::InProgress])?;
        self.0.status = TaskStatus::Waiting;
        Ok(())
    }

    /// Goes to the end of the backlog, so that another task is the next to probe.
    pub fn fail_as_probe(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        self.require_in_progress("record a failed probe")?;
        self.0.failed_probes += 1;
        self.0.error = Some(shorten(cause));
        (self.0.priority, self.0.place) = (Priority::Routine, now.timestamp_millis());
        self.hand_back()
    }

    /// Takes back a lease that has run out. A lost message is free; a silent worker costs an attempt.
    pub fn expire(&mut self, backoff: Backoff, now: Time) -> Result<(), IllegalTransition> {
        match self.status {
            TaskStatus::InProgress => self.fail("its worker went silent until the lease ran out", backoff, now),
            _ => self.hand_back(),
        }
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.review_at = change.wait(self.review_at);
    }

    /// An admin gives a failed task three new attempts.
    pub fn retry(&mut self, run: &Run) -> Result<(), IllegalTransition> {
        const ACTION: &str = "retry the task";
        require_status(ACTION, self.status, &[TaskStatus::Failed])?;
        if !run.is_open() {
            return Err(IllegalTransition::new(
                ACTION,
                "its run has ended; refresh the product or start a run instead",
            ));
        }
        self.0.status = TaskStatus::Waiting;
        self.0.priority = Priority::Urgent;
        self.0.retry_count = 0;
        self.0.deferrals = 0;
        if let Some(walk) = &mut self.0.walk {
            walk.reopen();
        }
        Ok(())
    }

    fn require_in_progress(&self, action: &'static str) -> Result<(), IllegalTransition> {
        require_status(action, self.status, &[TaskStatus::InProgress])
    }
}
