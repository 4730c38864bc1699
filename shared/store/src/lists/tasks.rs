use crawler_domain::{Priority, RunId, Task, TaskId, TaskStatus, Time};

use crate::{
    Page, PageRequest, StoreError, Stored,
    layout::{self, sortable},
    lists::ids::id_after_hash,
    pager::Pager,
    range::Range,
    table::Table,
};

#[derive(Clone, Copy)]
pub struct TaskLists<'a>(pub(crate) &'a Table);

impl TaskLists<'_> {
    pub async fn of_run(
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
    pub async fn waiting(&self, run: RunId, limit: usize) -> Result<Vec<(Priority, TaskId)>, StoreError> {
        let keys = Pager(self.0).index_keys(&Range::index(layout::waiting_tasks(run)), limit).await?;
        let priority = |sort: &str| layout::PRIORITIES.get(sort.get(..1)?.parse::<usize>().ok()?).copied();
        keys.iter()
            .map(|(key, sort)| Ok((priority(sort).unwrap_or(Priority::Routine), id_after_hash(&key.sort, key)?)))
            .collect()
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
