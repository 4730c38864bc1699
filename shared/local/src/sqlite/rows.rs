//! Items as rows, and the SQL for each of the table's calls.

use std::collections::BTreeSet;

use crawler_domain::Time;
use crawler_store::{
    Action, BodyKind, Condition, Item, ItemPage, Key, MAX_PAGE_BYTES, Order, Position, Query, Revision, Source,
};
use rusqlite::{Connection, OptionalExtension, Result, Row, params, types::Type};

/// The body comes last, so that the other columns are read without it.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS items (
        pk TEXT NOT NULL, sk TEXT NOT NULL, ipk TEXT, isk TEXT,
        rev INTEGER, format INTEGER, ttl INTEGER, numbers TEXT, kind TEXT, body TEXT,
        UNIQUE (pk, sk)
    ) STRICT;
    CREATE INDEX IF NOT EXISTS work ON items (ipk, isk, pk, sk) WHERE ipk IS NOT NULL;";

macro_rules! select_items {
    ($rest:literal) => {
        concat!("SELECT pk, sk, ipk, isk, rev, format, ttl, numbers, kind, body FROM items ", $rest)
    };
}

/// Each takes the partition, the range, and the position to go on after. The range starts at that position, so a late page
/// costs what the first does.
fn page_statement(source: Source, order: Order) -> &'static str {
    match (source, order) {
        (Source::Table, Order::OldestFirst) => {
            select_items!("WHERE pk = ?1 AND sk BETWEEN ?2 AND ?3 AND sk IS NOT ?4 ORDER BY sk")
        }
        (Source::Table, Order::NewestFirst) => {
            select_items!("WHERE pk = ?1 AND sk BETWEEN ?2 AND ?3 AND sk IS NOT ?4 ORDER BY sk DESC")
        }
        (Source::Index, Order::OldestFirst) => {
            "SELECT pk, sk, ipk, isk FROM items WHERE ipk = ?1 AND isk BETWEEN ?2 AND ?3
                AND (isk IS NOT ?4 OR (pk, sk) > (?5, ?6)) ORDER BY isk, pk, sk"
        }
        (Source::Index, Order::NewestFirst) => {
            "SELECT pk, sk, ipk, isk FROM items WHERE ipk = ?1 AND isk BETWEEN ?2 AND ?3
                AND (isk IS NOT ?4 OR (pk, sk) < (?5, ?6)) ORDER BY isk DESC, pk DESC, sk DESC"
        }
    }
}

#[derive(Debug, derive_more::From)]
pub(super) enum WriteError {
    ConditionFailed,
    Sqlite(rusqlite::Error),
}

#[derive(Clone, Copy)]
pub(super) struct Rows<'a>(pub(super) &'a Connection);

