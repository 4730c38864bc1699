//! The unit that is stored, published, leased and ended: one listing, or up to twenty products' tasks.
//!
//! Tasks travel together because that spares most of their bookkeeping. Attempts are counted for a work, so a task that
//! needs attempts of its own leaves its batch and goes on alone, as a work that has the task's id.

use chrono::TimeDelta;
use derive_more::{Deref, From};
use serde::{Deserialize, Serialize};
use serde_with::serde_as;

use crate::{
    Backoff, BatchId, ClockChange, IllegalTransition, ListingEnd, ListingWalk, Micros, Obstacle, PlannedRead, Priority,
    ProductTask, RequestUrl, Run, SellerId, Setback, Tally, Task, TaskId, TaskStatus, Time, WorkId,
    error::{require_status, shorten},
    stored::is_default,
};

const MAX_TASKS: usize = 20;
const RUN_ENDED_FIRST: &str = "its run ended first";
const MAX_RETRIES: u32 = 2;
/// Once pauses are at their longest, a task that keeps failing as the probe may be the trouble itself.
const MAX_FREE_PROBES: u32 = 2;
/// Past this, whatever keeps putting the task off is taken to be about the task.
const MAX_FREE_DEFERRALS: u32 = 5;

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkState {
    pub id: WorkId,
    pub seller_id: SellerId,
    /// That of its unfinished tasks.
    pub status: TaskStatus,
    pub priority: Priority,
    /// Its position among the run's work of the same priority.
    #[serde(rename = "place")]
    pub position: i64,
    /// A product's detail comes just before its options. A listing has none.
    pub tasks: Vec<ProductTask>,
    /// A listing's first page.
    #[serde(skip_serializing_if = "is_default")]
    pub request_url: Option<RequestUrl>,
    /// How far a listing has come.
    #[serde(skip_serializing_if = "is_default")]
    pub walk: Option<ListingWalk>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry_count: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed_probes: u32,
    /// Requests that were answered, and had to be made again through no fault of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deferrals: u32,
    /// It is `FAILED` because its run ended first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cancelled: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// When to look at it again: the end of its backoff, or the earliest that its lease may have run out.
    /// A claim leaves this alone, because it is indexed and moving it would cost two more write units.
    #[serde_as(as = "Micros")]
    pub review_at: Time,
    #[serde_as(as = "Micros")]
    pub lease_until: Time,
}

#[derive(Clone, Debug, PartialEq, Deref, From, Serialize, Deserialize)]
pub struct Work(WorkState);

impl Work {
    pub fn for_listing(run: &Run, request_url: RequestUrl) -> Self {
        let (request_url, walk) = (Some(request_url), Some(ListingWalk::begin(run.listing_kind)));
        Self(WorkState { request_url, walk, ..Self::waiting(TaskId::listing(run).into(), run) })
    }

    /// `reads` are in item order. A product's parts stay together, at the priority of the more pressing one.
    pub fn pack(run: &Run, reads: &[PlannedRead], first_position: i64) -> Vec<Self> {
        let priority_of =
            |product: &[PlannedRead]| product.iter().map(|read| read.priority).min().unwrap_or(Priority::Routine);
        let mut products: Vec<_> = reads.chunk_by(|a, b| a.item == b.item).collect();
        products.sort_by_key(|product| priority_of(product));

        let mut batches: Vec<Self> = Vec::new();
        let mut position = first_position;
        for product in products {
            let priority = priority_of(product);
            let tasks = product.iter().map(|&PlannedRead { item, kind, purpose, .. }| ProductTask {
                item,
                kind,
                purpose,
                is_completed: false,
            });
            let has_room =
                |last: &&mut Self| last.priority == priority && last.tasks.len() + product.len() <= MAX_TASKS;
            if let Some(last) = batches.last_mut().filter(has_room) {
                last.0.tasks.extend(tasks);
            } else {
                let empty = Self::waiting(BatchId { run: run.id, position }.into(), run);
                batches.push(Self(WorkState { priority, position, tasks: tasks.collect(), ..empty }));
            }
            position += product.len() as i64;
        }
        batches
    }

    fn waiting(id: WorkId, run: &Run) -> WorkState {
        WorkState {
            id,
            seller_id: run.seller_id.clone(),
            status: TaskStatus::Waiting,
            priority: Priority::Urgent,
            position: 0,
            tasks: Vec::new(),
            request_url: None,
            walk: None,
            retry_count: 0,
            failed_probes: 0,
            deferrals: 0,
            cancelled: false,
            error: None,
            review_at: run.started_at,
            lease_until: run.started_at,
        }
    }

    /// Each of its tasks, as it stands.
    pub fn all_tasks(&self) -> impl Iterator<Item = Task> {
        self.listing_task().into_iter().chain(self.tasks.iter().map(|&task| self.task(task)))
    }

    pub fn listing_task(&self) -> Option<Task> {
        Some(self.unfinished_task(self.id.of_task()?, self.request_url.clone()?))
    }

    pub fn task(&self, task: ProductTask) -> Task {
        let id = TaskId::product(self.id.run(), task.kind, task.item);
        let unfinished = self.unfinished_task(id, RequestUrl::of_product(task.item, task.kind));
        if task.is_completed {
            Task { status: TaskStatus::Completed, cancelled: false, error: None, ..unfinished }
        } else {
            unfinished
        }
    }

