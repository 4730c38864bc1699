//! Sellers, their schedules, and what is going on for each.

mod activity;
mod interval;
mod profile;
mod schedule;
mod schedule_status;
mod sweep_interval;

pub use activity::{PathDetour, Review, RunFailure, RunSummary, SellerActivity, SellerActivityState};
pub use interval::Interval;
pub use profile::{CrawlMode, CrawlTerms, Seller, SellerName, SellerState, SellerStatus};
pub use schedule::{RuleName, Schedule, ScheduleEvent, ScheduleState};
pub use schedule_status::ScheduleStatus;
pub use sweep_interval::SweepInterval;
