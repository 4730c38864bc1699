//! The records, and how they lie in the [`Table`]. `docs/storage.md` lists its keys and access patterns.
//!
//! Every item carries a revision, and every write is conditional on the revision that was read. That one rule is
//! both the optimistic lock and the fence around a lease: whoever has been overtaken cannot commit.

mod bookkeeping;
mod commit;
mod entity;
mod error;
mod event_filters;
mod incidents;
mod item;
mod layout;
mod lists;
mod log_items;
mod pager;
mod product_items;
mod range;

mod reader;
mod reads;

mod records_by_key;
mod retry;
#[cfg(test)]
mod samples;
mod spills;
mod store;
mod stored_product;
mod table;
mod text_uses;
mod texts;
mod transaction;
mod upgrade;

pub use bookkeeping::{
    DailyStats, HistoryTerms, Job, JobKind, LastRefresh, ListingPageRecord, ReviewTotals, RobotsFile, RunWarnings,
    SharedCheck,
};
pub use entity::{Entity, Stored};
pub use error::StoreError;
pub use event_filters::{EventKinds, ReplayFilter};
pub use incidents::{DamagedEvents, LogStart, Restoration};
pub use item::{BodyKind, FORMAT_VERSION, Item, Key, Revision};
pub use lists::ListedWork;
pub use log_items::{Backfill, CatalogueEvent, CataloguePosition, EventPosition, LastEntry, LogPosition, ToldProblems};
pub use range::{Page, PageRequest};
pub use reader::Reader;
pub use reads::{Found, Reads, StoredCounts, StoredTally};
pub use retry::{MayConflict, retrying, retrying_with};
pub use store::Store;
pub use stored_product::StoredProduct;
pub use table::{
    Action, Condition, ItemPage, MAX_ACTIONS, MAX_ITEM_BYTES, MAX_PAGE_BYTES, MAX_TRANSACTION_BYTES, Order, Position,
    Query, Source, Table, TableError, check_limits,
};
pub use transaction::Transaction;
