//! One product's tasks within a batch. A change commits at once; what changes nothing waits for the batch's end.

use crawler_domain::{Batch, BatchedTask, ProductEvent, Run, SellerId, TaskStatus};
use crawler_store::{StoredProduct, Transaction};
use tracing::Instrument;

use super::{
    interruption::Interruption,
    requests::{Asker, TaskRequests},
};
use crate::{
    Answer, Deadline,
    error::{Result, unless_conflict},
    recorder::{GONE, Observation, ProductRead, ReadNotes, Recorder},
};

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
        for task in self.tasks.clone() {
            self.ends.push(TaskEnd { task, notes: ReadNotes::default(), interruption: None, unsaved: None });
            let span = tracing::info_span!("task", sellerId = %job.batch.seller_id, executionId = %job.run.id, taskId = %job.batch.id_of(task));
            let Err(interruption) = self.read_part(job, task).instrument(span.clone()).await else {
                span.in_scope(|| tracing::debug!(status = %TaskStatus::Completed, "task ended"));
                continue;
            };
            let must_stop = interruption.stops_other_tasks();
            if let Some(end) = self.ends.last_mut() {
                end.interruption = Some(interruption);
                end.unsaved = None;
            }
            if must_stop {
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

    async fn read_part(&mut self, job: &BatchJob<'_>, batched: BatchedTask) -> Result<(), Interruption> {
        let BatchedTask { item, kind, purpose, .. } = batched;
        let mut stored = match self.working_copy.take() {
            Some(stored) => stored,
            None => {
                self.save_one_by_one(job.recorder, &job.batch.seller_id).await;
                job.recorder.store.products().one(&job.batch.seller_id, item).await?
            }
        };
        if !stored.product.entry.is_counted() {
            self.working_copy = Some(stored);
            return Ok(());
        }

        let task = job.batch.task(batched);
        let asker = Asker { task: &task, run: job.run, deadline: job.deadline, guards_product: false };
        let parse = |body: &[u8]| Observation::parse(item, kind, body);
        let (answer, notes) = job.requests.ask(asker, task.request_url.as_str(), &GONE, parse).await;
        self.note(notes, None);
        let Answer { content, asked_at } = match answer {
            Ok(answer) => answer,
            Err(interruption) => {
                self.working_copy = Some(stored);
                return Err(interruption);
            }
        };

        let mut read = ProductRead::new(kind, content, job.run.read_context(purpose, asked_at));
        let (event, notes) = job.recorder.apply(&mut stored, &mut read).await?;
        self.note(notes, Some(read));
        match event {
            Some(event) => self.commit(job, stored, event).await?,
            None => self.working_copy = Some(stored),
        }
        Ok(())
    }

    /// Adds to the end of the task in hand.
    fn note(&mut self, notes: ReadNotes, unsaved: Option<ProductRead>) {
        if let Some(end) = self.ends.last_mut() {
            end.notes.tally = end.notes.tally + notes.tally;
            end.notes.warnings.extend(notes.warnings);
            end.unsaved = unsaved;
        }
    }

    async fn commit(&mut self, job: &BatchJob<'_>, stored: StoredProduct, event: ProductEvent) -> Result<()> {
        let mut transaction = Transaction::default();
        stored.write_to(&mut transaction, Some(event));
        match unless_conflict(job.recorder.store.commit(transaction).await)? {
            Some(_) => self.ends.iter_mut().for_each(|end| end.unsaved = None),
            None => self.save_one_by_one(job.recorder, &job.batch.seller_id).await,
        }
        Ok(())
    }
}
