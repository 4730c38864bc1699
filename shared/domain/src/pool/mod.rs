//! The agents that send requests, and when they must stop.

mod agent;
mod agent_id;
mod check_queue;
mod known_good;
mod outcome;
mod pause;
mod reserve;
mod token;
mod usage;
mod wait_order;

pub use agent::{AgentStatus, Health, PoolStats, UserAgent, UserAgentState};
pub use agent_id::AgentId;
pub use check_queue::CheckQueue;
pub use known_good::KnownGood;
pub use outcome::{RequestOutcome, RequestRole, Setback};
pub use pause::{Admission, Pause, Pool, PoolState, RequesterId};
pub use reserve::{PoolHour, RequestClass, Reserve, UrgentUse};
pub use token::{SealedToken, Token};
pub use usage::{AgentUsage, Meter, Usage, UsageState};
pub use wait_order::WaitOrder;
