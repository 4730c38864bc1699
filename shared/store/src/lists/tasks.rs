//! A run's tasks, which are stored alone or in batches.

use crawler_domain::{BatchId, RunId, Task, TaskStatus, Time, Work, WorkId};

use crate::{
    Page, PageRequest, StoreError, Stored,
    item::Key,
    layout::{self, sortable},
    lists::ids::id_after_hash,
    pager::Pager,
    range::Range,
    records_by_key::RecordsByKey,
};

/// A work, as the index has it.
#[derive(Clone, Copy, Debug)]
pub struct ListedWork {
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
                let alone = self.alone(run, status, request).await?;
                let alone = alone.with_items(alone.items.iter().flat_map(|work| work.all_tasks()).collect());
                if alone.next.is_some() {
                    return Ok(alone);
                }
                tasks = alone.items;
                (0, None)
            }
        };

        let is_wanted = |task: &Task| status.is_none_or(|status| status == task.status);
        let of_batch = |batch: &Work| batch.all_tasks().filter(is_wanted).collect::<Vec<_>>();
        let Some(range) = batches_with(run, status) else { return Ok(Page { items: tasks, next: None }) };
        loop {
            let one = PageRequest { limit: 1, cursor: after.clone() };
            let page = Pager(self.0)
                .page(&range, &one, |batch: &Work| batch.id.run() == run && !of_batch(batch).is_empty())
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
            .all(&Range::table(layout::of_run(run)).prefixed("BATCH#"), Stored::<Work>::into_inner)
            .await?;
        Ok(batches.iter().flat_map(|batch| batch.all_tasks()).collect())
    }

    async fn alone(
        &self,
        run: RunId,
        status: Option<TaskStatus>,
        request: &PageRequest,
    ) -> Result<Page<Stored<Work>>, StoreError> {
        let range = match status {
            Some(TaskStatus::Waiting) => Range::index(layout::waiting_tasks(run)),
            Some(TaskStatus::Published | TaskStatus::InProgress) => Range::index(layout::LEASED_TASKS),
            Some(TaskStatus::Retry) => Range::index(layout::RETRYING_TASKS),
            Some(TaskStatus::Failed) => Range::index(layout::failed_tasks(run)),
            Some(TaskStatus::Completed) | None => Range::table(layout::of_run(run)).prefixed("TASK#"),
        };
        let keep = |task: &Work| task.id.run() == run && status.is_none_or(|status| status == task.status);
        Pager(self.0).page(&range, request, keep).await
    }

    /// The head of a run's backlog, in the order that it should be served.
    pub async fn waiting(&self, run: RunId, limit: usize) -> Result<Vec<ListedWork>, StoreError> {
        let mut keys = Pager(self.0).index_keys(&Range::index(layout::waiting_tasks(run)), limit).await?;
        keys.extend(Pager(self.0).index_keys(&Range::index(layout::waiting_batches(run)), limit).await?);
        keys.sort_by(|(_, a), (_, b)| a.cmp(b));
        keys.iter().take(limit).map(|(key, sort)| work_at(key, sort)).collect()
    }

    /// Published and running work whose lease may have run out by `time`: up to `limit` batches, and as many tasks alone.
    pub async fn leased(&self, time: Time, limit: usize) -> Result<Vec<ListedWork>, StoreError> {
        let mut work = self.due_in(layout::LEASED_BATCHES, time, limit).await?;
        work.extend(self.due_in(layout::LEASED_TASKS, time, limit).await?);
        Ok(work)
    }

    pub async fn due_retries(&self, now: Time, limit: usize) -> Result<Vec<WorkId>, StoreError> {
        Ok(self.due_in(layout::RETRYING_TASKS, now, limit).await?.iter().map(|work| work.id).collect())
    }

    async fn due_in(&self, partition: &str, time: Time, limit: usize) -> Result<Vec<ListedWork>, StoreError> {
        let keys = Pager(self.0).index_keys(&Range::index(partition).through(&sortable(time)), limit).await?;
        keys.iter().map(|(key, sort)| work_at(key, sort)).collect()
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

fn work_at(key: &Key, index_sort: &str) -> Result<ListedWork, StoreError> {
    if !key.sort.starts_with("BATCH#") {
        return Ok(ListedWork { id: WorkId::Task(id_after_hash(&key.sort, key)?), tasks: 1 });
    }
    let id = BatchId { run: id_after_hash(&key.partition, key)?, position: id_after_hash(&key.sort, key)? };
    Ok(ListedWork {
        id: id.into(),
        tasks: index_sort.rsplit('#').next().and_then(|tasks| tasks.parse().ok()).unwrap_or(1),
    })
}
