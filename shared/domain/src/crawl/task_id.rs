//! The ids of tasks and of work. They are derived, so that a repeated step makes nothing twice.

use std::{fmt, str::FromStr};

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{InvalidValue, ItemNo, Rule, Run, RunId, TaskType};

/// `{run}.{type}` or `{run}.{type}.{itemNo}`: the same for the same work, and enough to find the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    run: RunId,
    kind: TaskType,
    item: Option<ItemNo>,
}

impl TaskId {
    pub fn listing(run: &Run) -> Self {
        Self { run: run.id, kind: run.listing_kind.task_type(), item: None }
    }

    pub fn product(run: RunId, kind: TaskType, item: ItemNo) -> Self {
        Self { run, kind, item: Some(item) }
    }

    pub fn run(self) -> RunId {
        self.run
    }

    pub fn kind(self) -> TaskType {
        self.kind
    }

    /// The product that it reads, unless it reads a listing.
    pub fn item(self) -> Option<ItemNo> {
        self.item
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.run, self.kind)?;
        self.item.map_or(Ok(()), |item| write!(f, ".{item}"))
    }
}

impl FromStr for TaskId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let parse = || {
            let mut parts = text.splitn(3, '.');
            let (run, kind) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let item = parts.next().map(str::parse).transpose().ok()?;
            let is_listing = matches!(kind, TaskType::Minishop | TaskType::Search);
            (is_listing == item.is_none()).then_some(Self { run, kind, item })
        };
        parse().ok_or_else(|| InvalidValue::new("taskId", Rule::format("an id from a run's list of tasks")))
    }
}

/// `{run}.BATCH.{position}`, where the position is that of its first task among the run's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
#[display("{run}.BATCH.{position}")]
pub struct BatchId {
    pub run: RunId,
    pub position: i64,
}

impl FromStr for BatchId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let parse =
            |(run, position): (&str, &str)| Some(Self { run: run.parse().ok()?, position: position.parse().ok()? });
        text.split_once(".BATCH.")
            .and_then(parse)
            .ok_or_else(|| InvalidValue::new("batchId", Rule::format("a batch's id")))
    }
}

/// What one message of the queue names.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    derive_more::Display,
    derive_more::From,
    SerializeDisplay,
    DeserializeFromStr,
)]
pub enum WorkId {
    Task(TaskId),
    Batch(BatchId),
}

impl WorkId {
    /// Nothing, for a batch.
    pub fn of_task(self) -> Option<TaskId> {
        match self {
            Self::Task(task) => Some(task),
            Self::Batch(_) => None,
        }
    }

    pub fn run(self) -> RunId {
        match self {
            Self::Task(task) => task.run,
            Self::Batch(batch) => batch.run,
        }
    }
}

impl FromStr for WorkId {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        text.parse().map(Self::Batch).or_else(|_| text.parse().map(Self::Task))
    }
}
