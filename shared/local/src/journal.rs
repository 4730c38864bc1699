//! The limiter's grants on disk: one line each, `agent milliseconds`, written before the request leaves.
//! A line `spent milliseconds` says that nothing may be granted until then, and `spent milliseconds n` that each agent
//! counts as having sent `n` more requests until then.

use std::{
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
    pub(crate) unseen: Unseen,
}

/// Requests that each agent may have sent without a line here.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unseen {
    pub(crate) requests: u32,
    /// When the last of them leaves the hour.
    pub(crate) until: Time,
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    unseen: Unseen,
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
        let is_whole = |hour: &LastHour| hour.grants.len() as u64 >= known_requests || hour.unseen.requests > 0;
        let Some(mut hour) = parse(&String::from_utf8_lossy(&bytes)).filter(is_whole) else {
            tracing::warn!("{} is damaged, so this hour's requests are assumed to be spent", path.display());
            return Ok(LastHour {
                grants: Vec::new(),
                unseen: Unseen { requests: u32::MAX, until: now + Limits::WINDOW },
            });
        };
        hour.grants = hour
            .grants
            .into_iter()
            .map(|(agent, at)| (agent, at.min(now)))
            .filter(|&(_, at)| now - at < Limits::WINDOW)
            .collect();
        let until = hour.unseen.until.min(now + Limits::WINDOW);
        hour.unseen = if now < until { Unseen { until, ..hour.unseen } } else { Unseen::default() };
        Ok(hour)
    }

    pub(crate) fn rewrite(
        path: &Path,
        unseen: Unseen,
        entries: impl Iterator<Item = (AgentId, Time)>,
    ) -> io::Result<Self> {
        let spent =
            (unseen.requests > 0).then(|| format!("{SPENT} {} {}\n", unseen.until.timestamp_millis(), unseen.requests));
        let lines: Vec<_> = spent.into_iter().chain(entries.map(|(agent, at)| line(agent, at))).collect();
        let draft = path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(lines.concat().as_bytes())?;
        file.sync_data()?;
        fs::rename(draft, path)?;
        Ok(Self { path: path.to_owned(), file, unseen, lines_until_compaction: lines.len().max(MIN_LINES_TO_COMPACT) })
    }

    pub(crate) fn replace(&mut self, unseen: Unseen, live: impl Iterator<Item = (AgentId, Time)>) -> io::Result<()> {
        *self = Self::rewrite(&self.path, unseen, live)?;
        Ok(())
    }

    /// `live` is what to keep when the file has grown enough to be rewritten.
    pub(crate) fn append(
        &mut self,
        agent: AgentId,
        at: Time,
        live: impl Iterator<Item = (AgentId, Time)>,
    ) -> io::Result<()> {
        if self.lines_until_compaction == 0 {
            let unseen = if at < self.unseen.until + Limits::WINDOW { self.unseen } else { Unseen::default() };
            self.replace(unseen, live)?;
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
        let mut words = line.split(' ');
        let (subject, millis) = (words.next()?, words.next()?);
        let time = Time::from_timestamp_millis(millis.parse().ok()?)?;
        if subject == SPENT {
            hour.unseen = Unseen { requests: words.next().map_or(Ok(u32::MAX), str::parse).ok()?, until: time };
        } else {
            hour.grants.push((subject.parse().ok()?, time));
        }
    }
    torn.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ').then_some(hour)
}

fn line(agent: AgentId, at: Time) -> String {
    format!("{agent} {}\n", at.timestamp_millis())
}
