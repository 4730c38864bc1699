//! Formats 1 and 2 kept the table as a DynamoDB emulator does: each item as DynamoDB's JSON, in a table called `crawler`.
//!
//! The items are copied into a new file, which takes the old one's place in one rename once it is whole and on the disk.
//! Until then the old file holds everything, so a kill or a full disk costs only the time.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use crawler_store::Item;
use rusqlite::Connection;
use serde::Deserialize;

use super::rows::Rows;
use crate::{LocalError, error::AtPath};

const ITEMS_A_PROGRESS_LINE: usize = 50_000;

#[derive(Deserialize)]
enum Attribute {
    S(String),
    N(String),
}

pub(crate) fn needs_migration(path: &Path) -> Result<bool, LocalError> {
    let is_old = || Connection::open(path)?.table_exists(None, "crawler");
    Ok(path.exists() && is_old().at(path)?)
}

pub(super) fn migrate_if_old(path: &Path) -> Result<(), LocalError> {
    if !needs_migration(path)? {
        return Ok(());
    }
    let draft = beside(path, ".new");
    migrate(path, &draft).map_err(|cause| {
        // It may be what has filled the disk.
        remove_if_present(&draft).ok();
        let advice = "Nothing is lost. It needs free space of the database's own size; start again once it has that";
        LocalError::file(path, format!("it could not be upgraded: {cause:#}. {advice}"))
    })
}

fn migrate(path: &Path, draft: &Path) -> Result<()> {
    remove_if_present(draft)?;
    let old = Connection::open(path)?;
    // This folds the write-ahead log in and deletes it. Left behind, it would be replayed onto the new file.
    let mode: String = old.query_row("PRAGMA journal_mode = DELETE", [], |row| row.get(0))?;
    ensure!(mode == "delete", "another program has it open");
    let new = Connection::open(draft)?;
    new.execute_batch("PRAGMA journal_mode = OFF; BEGIN")?;
    Rows(&new).create()?;
    copy_items(&old, Rows(&new))?;
    new.execute_batch("COMMIT")?;
    drop((old, new));
    File::open(draft)?.sync_all()?;
    fs::rename(draft, path)?;
    File::open(path.parent().filter(|folder| folder != &"").unwrap_or(Path::new(".")))?.sync_all()?;
    Ok(())
}

fn copy_items(old: &Connection, new: Rows<'_>) -> Result<()> {
    let total: i64 = old.query_row("SELECT count(*) FROM crawler", [], |row| row.get(0))?;
    let mut select = old.prepare("SELECT item_json FROM crawler ORDER BY pk, sk")?;
    for (copied, json) in select.query_map([], |row| row.get::<_, String>(0))?.enumerate() {
        if copied % ITEMS_A_PROGRESS_LINE == 0 {
            tracing::info!("upgrading the database: {copied} of {total} items");
        }
        new.put(&item_of(&json?).with_context(|| format!("item {} of {total} is damaged", copied + 1))?)?;
    }
    tracing::info!("upgrading the database: {total} of {total} items");
    Ok(())
}

fn item_of(json: &str) -> Result<Item> {
    let (mut texts, mut numbers) = (BTreeMap::new(), BTreeMap::new());
    for (name, value) in serde_json::from_str::<BTreeMap<String, Attribute>>(json)? {
        match value {
            Attribute::S(text) => drop(texts.insert(name, text)),
            Attribute::N(number) => drop(numbers.insert(name, number.parse::<i64>()?)),
        }
    }
    Item::from_attributes(texts, numbers).context("it has no key")
}

/// The file whose name is that of `path` and then `suffix`.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