    fn unfinished_task(&self, id: TaskId, request_url: RequestUrl) -> Task {
        let WorkState { status, retry_count, cancelled, .. } = self.0;
        Task {
            id,
            seller_id: self.seller_id.clone(),
            request_url,
            status,
            retry_count,
            cancelled,
            error: self.error.clone(),
        }
    }

    pub fn unfinished(&self) -> impl Iterator<Item = ProductTask> {
        self.tasks.iter().copied().filter(|task| !task.is_completed)
    }

    pub fn count_unfinished(&self) -> usize {
        self.unfinished().count() + usize::from(self.walk.is_some() && self.status != TaskStatus::Completed)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, TaskStatus::Completed | TaskStatus::Failed)
    }

    /// Whether it has used up its attempts.
    pub fn has_failed(&self) -> bool {
        self.status == TaskStatus::Failed && !self.cancelled
    }

    /// What its ended tasks add to its run's tally.
    pub fn ended(&self) -> Tally {
        let (all, unfinished) =
            (self.tasks.len() as i64 + i64::from(self.walk.is_some()), self.count_unfinished() as i64);
        let unfinished_if = |is_so| if is_so { unfinished } else { 0 };
        Tally {
            completed: all - unfinished_if(!self.has_ended()),
            failed: unfinished_if(self.has_failed()),
            cancelled: unfinished_if(self.cancelled),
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
        self.0.tasks.iter_mut().for_each(|task| task.is_completed = true);
        self.0.status = TaskStatus::Completed;
        self.0.error = None;
        Ok(())
    }

    pub fn complete_task(&mut self, task: ProductTask) {
        self.0.tasks.iter_mut().filter(|own| **own == task).for_each(|own| own.is_completed = true);
    }

    /// Takes a task out of a batch, to go on alone from the batch's status. Nothing, if this work is the task's own.
    pub fn take_out(&mut self, task: ProductTask) -> Option<Self> {
        let id = self.task(task).id.into();
        (id != self.id).then(|| {
            self.0.tasks.retain(|own| *own != task);
            Self(WorkState { id, tasks: vec![task], ..self.0.clone() })
        })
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

    /// Ends what is unfinished without a request, because its run has ended.
    pub fn cancel(&mut self) -> Result<(), IllegalTransition> {
        if self.count_unfinished() == 0 {
            return self.complete();
        }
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
            return Err(IllegalTransition::new("abandon the task", Obstacle::status(self.status)));
        }
        self.0.status = TaskStatus::Failed;
        self.0.error = Some(shorten(cause));
        Ok(())
    }

    /// Ends a lease. What is unfinished goes back to the backlog, with no attempt spent.
    pub fn hand_back(&mut self) -> Result<(), IllegalTransition> {
        require_status("hand the task back", self.status, &[TaskStatus::Published, TaskStatus::InProgress])?;
        if self.count_unfinished() == 0 {
            return self.complete();
        }
        self.0.status = TaskStatus::Waiting;
        Ok(())
    }

    /// Goes to the end of the backlog, so that another task is the next to probe.
    pub fn fail_as_probe(&mut self, cause: &str, now: Time) -> Result<(), IllegalTransition> {
        self.require_in_progress("record a failed probe")?;
        self.0.failed_probes += 1;
        self.0.error = Some(shorten(cause));
        (self.0.priority, self.0.position) = (Priority::Routine, now.timestamp_millis());
        self.hand_back()
    }

    /// Takes back a lease that has run out, and returns the tasks that go on alone. A lost message is free; a silent
    /// worker costs an attempt.
    pub fn expire(&mut self, backoff: Backoff, now: Time) -> Result<Vec<Self>, IllegalTransition> {
        match self.status {
            TaskStatus::InProgress => self.fail_whole("its worker went silent until the lease ran out", backoff, now),
            _ => self.hand_back().map(|()| Vec::new()),
        }
    }

    /// For a failure that no one task can be blamed for. A batch's tasks spend no attempt, and are returned to go on
    /// alone: the one that does it again then spends its own.
    pub fn fail_whole(&mut self, cause: &str, backoff: Backoff, now: Time) -> Result<Vec<Self>, IllegalTransition> {
        if self.id.of_task().is_some() {
            return self.fail(cause, backoff, now).map(|()| Vec::new());
        }
        let leaving: Vec<_> = self.unfinished().collect();
        let mut alone: Vec<_> = leaving.into_iter().filter_map(|task| self.take_out(task)).collect();
        alone.iter_mut().try_for_each(Self::hand_back)?;
        self.hand_back().map(|()| alone)
    }

    pub fn follow_clock(&mut self, change: ClockChange) {
        self.0.review_at = change.wait(self.review_at);
    }

    /// An admin gives a failed task three new attempts.
    pub fn retry(&mut self, run: &Run) -> Result<(), IllegalTransition> {
        const ACTION: &str = "retry the task";
        require_status(ACTION, self.status, &[TaskStatus::Failed])?;
        if !run.is_open() {
            return Err(IllegalTransition::new(ACTION, Obstacle::RunHasEnded));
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
