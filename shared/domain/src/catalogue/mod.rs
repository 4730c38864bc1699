//! Products: what responses say about them, what counts as a change, and what is held or removed.

mod change;
mod check;
mod comparison;
mod context;
mod detail;
mod entry;
mod fault;
mod fields;
mod merge;
mod ownership;
mod parts;
mod presence;
mod price_guard;
mod price_state;
mod product;
mod reading;
mod removal;
mod review;
mod search;
mod snapshot;
mod sold_out;
mod spelling;

pub use change::Change;
pub use check::{Availability, CheckReason, CheckResult, Quote, check_context};
pub use comparison::compare;
pub use context::{ListingContext, ReadContext};
pub use detail::{Category, Detail, DetailReading, Shipping};
pub use entry::{CatalogueEntry, CatalogueEntryState, DetailNotes, PartState, Prompt};
pub use fault::{ReadFault, StockRead};
pub use fields::{Listing, Prices, ProductOption, Won};

pub use ownership::Lineage;
pub use parts::{Outcome, Part, Parts};
pub use presence::{Absence, Presence, UnlistedReason, Unlisting};
pub use price_guard::PriceGuard;
pub use price_state::{HeldPrices, HoldKind, PriceHold, PriceState, Settled};
pub use product::{Product, ProductState};
pub use reading::{ListingReading, OptionReading, Reading};
pub use removal::Absences;
pub use review::{Affected, HoldCounts, ProductCounts, StockAge};
pub use search::{BrandName, ProductFilter, SearchRow, SearchText, folded};
pub use snapshot::Snapshot;
pub use spelling::{composed, without_scheme};
