//! Why a file was refused.

use std::fmt;

use crawler_contract::{FileFault, RowFault};

const MAX_FAULTS_KEPT: usize = 20;

/// Its first few faults, and how many `more` it has.
#[derive(Debug, Default, thiserror::Error)]
pub struct BadFile {
    pub faults: Vec<RowFault>,
    pub more: usize,
}

impl BadFile {
    pub(crate) fn at(row: usize, fault: FileFault) -> Self {
        Self { faults: vec![RowFault { row: Some(row), fault }], more: 0 }
    }

    pub(crate) fn add(&mut self, row: usize, fault: FileFault) {
        if self.faults.len() < MAX_FAULTS_KEPT {
            self.faults.push(RowFault { row: Some(row), fault });
        } else {
            self.more += 1;
        }
    }
}

impl From<FileFault> for BadFile {
    fn from(fault: FileFault) -> Self {
        Self { faults: vec![RowFault { row: None, fault }], more: 0 }
    }
}

impl fmt::Display for BadFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |RowFault { row, fault }: &RowFault| {
            row.map_or_else(|| fault.to_string(), |row| format!("row {row}: {fault}"))
        };
        let rest = (self.more > 0).then(|| format!("and {} more rows", self.more));
        f.write_str(&self.faults.iter().map(line).chain(rest).collect::<Vec<_>>().join("\n"))
    }
}
