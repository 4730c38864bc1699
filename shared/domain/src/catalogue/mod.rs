//! Products: what responses say about them, what counts as a change, and when one is removed.

mod comparison;
mod entry;
mod parts;
mod product;
mod reading;
mod removal;
mod snapshot;

pub use comparison::{Change, compare};
pub use entry::{Absence, CatalogueEntry, CatalogueEntryState, Standing, StockRead};
pub use parts::{Outcome, Part, Parts};
pub use product::{Lineage, Product, ProductState};
pub use reading::{DetailReading, ListingReading, OptionReading, Reading};
pub use removal::Absences;
pub use snapshot::{Category, Detail, Listing, ProductOption, Shipping, Snapshot, Won};
