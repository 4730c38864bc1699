//! The table with the faults that DynamoDB has and SQLite lacks, and a meter of what it would cost.

mod lagging_index;
mod ledger;
mod units;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use async_trait::async_trait;
use crawler_engine::Clock;
use crawler_local::SqliteTable;
use crawler_store::{Action, BodyKind, Condition, Item, ItemPage, Key, Query, Source, Table, TableError};
use parking_lot::Mutex;
use tokio::time::sleep;

pub use self::units::Units;
use self::{lagging_index::LaggingIndex, ledger::Ledger};
use crate::{Faults, clock::VirtualClock, faults::happens};

/// As the SDK makes of a call that is throttled or gets no reply.
const CLIENT_ATTEMPTS: u32 = 3;

pub(crate) struct FaultyTable {
    pub(crate) sqlite: SqliteTable,
    /// Only if the index lags from the start.
    index: Option<Mutex<LaggingIndex>>,
    faults: Arc<Mutex<Faults>>,
    /// Counted only once it has been set.
    pub(crate) units: Mutex<Option<Units>>,
    /// Kept while units are counted.
    pub(crate) ledger: Mutex<Ledger>,
    clock: VirtualClock,
}

impl FaultyTable {
    pub(crate) fn new(faults: Arc<Mutex<Faults>>) -> anyhow::Result<Self> {
        let index = (!faults.lock().index_lag.is_zero()).then(Mutex::default);
        let (units, ledger) = Default::default();
        Ok(Self { sqlite: SqliteTable::in_memory()?, index, faults, units, ledger, clock: VirtualClock::start() })
    }

    /// Makes a stored record undecodable.
    pub(crate) async fn damage(&self, key: &Key) -> anyhow::Result<()> {
        let item = self.sqlite.get(key).await?.ok_or_else(|| anyhow::anyhow!("there is no {key}"))?;
        let damaged = Item { body: Some((BodyKind::Data, "{}".to_owned())), ..item };
        Ok(self.sqlite.write(&[Action::Put(damaged, Condition::None)]).await?)
    }

    /// `exchange` gives nothing if its reply is lost.
    async fn call<T, Exchange>(&self, exchange: impl Fn(Faults) -> Exchange) -> Result<T, TableError>
    where
        Exchange: Future<Output = Option<Result<T, TableError>>>,
    {
        for attempt in 0..CLIENT_ATTEMPTS {
            if attempt > 0 {
                sleep(Duration::from_millis(fastrand::u64(..500 << attempt))).await;
            }
            sleep(Duration::from_millis(fastrand::u64(2..=8))).await;
            let faults = *self.faults.lock();
            if faults.hang {
                std::future::pending::<()>().await;
            }
            if !happens(faults.throttle)
                && let Some(reply) = exchange(faults).await
            {
                return reply;
            }
        }
        Err(TableError::Unavailable("injected".to_owned()))
    }

    async fn read<T, Read>(&self, read: impl Fn(Faults) -> Read) -> Result<T, TableError>
    where
        Read: Future<Output = Result<T, TableError>>,
    {
        let read = &read;
        self.call(|faults| async move {
            let reply = read(faults).await;
            // What was read may be stale by the time it is acted on.
            Faults { crash: 0.0, stall: faults.stall / 4.0, ..faults }.maybe_crash_or_stall().await;
            Some(reply)
        })
        .await
    }

    async fn write_unreliably(&self, actions: &[Action], faults: Faults) -> Option<Result<(), TableError>> {
        let is_contended = !matches!(actions, [Action::Put(_, Condition::None)]);
        if is_contended && happens(faults.conflict) {
            return Some(Err(TableError::Collided));
        }
        faults.maybe_crash_or_stall().await;
        let spoilt = faults.sabotage.map(|sabotage| sabotage.spoil(actions.to_vec()));
        let (actions, split_off) = spoilt.as_ref().map_or((actions, &[][..]), |(first, second)| (first, second));
        let reply = self.write_reliably(actions).await;
        faults.maybe_crash_or_stall().await;
        if reply.is_ok() && !split_off.is_empty() {
            self.write_reliably(split_off).await.ok();
        }
        (!happens(faults.lost_reply)).then_some(reply)
    }

    async fn write_reliably(&self, actions: &[Action]) -> Result<(), TableError> {
        let keys = || actions.iter().map(|action| action.key().clone()).collect();
        let is_metered = self.units.lock().is_some();
        let before = if is_metered { self.sqlite.get_many(&keys()).await? } else { Vec::new() };
        let written = self.sqlite.write(actions).await;
        if let Some(index) = self.index.as_ref().filter(|_| written.is_ok()) {
            index.lock().note_write(actions);
        }
        if is_metered {
            let after = self.sqlite.get_many(&keys()).await?;
            self.meter(|units| units.note_write(actions, &before, &after));
            self.ledger.lock().note_write(&after, self.clock.now());
        }
        written
    }

    async fn page_unreliably(&self, mut query: Query<'_>, faults: Faults) -> Result<ItemPage, TableError> {
        if happens(faults.partial_read) {
            if query.after.is_some() && fastrand::bool() {
                return Ok(ItemPage { items: Vec::new(), next: query.after.cloned() });
            }
            query.limit = query.limit.min(2);
        }
        let page = match self.index.as_ref().filter(|_| query.source == Source::Index) {
            Some(index) => index.lock().page(&query, faults.index_lag),
            None => self.sqlite.page(&query).await?,
        };
        self.meter(|units| units.note_page(&page.items, query.source));
        Ok(page)
    }

    /// When some keys are left unprocessed and asked for again, writes can come between the two halves.
    async fn get_unreliably(&self, keys: &BTreeSet<Key>, faults: Faults) -> Result<Vec<Item>, TableError> {
        let items = if happens(faults.partial_read) {
            let (first, second) = keys.iter().cloned().partition(|_| fastrand::bool());
            let mut items = self.sqlite.get_many(&first).await?;
            sleep(Duration::from_millis(fastrand::u64(4..=12))).await;
            items.extend(self.sqlite.get_many(&second).await?);
            items
        } else {
            self.sqlite.get_many(keys).await?
        };
        self.meter(|units| units.note_gets(keys.len(), &items));
        Ok(items)
    }

    fn meter(&self, note: impl FnOnce(&mut Units)) {
        self.units.lock().as_mut().map(note);
    }
}

#[async_trait]
impl Table for FaultyTable {
    fn name(&self) -> &str {
        self.sqlite.name()
    }

    async fn get(&self, key: &Key) -> Result<Option<Item>, TableError> {
        let item = self.read(|_| self.sqlite.get(key)).await?;
        self.meter(|units| units.note_gets(1, item.as_slice()));
        Ok(item)
    }

    async fn get_many(&self, keys: &BTreeSet<Key>) -> Result<Vec<Item>, TableError> {
        self.read(|faults| self.get_unreliably(keys, faults)).await
    }

    async fn page(&self, query: &Query<'_>) -> Result<ItemPage, TableError> {
        self.read(|faults| self.page_unreliably(*query, faults)).await
    }

    async fn write(&self, actions: &[Action]) -> Result<(), TableError> {
        self.call(|faults| self.write_unreliably(actions, faults)).await
    }
}
