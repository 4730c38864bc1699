//! How runs begin, are read, and are cut short. The scheduler, the worker and an admin all do these.

mod ending;
mod reports;
mod starter;

pub(crate) use ending::{EarlyEnd, end_early, stop_crawling};
pub use reports::RunReport;
pub(crate) use reports::{UnsettledRun, load_run, load_tally};
pub use starter::{Firing, RunStarter, StartedRun};
