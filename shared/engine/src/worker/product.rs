//! One product's tasks within a work. A change commits at once; what changes nothing waits for the work's end.

use crawler_domain::{ItemNo, ProductEvent, ProductTask, Run, SellerId, TaskStatus, TaskType, Work};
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

/// What the products of one work share.
pub(super) struct Reader<'a> {
    pub(super) requests: &'a TaskRequests,
    pub(super) recorder: &'a Recorder,
    pub(super) work: &'a Work,
    pub(super) run: &'a Run,
    pub(super) deadline: &'a Deadline,
}

/// How a task's try has ended.
pub(super) struct TaskEnd {
    pub(super) task: ProductTask,
    pub(super) notes: ReadNotes,
    /// Nothing, if it is complete.
    pub(super) interruption: Option<Interruption>,
    /// Its read, until that is committed.
    unsaved: Option<ProductRead>,
}

pub(super) struct ProductTasks {
    tasks: Vec<ProductTask>,
    /// With the unsaved reads applied. There is none after a commit, or after a step that failed halfway.
    working_copy: Option<StoredProduct>,
    pub(super) ends: Vec<TaskEnd>,
}

impl ProductTasks {
    pub(super) fn new(tasks: &[ProductTask], stored: StoredProduct) -> Self {
        Self { tasks: tasks.to_vec(), working_copy: Some(stored), ends: Vec::new() }
    }

    /// Says whether it is worth going on to another product.
    pub(super) async fn read(&mut self, reader: &Reader<'_>) -> bool {
        let mut unapplied = Vec::new();
        for task in self.tasks.clone() {
            let span = tracing::info_span!("task", sellerId = %reader.work.seller_id, executionId = %reader.run.id, taskId = %reader.work.task(task).id);
            let mut end = TaskEnd { task, notes: ReadNotes::default(), interruption: None, unsaved: None };
            let fetched = self.fetch(reader, &mut end).instrument(span.clone()).await;
            let index = self.ends.len();
            self.ends.push(end);
            // A sell-out shows in both parts. With the options applied first, it makes one event and not two.
            let waits_for_options = task.kind == TaskType::ProductDetail && self.tasks.last() != Some(&task);
            match fetched {
                Ok(Some(read)) if waits_for_options && read.says_sold_out() => {
                    unapplied.push((index, read, span));
                    continue;
                }
                Ok(read) => unapplied.extend(read.map(|read| (index, read, span))),
                Err(interruption) => self.ends[index].interruption = Some(interruption),
            }
            while let Some((index, read, span)) = unapplied.pop() {
                match self.apply(reader, index, read).instrument(span.clone()).await {
                    Ok(()) => span.in_scope(|| tracing::debug!(status = %TaskStatus::Completed, "task ended")),
                    Err(error) => {
                        (self.ends[index].interruption, self.ends[index].unsaved) = (Some(error.into()), None);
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
    async fn fetch(&mut self, reader: &Reader<'_>, end: &mut TaskEnd) -> Result<Option<ProductRead>, Interruption> {
        let ProductTask { item, kind, .. } = end.task;
        let stored = self.take_working_copy(reader, item).await?;
        if !self.working_copy.insert(stored).product.entry.is_followed() {
            return Ok(None);
        }
        let task = reader.work.task(end.task);
        let asker = Asker { task: &task, run: reader.run, deadline: reader.deadline };
        let parse = |body: &[u8]| Observation::parse(item, kind, body);
        let answer;
        (answer, end.notes) = reader.requests.ask(asker, task.request_url.as_str(), &GONE, parse).await;
        Ok(Some(ProductRead::of_task(end.task, reader.run, answer?)))
    }

    /// `index` is that of its task in `ends`.
    async fn apply(&mut self, reader: &Reader<'_>, index: usize, mut read: ProductRead) -> Result<()> {
        let mut stored = self.take_working_copy(reader, self.ends[index].task.item).await?;
        let is_large = read.body_bytes() > MAX_WAITING_BYTES;
        let (event, notes) = reader.recorder.apply(&mut stored, &mut read).await?;
        let end = &mut self.ends[index];
        end.notes.tally = end.notes.tally + notes.tally;
        end.notes.warnings.extend(notes.warnings);
        end.unsaved = Some(read);
        if event.is_some() || is_large {
            self.commit(reader, stored, event).await?;
        } else {
            self.working_copy = Some(stored);
        }
        Ok(())
    }

    async fn take_working_copy(&mut self, reader: &Reader<'_>, item: ItemNo) -> Result<StoredProduct> {
        if let Some(stored) = self.working_copy.take() {
            return Ok(stored);
        }
        self.save_one_by_one(reader.recorder, &reader.work.seller_id).await;
        Ok(reader.recorder.context.store.products().one(&reader.work.seller_id, item).await?)
    }

    async fn commit(&mut self, reader: &Reader<'_>, stored: StoredProduct, event: Option<ProductEvent>) -> Result<()> {
        let mut transaction = Transaction::default();
        stored.write_to(&mut transaction, event);
        match unless_conflict(reader.recorder.context.store.commit(transaction).await)? {
            Some(_) => self.ends.iter_mut().for_each(|end| end.unsaved = None),
            None => self.save_one_by_one(reader.recorder, &reader.work.seller_id).await,
        }
        Ok(())
    }
}
