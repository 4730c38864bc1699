//! The limiter's grants on disk: one line each, `agent milliseconds`, written before the request leaves.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crawler_domain::{AgentId, Time};
use crawler_engine::Limits;

const MIN_LINES_TO_COMPACT: usize = 10_000;

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    lines_until_compaction: usize,
}

impl Journal {
    /// The last hour's grants. The process that made them is gone, so none counts from later than `now`.
    pub(crate) fn read(path: &Path, now: Time) -> io::Result<Vec<(AgentId, Time)>> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        // A torn last line belongs to a request that never left.
        let entry = |line: &str| {
            let (agent, millis) = line.split_once(' ')?;
            Some((agent.parse().ok()?, Time::from_timestamp_millis(millis.parse().ok()?)?.min(now)))
        };
        Ok(String::from_utf8_lossy(&bytes)
            .lines()
            .filter_map(entry)
            .filter(|&(_, at)| now - at < Limits::WINDOW)
            .collect())
    }

    pub(crate) fn rewrite(path: &Path, entries: impl Iterator<Item = (AgentId, Time)>) -> io::Result<Self> {
        let lines: Vec<_> = entries.map(|(agent, at)| line(agent, at)).collect();
        let draft = path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(lines.concat().as_bytes())?;
        file.sync_data()?;
        fs::rename(draft, path)?;
        Ok(Self { path: path.to_owned(), file, lines_until_compaction: lines.len().max(MIN_LINES_TO_COMPACT) })
    }

    /// `live` is what to keep when the file has grown enough to be rewritten.
    pub(crate) fn append(
        &mut self,
        agent: AgentId,
        at: Time,
        live: impl Iterator<Item = (AgentId, Time)>,
    ) -> io::Result<()> {
        if self.lines_until_compaction == 0 {
            *self = Self::rewrite(&self.path, live)?;
        }
        self.lines_until_compaction -= 1;
        self.file.write_all(line(agent, at).as_bytes())
    }
}

fn line(agent: AgentId, at: Time) -> String {
    format!("{agent} {}\n", at.timestamp_millis())
}
