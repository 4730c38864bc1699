//! Runs and their tasks: how a listing is walked, and what is read after it.

mod allowance;

mod demand;
mod listing_walk;
mod planned_read;
mod planning;
mod request_url;
mod run;
mod tally;
mod task;
mod task_id;
mod task_type;
mod work;

pub use allowance::{Allowance, Credit, Workload};

pub use demand::Demand;
pub use listing_walk::{ListingEnd, ListingWalk, ListingWalkState, PageCursor, PageSummary, Sightings};
pub use planned_read::{PlannedRead, Priority, ReadPurpose};
pub use planning::{plan_adaptive, plan_full, plan_presence, plan_scheduled};
pub use request_url::RequestUrl;
pub use run::{Cancellation, ListingReport, Run, RunKind, RunState, RunStatus};
pub use tally::Tally;
pub use task::{ProductTask, Task, TaskStatus};
pub use task_id::{BatchId, TaskId, WorkId};
pub use task_type::{ListingKind, TaskType};
pub use work::{Work, WorkState};
