//! The DynamoDB table. `docs/storage.md` lists its keys and access patterns.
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
mod raw_items;
mod reader;
mod reads;
mod records;
mod retry;
mod schema;
mod store;
mod stored_product;
mod table;
mod text_uses;
mod texts;
mod transaction;

pub use bookkeeping::{
    DailyStats, HistoryTerms, Job, JobKind, LastRefresh, ListingPageRecord, ReviewTotals, RobotsFile, RunWarnings,
    SharedCheck,
};
pub use entity::{Entity, Stored};
pub use error::StoreError;
pub use event_filters::{EventKinds, ReplayFilter};
pub use incidents::{DamagedEvents, LogStart, Restoration};
pub use item::{FORMAT_VERSION, Revision};
pub use lists::Work;
pub use log_items::{
    Backfill, BackfillStage, CatalogueEvent, CataloguePlace, EventPlace, LastEntry, LogPlace, ToldProblems,
};
pub use range::{Order, Page, PageRequest};
pub use reader::Reader;
pub use reads::{Found, Reads, StoredCounts};
pub use retry::retry_conflicts;
pub use store::Store;
pub use stored_product::StoredProduct;
pub use transaction::{MAX_ACTIONS, Transaction};
