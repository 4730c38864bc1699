//! Benchmarks in virtual time. `docs/performance.md` has their results.

mod bill;
mod delays;
mod freshness;
mod lists;
mod model;
mod units;
mod week;

pub use freshness::Comparison;
pub use lists::lists;
pub use model::Model;
pub use units::units;
pub use week::week;
