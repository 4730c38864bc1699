//! A run's tasks, which are stored alone or in batches.

use crawler_domain::{Batch, BatchId, RunId, Task, TaskId, TaskStatus, Time, WorkId};

use crate::{
    Page, PageRequest, StoreError, Stored,
    item::Key,
    layout::{self, sortable},
    lists::ids::id_after_hash,
    pager::Pager,
    range::Range,
    records_by_key::RecordsByKey,
};

/// A task or a batch, as the index has it.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub id: WorkId,
    /// How many of its tasks are unfinished.
    pub tasks: usize,
}

#[derive(Clone, Copy)]
pub struct TaskLists<'a>(pub(crate) &'a RecordsByKey);

impl TaskLists<'_> {
    /// Those that are stored alone come first. In the batches, a cursor is a number of tasks to skip, a dot, and the
    /// cursor of the batch before.
    pub async fn of_run(
        &self,
        run: RunId,
        status: Option<TaskStatus>,
        request: &PageRequest,
    ) -> Result<Page<Task>, StoreError> {
        let mut tasks = Vec::new();
        let (mut skip, mut after) = match request.cursor.as_deref().and_then(|cursor| cursor.split_once('.')) {
            Some((skip, after)) => (
                skip.parse().map_err(|_| StoreError::BadCursor)?,
                Some(after.to_owned()).filter(|after| !after.is_empty()),
            ),
            None => {
                let alone = self.alone(run, status, request).await?.map(Stored::into_inner);
                if alone.next.is_some() {
                    return Ok(alone);
                }
                tasks = alone.items;
                (0, None)
            }
        };

        let is_wanted = |task: &Task| status.is_none_or(|status| status == task.status);
        let of_batch =
            |batch: &Batch| batch.tasks.iter().map(|&task| batch.task(task)).filter(is_wanted).collect::<Vec<_>>();
        let Some(range) = batches_with(run, status) else { return Ok(Page { items: tasks, next: None }) };
        loop {
            let one = PageRequest { limit: 1, cursor: after.clone() };
            let page = Pager(self.0)
                .page(&range, &one, |batch: &Batch| batch.id.run == run && !of_batch(batch).is_empty())
                .await?;
            let Some(batch) = page.items.first() else {
                return Ok(Page { items: tasks, next: page.next.map(|next| format!("0.{next}")) });
            };
            let mut rest = of_batch(batch).into_iter().skip(skip);
            let room = request.limit - tasks.len();
            tasks.extend(rest.by_ref().take(room));
            if rest.next().is_some() {
                return Ok(Page { items: tasks, next: Some(format!("{}.{}", skip + room, after.unwrap_or_default())) });
            }
            if page.next.is_none() {
                return Ok(Page { items: tasks, next: None });
            }
            (skip, after) = (0, page.next);
        }
    }

    /// Every task that is in one of the run's batches.
    pub async fn batched(&self, run: RunId) -> Result<Vec<Task>, StoreError> {
        let batches = Pager(self.0)
            .all(&Range::table(layout::of_run(run)).prefixed("BATCH#"), Stored::<Batch>::into_inner)
            .await?;
        Ok(batches.iter().flat_map(|batch| batch.tasks.iter().map(|&task| batch.task(task))).collect())
    }

    async fn alone(
        &self,
        run: RunId,
        status: Option<TaskStatus>,
        request: &PageRequest,
    ) -> Result<Page<Stored<Task>>, StoreError> {
        let range = match status {
            Some(TaskStatus::Waiting) => Range::index(layout::waiting_tasks(run)),
            Some(TaskStatus::Published | TaskStatus::InProgress) => Range::index(layout::LEASED_TASKS),
            Some(TaskStatus::Retry) => Range::index(layout::RETRYING_TASKS),
            Some(TaskStatus::Failed) => Range::index(layout::failed_tasks(run)),
            Some(TaskStatus::Completed) | None => Range::table(layout::of_run(run)).prefixed("TASK#"),
        };
        let keep = |task: &Task| task.id.run() == run && status.is_none_or(|status| status == task.status);
        Pager(self.0).page(&range, request, keep).await
    }

    /// The head of a run's backlog, in the order that it should be served.
    pub async fn waiting(&self, run: RunId, limit: usize) -> Result<Vec<Work>, StoreError> {
        let mut keys = Pager(self.0).index_keys(&Range::index(layout::waiting_tasks(run)), limit).await?;
        keys.extend(Pager(self.0).index_keys(&Range::index(layout::waiting_batches(run)), limit).await?);
        keys.sort_by(|(_, a), (_, b)| a.cmp(b));
        keys.iter().take(limit).map(|(key, sort)| work_at(key, sort)).collect()
    }

    /// Published and running batches whose lease may have run out by `time`.
    pub async fn leased_batches(&self, time: Time, limit: usize) -> Result<Vec<Work>, StoreError> {
        let keys =
            Pager(self.0).index_keys(&Range::index(layout::LEASED_BATCHES).through(&sortable(time)), limit).await?;
        keys.iter().map(|(key, sort)| work_at(key, sort)).collect()
    }

    pub async fn due_retries(&self, now: Time, limit: usize) -> Result<Vec<TaskId>, StoreError> {
        self.task_ids(&Range::index(layout::RETRYING_TASKS).through(&sortable(now)), limit).await
    }

    /// Published and running tasks whose lease may have run out by `time`.
    pub async fn leased(&self, time: Time, limit: usize) -> Result<Vec<TaskId>, StoreError> {
        self.task_ids(&Range::index(layout::LEASED_TASKS).through(&sortable(time)), limit).await
    }

    async fn task_ids(&self, range: &Range, limit: usize) -> Result<Vec<TaskId>, StoreError> {
        Pager(self.0).index_keys(range, limit).await?.iter().map(|(key, _)| id_after_hash(&key.sort, key)).collect()
    }
}

/// Where the batches are that may hold tasks of this status.
fn batches_with(run: RunId, status: Option<TaskStatus>) -> Option<Range> {
    Some(match status {
        Some(TaskStatus::Waiting) => Range::index(layout::waiting_batches(run)),
        Some(TaskStatus::Published | TaskStatus::InProgress) => Range::index(layout::LEASED_BATCHES),
        Some(TaskStatus::Failed) => Range::index(layout::cancelled_batches(run)),
        Some(TaskStatus::Retry) => return None,
        Some(TaskStatus::Completed) | None => Range::table(layout::of_run(run)).prefixed("BATCH#"),
    })
}

fn work_at(key: &Key, index_sort: &str) -> Result<Work, StoreError> {
    if !key.sort.starts_with("BATCH#") {
        return Ok(Work { id: WorkId::Task(id_after_hash(&key.sort, key)?), tasks: 1 });
    }
    let id = BatchId { run: id_after_hash(&key.partition, key)?, place: id_after_hash(&key.sort, key)? };
    Ok(Work { id: id.into(), tasks: index_sort.rsplit('#').next().and_then(|tasks| tasks.parse().ok()).unwrap_or(1) })
}
