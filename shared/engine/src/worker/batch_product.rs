//! One product's tasks within a batch. A change commits at once; what changes nothing waits for the batch's end.

use crawler_domain::{Batch, BatchedTask, ItemNo, ProductEvent, Run, SellerId, TaskStatus, TaskType};
use crawler_store::{StoredProduct, Transaction};
use tracing::Instrument;

use super::{
    interruption::Interruption,
    requests::{Asker, TaskRequests},
};
use crate::{
    Deadline,
    error::{Result, unless_conflict},
    recorder::{GONE, Observation, ProductRead, ReadNotes, Recorder},
};

/// A larger read is committed at once, or every batch in hand would hold ten of them until its end.
const MAX_WAITING_BYTES: usize = 64 * 1024;

/// What a batch's products share.
pub(super) struct BatchJob<'a> {
    pub(super) requests: &'a TaskRequests,
    pub(super) recorder: &'a Recorder,
    pub(super) batch: &'a Batch,
    pub(super) run: &'a Run,
    pub(super) deadline: &'a Deadline,
}

/// How a task's try has ended.
pub(super) struct TaskEnd {
    pub(super) task: BatchedTask,
    pub(super) notes: ReadNotes,
    /// Nothing, if it is complete.
    pub(super) interruption: Option<Interruption>,
    /// Its read, until that is committed.
    unsaved: Option<ProductRead>,
}

pub(super) struct BatchProduct {
    tasks: Vec<BatchedTask>,
    /// With the unsaved reads applied. There is none after a commit, or after a step that failed halfway.
    working_copy: Option<StoredProduct>,
    pub(super) ends: Vec<TaskEnd>,
}

impl BatchProduct {
    pub(super) fn new(tasks: &[BatchedTask], stored: StoredProduct) -> Self {
        Self { tasks: tasks.to_vec(), working_copy: Some(stored), ends: Vec::new() }
    }

    /// Says whether it is worth going on to another product.
    pub(super) async fn read(&mut self, job: &BatchJob<'_>) -> bool {
        let mut unapplied = Vec::new();
        for task in self.tasks.clone() {
            let span = tracing::info_span!("task", sellerId = %job.batch.seller_id, executionId = %job.run.id, taskId = %job.batch.id_of(task));
            let mut end = TaskEnd { task, notes: ReadNotes::default(), interruption: None, unsaved: None };
            let fetched = self.fetch(job, &mut end).instrument(span.clone()).await;
            let place = self.ends.len();
            self.ends.push(end);
            // A sell-out shows in both parts. With the options applied first, it makes one event and not two.
            let waits_for_options = task.kind == TaskType::ProductDetail && self.tasks.last() != Some(&task);
            match fetched {
                Ok(Some(read)) if waits_for_options && read.says_sold_out() => {
                    unapplied.push((place, read, span));
                    continue;
                }
                Ok(read) => unapplied.extend(read.map(|read| (place, read, span))),
                Err(interruption) => self.ends[place].interruption = Some(interruption),
            }
            while let Some((place, read, span)) = unapplied.pop() {
                match self.apply(job, place, read).instrument(span.clone()).await {
                    Ok(()) => span.in_scope(|| tracing::debug!(status = %TaskStatus::Completed, "task ended")),
                    Err(error) => {
                        (self.ends[place].interruption, self.ends[place].unsaved) = (Some(error.into()), None);
                    }
                }
            }
            if self.ends.iter().filter_map(|end| end.interruption.as_ref()).any(Interruption::stops_other_tasks) {
                return false;
            }
        }
        true
    }

    /// Adds the unsaved reads to `transaction`, if they are all in the working copy.
    pub(super) fn write_to(&mut self, transaction: &mut Transaction) -> bool {
        let is_saved = self.ends.iter().all(|end| end.unsaved.is_none());
        is_saved || self.working_copy.take().map(|stored| stored.write_to(transaction, None)).is_some()
    }

    /// Commits each unsaved read alone, against the product as it is now.
    pub(super) async fn save_one_by_one(&mut self, recorder: &Recorder, seller: &SellerId) {
        self.working_copy = None;
        for end in &mut self.ends {
            if let Some(mut read) = end.unsaved.take() {
                end.interruption =
                    recorder.record(seller, end.task.item, &mut read).await.err().map(Interruption::from);
            }
        }
    }

    /// Nothing, if the product is no longer read.
    async fn fetch(&mut self, job: &BatchJob<'_>, end: &mut TaskEnd) -> Result<Option<ProductRead>, Interruption> {
        let BatchedTask { item, kind, .. } = end.task;
        let stored = self.take_working_copy(job, item).await?;
        if !self.working_copy.insert(stored).product.entry.is_followed() {
            return Ok(None);
        }
        let task = job.batch.task(end.task);
        let asker = Asker { task: &task, run: job.run, deadline: job.deadline, guards_product: false };
        let parse = |body: &[u8]| Observation::parse(item, kind, body);
        let answer;
        (answer, end.notes) = job.requests.ask(asker, task.request_url.as_str(), &GONE, parse).await;
        Ok(Some(ProductRead::of_task(&task, job.run, answer?)))
    }

    /// `place` is that of its task in `ends`.
    async fn apply(&mut self, job: &BatchJob<'_>, place: usize, mut read: ProductRead) -> Result<()> {
        let mut stored = self.take_working_copy(job, self.ends[place].task.item).await?;
        let is_large = read.body_bytes() > MAX_WAITING_BYTES;
        let (event, notes) = job.recorder.apply(&mut stored, &mut read).await?;
        let end = &mut self.ends[place];
        end.notes.tally = end.notes.tally + notes.tally;
        end.notes.warnings.extend(notes.warnings);
        end.unsaved = Some(read);
        if event.is_some() || is_large {
            self.commit(job, stored, event).await?;
        } else {
            self.working_copy = Some(stored);
        }
        Ok(())
    }

    async fn take_working_copy(&mut self, job: &BatchJob<'_>, item: ItemNo) -> Result<StoredProduct> {
        if let Some(stored) = self.working_copy.take() {
            return Ok(stored);
        }
        self.save_one_by_one(job.recorder, &job.batch.seller_id).await;
        Ok(job.recorder.context.store.products().one(&job.batch.seller_id, item).await?)
    }

    async fn commit(&mut self, job: &BatchJob<'_>, stored: StoredProduct, event: Option<ProductEvent>) -> Result<()> {
        let mut transaction = Transaction::default();
        stored.write_to(&mut transaction, event);
        match unless_conflict(job.recorder.context.store.commit(transaction).await)? {
            Some(_) => self.ends.iter_mut().for_each(|end| end.unsaved = None),
            None => self.save_one_by_one(job.recorder, &job.batch.seller_id).await,
        }
        Ok(())
    }
}
