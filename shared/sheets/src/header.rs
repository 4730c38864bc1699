//! Which row is the header, and which column holds which field.

use std::{cmp::Reverse, collections::BTreeMap};

use crawler_contract::FileFault;

use crate::{
    BadFile,
    row::{Row, bare_word},
};

/// Titles are written as [`bare_word`] leaves them.
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) titles: &'static [&'static str],
    /// These may mean something else, so they count only if no column has one of `titles`.
    pub(crate) vague_titles: &'static [&'static str],
}

impl Field {
    fn has_title(&self, title: &str) -> bool {
        self.name.eq_ignore_ascii_case(title) || self.titles.contains(&title)
    }
}

/// What one kind of file holds.
pub(crate) struct Layout {
    /// The first is the key, which tells one row from another.
    pub(crate) fields: &'static [Field],
}

impl Layout {
    pub(crate) fn key(&self) -> &'static str {
        self.fields[0].name
    }

    /// The place of the first row that names the key and the most fields, and how many those are. A title above the
    /// header may happen to be a field's name.
    pub(crate) fn find_header(&self, rows: &[Row]) -> Option<(usize, usize)> {
        let named_in = |row: &Row| {
            let titles: Vec<_> = row.cells.iter().map(|(_, title)| bare_word(title)).collect();
            let is_named = |field: &&Field| {
                titles.iter().any(|title| field.has_title(title) || field.vague_titles.contains(&title.as_str()))
            };
            is_named(&&self.fields[0]).then(|| self.fields.iter().filter(is_named).count().min(titles.len()))
        };
        let candidates = rows.iter().enumerate().filter_map(|(place, row)| Some((place, named_in(row)?)));
        candidates.min_by_key(|&(_, named)| Reverse(named))
    }

    /// Each field's column.
    pub(crate) fn columns(&self, header: &Row) -> Result<BTreeMap<&'static str, usize>, BadFile> {
        let titles: Vec<_> = header.cells.iter().map(|(column, title)| (*column, bare_word(title))).collect();
        let mut columns = BTreeMap::new();
        for field in self.fields {
            let mut named = titles.iter().filter(|(_, title)| field.has_title(title));
            let is_free = |column: &usize| !columns.values().any(|taken| taken == column);
            let vague = |wanted: &&str| titles.iter().find(|(column, title)| title == wanted && is_free(column));
            let found = named.next().or_else(|| field.vague_titles.iter().find_map(vague));
            if named.next().is_some() {
                return Err(BadFile::at(header.number, FileFault::ColumnTwice { column: field.name.to_owned() }));
            }
            columns.extend(found.map(|&(column, _)| (field.name, column)));
        }
        Ok(columns)
    }
}