impl Rows<'_> {
    pub(super) fn create(self) -> Result<()> {
        self.0.set_prepared_statement_cache_capacity(32);
        self.0.execute_batch(SCHEMA)
    }

    pub(super) fn get(self, key: &Key) -> Result<Option<Item>> {
        let mut select = self.0.prepare_cached(select_items!("WHERE pk = ? AND sk = ?"))?;
        select.query_row([&key.partition, &key.sort], item_of).optional()
    }

    /// In one transaction, which takes SQLite's locks once.
    pub(super) fn get_many(self, keys: &BTreeSet<Key>) -> Result<Vec<Item>> {
        self.in_transaction(|| keys.iter().filter_map(|key| self.get(key).transpose()).collect())
    }

    pub(super) fn page(self, query: &Query<'_>) -> Result<ItemPage> {
        let last_sort = query.after.map(|after| after.index_key.as_ref().unwrap_or(&after.key).sort.as_str());
        let (from, to) = match query.order {
            Order::OldestFirst => (last_sort.unwrap_or(query.from), query.to),
            Order::NewestFirst => (query.from, last_sort.unwrap_or(query.to)),
        };
        let last_key = query.after.map(|after| &after.key);
        let values = params![
            query.partition,
            from,
            to,
            last_sort,
            last_key.map(|key| &key.partition),
            last_key.map(|key| &key.sort)
        ];
        let mut select = self.0.prepare_cached(page_statement(query.source, query.order))?;
        let used = select.parameter_count();
        let (mut page, mut bytes) = (ItemPage::default(), 0);
        for item in select.query_map(&values[..used], if query.source == Source::Table { item_of } else { keys_of })? {
            let item = item?;
            bytes += item.size();
            if page.items.len() + 1 >= query.limit || bytes >= MAX_PAGE_BYTES {
                page.next = Some(Position::of(&item, query.source));
            }
            page.items.push(item);
            if page.next.is_some() {
                break;
            }
        }
        Ok(page)
    }

    pub(super) fn write(self, actions: &[Action]) -> Result<(), WriteError> {
        self.in_transaction(|| actions.iter().try_for_each(|action| self.apply(action)))
    }

    /// Looks at `count` rows from the `first` on. Returns the next one, if there is any.
    pub(super) fn delete_expired(self, first: i64, count: i64, now: Time) -> Result<Option<i64>> {
        let end = first + count;
        self.0
            .execute("DELETE FROM items WHERE rowid >= ? AND rowid < ? AND ttl <= ?", [first, end, now.timestamp()])?;
        self.0.query_row("SELECT min(rowid) FROM items WHERE rowid >= ?", [end], |row| row.get(0))
    }

    pub(super) fn put(self, item: &Item) -> Result<()> {
        let Item { key, index_key, revision, format, expires_at, body, numbers } = item;
        let numbers = (!numbers.is_empty()).then(|| serde_json::json!(numbers).to_string());
        let (index_partition, index_sort) = index_key.as_ref().map(|key| (&key.partition, &key.sort)).unzip();
        let (kind, body) = body.as_ref().map(|(kind, text)| (<&str>::from(kind), text)).unzip();
        let revision = revision.map(|revision| revision.0.cast_signed());
        let mut upsert = self.0.prepare_cached(
            "INSERT INTO items VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (pk, sk) DO UPDATE
                SET ipk = ?3, isk = ?4, rev = ?5, format = ?6, ttl = ?7, numbers = ?8, kind = ?9, body = ?10",
        )?;
        let values = params![
            key.partition,
            key.sort,
            index_partition,
            index_sort,
            revision,
            format,
            expires_at,
            numbers,
            kind,
            body
        ];
        upsert.execute(values).map(drop)
    }

    fn apply(self, action: &Action) -> Result<(), WriteError> {
        match action {
            Action::Put(item, condition) => {
                self.require(&item.key, *condition)?;
                self.put(item)?;
            }
            Action::Delete(key, condition) => {
                self.require(key, *condition)?;
                self.0
                    .prepare_cached("DELETE FROM items WHERE pk = ? AND sk = ?")?
                    .execute([&key.partition, &key.sort])?;
            }
            Action::Check(key, revision) => self.require(key, Condition::Revision(*revision))?,
            Action::Add { key, steps, revision, index_key } => {
                let mut item = self.get(key)?.unwrap_or_else(|| Item { key: key.clone(), ..Item::default() });
                for &(name, step) in steps {
                    let number = item.numbers.entry(name.to_owned()).or_default();
                    *number = number.saturating_add(step);
                }
                self.put(&Item { revision: Some(*revision), index_key: index_key.clone().or(item.index_key), ..item })?;
            }
        }
        Ok(())
    }

    fn require(self, key: &Key, condition: Condition) -> Result<(), WriteError> {
        let Condition::Revision(expected) = condition else { return Ok(()) };
        let mut select = self.0.prepare_cached("SELECT rev FROM items WHERE pk = ? AND sk = ?")?;
        let stored = select.query_row([&key.partition, &key.sort], |row| revision_at(row, 0)).optional()?.flatten();
        if stored == expected { Ok(()) } else { Err(WriteError::ConditionFailed) }
    }

    /// rusqlite's own transactions prepare their statements anew each time.
    fn in_transaction<T, E: From<rusqlite::Error>>(self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let run = |statement| self.0.prepare_cached(statement)?.execute([]);
        run("BEGIN")?;
        let result = work().and_then(|value| Ok(run("COMMIT").map(|_| value)?));
        if !self.0.is_autocommit() {
            run("ROLLBACK")?;
        }
        result
    }
}

fn keys_of(row: &Row<'_>) -> Result<Item> {
    let index_key = row.get::<_, Option<String>>(2)?.zip(row.get(3)?).map(|(partition, sort)| Key { partition, sort });
    Ok(Item { key: Key { partition: row.get(0)?, sort: row.get(1)? }, index_key, ..Item::default() })
}

fn item_of(row: &Row<'_>) -> Result<Item> {
    let unreadable = |column, cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, cause);
    let numbers = row.get_ref(7)?.as_str_or_null()?.map(serde_json::from_str).transpose();
    let kind = row.get_ref(8)?.as_str_or_null()?.map(str::parse::<BodyKind>).transpose();
    Ok(Item {
        revision: revision_at(row, 4)?,
        format: row.get(5)?,
        expires_at: row.get(6)?,
        numbers: numbers.map_err(|cause| unreadable(7, cause.into()))?.unwrap_or_default(),
        body: kind.map_err(|cause| unreadable(8, cause.into()))?.zip(row.get(9)?),
        ..keys_of(row)?
    })
}

fn revision_at(row: &Row<'_>, column: usize) -> Result<Option<Revision>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(|bits| Revision(bits.cast_unsigned())))
}
