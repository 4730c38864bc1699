//! The limiter's grants on disk: one line each, `agent milliseconds`, written before the request leaves.
//! A line `spent milliseconds` says that nothing may be granted until then.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crawler_domain::{AgentId, Time, Usage};
use crawler_engine::Limits;

const MIN_LINES_TO_COMPACT: usize = 10_000;

const SPENT: &str = "spent";

#[derive(Default)]
pub(crate) struct LastHour {
    pub(crate) grants: Vec<(AgentId, Time)>,
    pub(crate) spent_until: Time,
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    lines_until_compaction: usize,
}

impl Journal {
    /// The process that made the grants is gone, so none counts from later than `now`.
    pub(crate) fn read(path: &Path, saved: Option<&Usage>, now: Time) -> io::Result<LastHour> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        // Lines stay until the file is rewritten, so there are never fewer than the table has heard of.
        let recent = saved.filter(|usage| now - usage.as_of < Limits::WINDOW);
        let known_requests: u64 =
            recent.iter().flat_map(|usage| &usage.agents).map(|agent| u64::from(agent.meter.used_in_hour)).sum();
        let is_whole =
            |hour: &LastHour| hour.grants.len() as u64 >= known_requests || hour.spent_until > Time::UNIX_EPOCH;
        let Some(mut hour) = parse(&String::from_utf8_lossy(&bytes)).filter(is_whole) else {
            tracing::warn!("{} is damaged, so this hour's requests are assumed to be spent", path.display());
            return Ok(LastHour { grants: Vec::new(), spent_until: now + Limits::WINDOW });
        };
        hour.grants = hour
            .grants
            .into_iter()
            .map(|(agent, at)| (agent, at.min(now)))
            .filter(|&(_, at)| now - at < Limits::WINDOW)
            .collect();
        hour.spent_until =
            if now < hour.spent_until { hour.spent_until.min(now + Limits::WINDOW) } else { Time::UNIX_EPOCH };
        Ok(hour)
    }

    pub(crate) fn rewrite(
        path: &Path,
        spent_until: Time,
        entries: impl Iterator<Item = (AgentId, Time)>,
    ) -> io::Result<Self> {
        let spent = (spent_until > Time::UNIX_EPOCH).then(|| line(SPENT, spent_until));
        let lines: Vec<_> = spent.into_iter().chain(entries.map(|(agent, at)| line(agent, at))).collect();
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
            *self = Self::rewrite(&self.path, Time::UNIX_EPOCH, live)?;
        }
        self.lines_until_compaction -= 1;
        // Half a line, as a full disk may leave, must not be followed by more.
        self.file.write_all(line(agent, at).as_bytes()).inspect_err(|_| self.lines_until_compaction = 0)
    }
}

/// Nothing, if the text is garbled. A torn last line belongs to a request that never left.
fn parse(text: &str) -> Option<LastHour> {
    let (whole, torn) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
    let mut hour = LastHour::default();
    for line in whole.lines() {
        let (subject, millis) = line.split_once(' ')?;
        let time = Time::from_timestamp_millis(millis.parse().ok()?)?;
        if subject == SPENT {
            hour.spent_until = time;
        } else {
            hour.grants.push((subject.parse().ok()?, time));
        }
    }
    torn.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ').then_some(hour)
}

fn line(agent: impl Display, at: Time) -> String {
    format!("{agent} {}\n", at.timestamp_millis())
}
