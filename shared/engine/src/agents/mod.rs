//! The agents as the table has them, and the limiter kept in step with it.

mod limiter_sync;
mod reports;

pub(crate) use limiter_sync::LimiterSync;
pub use reports::AgentReport;
pub(crate) use reports::{AgentReports, LiveUsage, load_agent};
