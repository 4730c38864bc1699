//! The real engine and store, run as on AWS but on a virtual clock, against the simulator.
//!
//! It is the ground for scenario tests, for the seeded fault simulation, and for the benchmarks that need days.

pub mod bench;
mod clock;
mod crawler;
mod faults;

mod receiver;
mod sabotage;
mod services;
mod simulation;
mod table;
mod world;

pub use clock::in_virtual_time;
pub use crawler::Crawler;
pub use faults::Faults;
pub use receiver::{Attempt, Receiver};
pub use sabotage::Sabotage;
pub use simulation::simulate;
pub use table::Units;
pub use world::World;
