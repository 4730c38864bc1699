//! Tables for people and JSON for scripts.

use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};
use crawler_contract::shortened;
use serde::Serialize;

use crate::cell::{Cell, Cells};

const MAX_CELL_CHARS: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Output {
    is_json: bool,
}

impl Output {
    pub(crate) fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    pub(crate) fn is_json(self) -> bool {
        self.is_json
    }

    /// A line for people. Scripts get none.
    pub(crate) fn say(self, line: impl AsRef<str>) -> Result<()> {
        if self.is_json { Ok(()) } else { print(&printable(line.as_ref())) }
    }

    /// The reply for scripts, or a line for people.
    pub(crate) fn done(self, reply: &impl Serialize, line: impl AsRef<str>) -> Result<()> {
        if self.is_json { Self::json(reply) } else { self.say(line) }
    }

    /// For people and scripts alike.
    pub(crate) fn json(reply: &impl Serialize) -> Result<()> {
        // By way of a `Value`, which puts the keys in alphabetical order.
        print(&format!("{:#}", serde_json::to_value(reply)?))
    }

    pub(crate) fn rows<T: Serialize>(self, items: &[T], row_of: fn(&T) -> Cells, if_empty: &str) -> Result<()> {
        let Some(columns) = items.first().filter(|_| !self.is_json).map(row_of) else {
            return self.done(&items, if_empty);
        };
        let mut table = table();
        table.set_header(columns.iter().map(|(title, _)| title));
        for item in items {
            table.add_row(row_of(item).iter().map(|(_, cell)| shortened(&printable(cell.as_str()), MAX_CELL_CHARS)));
        }
        for (column, (_, cell)) in table.column_iter_mut().zip(columns) {
            match cell {
                Cell::Number(_) => column.set_cell_alignment(CellAlignment::Right),
                Cell::Id(_) => drop(column.set_constraint(ColumnConstraint::ContentWidth)),
                Cell::Text(_) => {}
            }
        }
        print(&table.trim_fmt())
    }

    pub(crate) fn record<T: Serialize>(self, item: &T, lines_of: fn(&T) -> Cells) -> Result<()> {
        if self.is_json {
            return self.done(item, "");
        }
        let mut table = table();
        table.add_rows(lines_of(item).iter().map(|(title, cell)| [(*title).to_owned(), printable(cell.as_str())]));
        print(&table.trim_fmt())
    }
}

fn table() -> Table {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table
}

fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Sellers' text must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}
