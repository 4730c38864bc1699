//! Product tasks that are stored, published, claimed and ended together, which spares most of their bookkeeping.
//!
//! Only a task that simply completes ends in its batch. One that needs attempts of its own leaves, as a [`Task`].

use chrono::TimeDelta;
use derive_more::{Deref, From};

use crate::{
    BatchId, IllegalTransition, ItemNo, PlannedRead, Priority, ReadPurpose, RequestUrl, Run, SellerId, Tally, Task,
    TaskId, TaskState, TaskStatus, TaskType, Time, crawl::task::RUN_ENDED_FIRST, error::require_status,
};

const MAX_TASKS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchedTask {
    pub item: ItemNo,
    pub kind: TaskType,
    pub purpose: ReadPurpose,
    pub is_completed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BatchState {
    pub id: BatchId,
    pub seller_id: SellerId,
    pub priority: Priority,
    /// That of its unfinished tasks. It is `FAILED` only if they were cancelled.
    pub status: TaskStatus,
    /// A product's detail comes just before its options.
    pub tasks: Vec<BatchedTask>,
    /// The earliest that its lease may have run out, as for a task.
    pub review_at: Time,
    pub lease_until: Time,
}

#[derive(Clone, Debug, PartialEq, Deref, From)]
pub struct Batch(BatchState);

impl Batch {
    /// `reads` are in item order. A product's parts stay together, at the priority of the more pressing one.
    pub fn pack(run: &Run, reads: &[PlannedRead], first_place: i64) -> Vec<Self> {
        let priority_of =
            |product: &[PlannedRead]| product.iter().map(|read| read.priority).min().unwrap_or(Priority::Routine);
        let mut products: Vec<_> = reads.chunk_by(|a, b| a.item == b.item).collect();
        products.sort_by_key(|product| priority_of(product));

        let mut batches: Vec<Self> = Vec::new();
        let mut place = first_place;
        for product in products {
            let priority = priority_of(product);
            let tasks = product.iter().map(|&PlannedRead { item, kind, purpose, .. }| BatchedTask {
                item,
                kind,
                purpose,
                is_completed: false,
            });
            match batches
                .last_mut()
                .filter(|last| last.priority == priority && last.tasks.len() + product.len() <= MAX_TASKS)
            {
                Some(last) => last.0.tasks.extend(tasks),
                None => batches.push(Self(BatchState {
                    id: BatchId { run: run.id, place },
                    seller_id: run.seller_id.clone(),
                    priority,
                    status: TaskStatus::Waiting,
                    tasks: tasks.collect(),
                    review_at: run.started_at,
                    lease_until: run.started_at,
                })),
            }
            place += product.len() as i64;
        }
        batches
    }

    pub fn unfinished(&self) -> impl Iterator<Item = BatchedTask> {
        self.tasks.iter().copied().filter(|task| !task.is_completed)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, TaskStatus::Completed | TaskStatus::Failed)
    }

    pub fn is_leased(&self) -> bool {
        matches!(self.status, TaskStatus::Published | TaskStatus::InProgress)
    }

    pub fn id_of(&self, task: BatchedTask) -> TaskId {
        let BatchedTask { item, kind, purpose, .. } = task;
        TaskId::product(self.id.run, &PlannedRead { item, kind, priority: self.priority, purpose })
    }

    /// One of its tasks, as it stands.
    pub fn task(&self, task: BatchedTask) -> Task {
        let status = if task.is_completed { TaskStatus::Completed } else { self.status };
        let cancelled = status == TaskStatus::Failed;
        Task::from(TaskState {
            id: self.id_of(task),
            seller_id: self.seller_id.clone(),
            request_url: RequestUrl::of_product(task.item, task.kind),
            status,
            priority: self.priority,
            place: self.id.place,
            purpose: task.purpose,
            retry_count: 0,
            failed_probes: 0,
            deferrals: 0,
            cancelled,
            error: cancelled.then(|| RUN_ENDED_FIRST.to_owned()),
            review_at: self.review_at,
            lease_until: self.lease_until,
            walk: None,
        })
    }

    pub fn publish(&mut self, lease_until: Time) -> Result<(), IllegalTransition> {
        require_status("publish the batch", self.status, &[TaskStatus::Waiting])?;
        self.0.status = TaskStatus::Published;
        self.0.review_at = lease_until;
        self.0.lease_until = lease_until;
        Ok(())
    }

    pub fn start(&mut self, lease: TimeDelta, now: Time) -> Result<(), IllegalTransition> {
        require_status("start the batch", self.status, &[TaskStatus::Published])?;
        self.0.status = TaskStatus::InProgress;
        self.0.lease_until = now + lease;
        Ok(())
    }

    pub fn renew(&mut self, lease: TimeDelta, now: Time) {
        self.0.review_at = now + lease;
        self.0.lease_until = now + lease;
    }

    /// Returns what that adds to the run's tally.
    pub fn complete(&mut self, task: BatchedTask) -> Tally {
        let found = self.0.tasks.iter_mut().find(|own| **own == task).map(|own| own.is_completed = true);
        Tally { completed: found.is_some().into(), ..Tally::default() }
    }

    /// The task goes on alone, from the batch's status.
    pub fn take_out(&mut self, task: BatchedTask) -> Task {
        self.0.tasks.retain(|own| *own != task);
        self.task(task)
    }

    /// Ends a lease. What is unfinished goes back to the backlog, with no attempt spent.
    pub fn hand_back(&mut self) -> Result<(), IllegalTransition> {
        require_status("hand the batch back", self.status, &[TaskStatus::Published, TaskStatus::InProgress])?;
        self.0.status = if self.unfinished().next().is_some() { TaskStatus::Waiting } else { TaskStatus::Completed };
        Ok(())
    }

    /// Ends what is unfinished without a request, because the run has ended. Returns what that adds to its tally.
    pub fn cancel(&mut self) -> Result<Tally, IllegalTransition> {
        require_status("cancel the batch", self.status, &[TaskStatus::Waiting, TaskStatus::InProgress])?;
        let count = self.unfinished().count() as i64;
        self.0.status = if count > 0 { TaskStatus::Failed } else { TaskStatus::Completed };
        Ok(Tally { completed: count, cancelled: count, ..Tally::default() })
    }

    /// Takes back a lease that has run out. Nobody knows which task silenced a worker, so none spends an attempt, and
    /// each goes on alone: the one that does it again then spends its own.
    pub fn expire(&mut self) -> Result<Vec<Task>, IllegalTransition> {
        let had_started = self.status == TaskStatus::InProgress;
        let leaving: Vec<_> = self.unfinished().filter(|_| had_started).collect();
        let mut alone: Vec<_> = leaving.into_iter().map(|task| self.take_out(task)).collect();
        alone.iter_mut().try_for_each(Task::hand_back)?;
        self.hand_back().map(|()| alone)
    }
}
