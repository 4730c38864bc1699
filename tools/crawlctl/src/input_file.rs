//! A file that the user names on the command line.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use crawler_contract::{FileFault, SheetContent};
use crawler_sheets::{BadFile, MAX_FILE_BYTES, decode};
use serde_json::Value;

use crate::output::printable;

const MAX_LEFT_OUT_SHOWN: usize = 20;

/// Its records. What it holds besides is named on standard error.
pub(crate) fn read_sheet<T>(path: &Path, read: fn(&[u8]) -> Result<SheetContent<T>, BadFile>) -> Result<Vec<T>> {
    let SheetContent { items, left_out, unused_columns } = read(&first_bytes(path)?)?;
    if !unused_columns.is_empty() {
        eprintln!("These columns are not used: {}", printable(&unused_columns.join(", ")));
    }
    if !left_out.is_empty() {
        let first = left_out.iter().take(MAX_LEFT_OUT_SHOWN).map(|one| format!("row {} ({})", one.row, one.why));
        let rest =
            (left_out.len() > MAX_LEFT_OUT_SHOWN).then(|| format!("and {} more", left_out.len() - MAX_LEFT_OUT_SHOWN));
        eprintln!("Left out: {}", first.chain(rest).collect::<Vec<_>>().join(", "));
    }
    Ok(items)
}

/// JSON as an editor saves it, in any of the encodings that a spreadsheet may have.
pub(crate) fn read_json(path: &Path) -> Result<Value> {
    let bytes = first_bytes(path)?;
    ensure!(bytes.len() <= MAX_FILE_BYTES, FileFault::TooLarge { max_bytes: MAX_FILE_BYTES });
    serde_json::from_str(&decode(&bytes)?).context("it is not JSON")
}

/// One more than a file may have, so that a larger one is noticed without being read.
fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
