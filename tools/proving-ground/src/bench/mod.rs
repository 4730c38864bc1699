//! Benchmarks in virtual time. `docs/performance.md` has their results.

mod baskets;
mod bill;
mod checkout;
mod delays;
mod freshness;
mod lists;
mod model;
mod orders;
mod units;
mod week;

pub use baskets::baskets;
pub use checkout::checkout;
pub use freshness::Comparison;
pub use lists::lists;
pub use model::Model;
pub use units::units;
pub use week::week;
