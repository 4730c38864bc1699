//! The port beneath the store: DynamoDB on AWS, SQLite in `serve`.
//!
//! It has only what the store uses, and promises only what DynamoDB does. Every implementation keeps DynamoDB's limits,
//! so that what passes on one machine passes on AWS.

use std::collections::BTreeSet;

use async_trait::async_trait;

use crate::{Item, Key, Revision};

pub const MAX_ITEM_BYTES: usize = 400 * 1024;
/// In one transaction.
pub const MAX_ACTIONS: usize = 100;
pub const MAX_TRANSACTION_BYTES: usize = 4 * 1024 * 1024;
/// A page ends with the item that takes it past this.
pub const MAX_PAGE_BYTES: usize = 1024 * 1024;
const MAX_PARTITION_BYTES: usize = 2048;
pub(crate) const MAX_SORT_BYTES: usize = 1024;

#[async_trait]
pub trait Table: Send + Sync {
    /// What tells it from a table that was restored from it.
    fn name(&self) -> &str;

    /// Reads are strongly consistent, but for those of the index.
    async fn get(&self, key: &Key) -> Result<Option<Item>, TableError>;

    /// Those that exist, in any order. They are not read at one instant.
    async fn get_many(&self, keys: &BTreeSet<Key>) -> Result<Vec<Item>, TableError>;

    async fn page(&self, query: &Query<'_>) -> Result<ItemPage, TableError>;

    /// All of the actions or none. After `Unavailable`, it is not known which.
    async fn write(&self, actions: &[Action]) -> Result<(), TableError>;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    #[error("an item is not as it was read")]
    ConditionFailed,
    /// Nothing was written, and the same may well work in a moment.
    #[error("it met another transaction")]
    Collided,
    #[error("{0}")]
    Unavailable(String),
    /// Trying again is unlikely to help.
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Table,
    /// It lags behind the table, and gives only keys.
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Part of one partition: the sort keys `from` one `to` another, both included.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub source: Source,
    pub partition: &'a str,
    pub from: &'a str,
    pub to: &'a str,
    pub order: Order,
    pub after: Option<&'a Position>,
    pub limit: usize,
}

/// Where a query has got to. It has an index key if the query is of the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub key: Key,
    pub index_key: Option<Key>,
}

impl Position {
    pub fn of(item: &Item, source: Source) -> Self {
        Self { key: item.key.clone(), index_key: item.index_key.clone().filter(|_| source == Source::Index) }
    }
}

/// It may be short, or even empty, and still have a next one.
#[derive(Debug, Default)]
pub struct ItemPage {
    pub items: Vec<Item>,
    pub next: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Another action of the transaction guards this one, or it does no harm to repeat it.
    None,
    /// The item has this revision. With none, it does not exist, or has never been given one.
    Revision(Option<Revision>),
}

#[derive(Clone, Debug)]
pub enum Action {
    Put(Item, Condition),
    Delete(Key, Condition),
    Check(Key, Option<Revision>),
    /// Adds to an item's numbers, and makes the item if there is none. It sets the revision, and the index key if one is given.
    Add {
        key: Key,
        steps: Vec<(&'static str, i64)>,
        revision: Revision,
        index_key: Option<Key>,
    },
}

impl Action {
    pub fn key(&self) -> &Key {
        match self {
            Self::Put(item, _) => &item.key,
            Self::Delete(key, _) | Self::Check(key, _) | Self::Add { key, .. } => key,
        }
    }
}

/// Refuses a write that DynamoDB would refuse.
pub fn check_limits(actions: &[Action]) -> Result<(), TableError> {
    let items =
        || actions.iter().filter_map(|action| if let Action::Put(item, _) = action { Some(item) } else { None });
    let is_legal = |key: &Key| {
        (1..=MAX_PARTITION_BYTES).contains(&key.partition.len()) && (1..=MAX_SORT_BYTES).contains(&key.sort.len())
    };
    let refusal = if !(1..=MAX_ACTIONS).contains(&actions.len()) {
        format!("a transaction takes 1 to {MAX_ACTIONS} actions")
    } else if actions.iter().map(Action::key).collect::<BTreeSet<_>>().len() < actions.len() {
        "a transaction takes one action an item".to_owned()
    } else if !actions.iter().map(Action::key).chain(items().flat_map(|item| &item.index_key)).all(is_legal) {
        "a key is empty or too long".to_owned()
    } else if items().any(|item| item.size() > MAX_ITEM_BYTES) {
        format!("an item takes at most {MAX_ITEM_BYTES} bytes")
    } else if items().map(Item::size).sum::<usize>() > MAX_TRANSACTION_BYTES {
        format!("a transaction takes at most {MAX_TRANSACTION_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(TableError::Failed(refusal))
}
