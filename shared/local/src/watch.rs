//! Remembers trouble with the disk in memory, since it cannot be written down.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// Something is written every ten seconds, so a disk that stays full keeps renewing its trouble.
const WRITE_TROUBLE_LASTS: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct DiskWatch {
    /// Damage does not heal, so it stays until the next start.
    damage: Mutex<Option<String>>,
    failed_write: Mutex<Option<(Instant, String)>>,
}

impl DiskWatch {
    pub(crate) fn note_damage(&self, cause: &impl Display) {
        *self.damage.lock() = Some(format!("the database cannot be read: {cause}"));
    }

    pub(crate) fn note_failed_write(&self, what: &str, cause: &impl Display) {
        *self.failed_write.lock() = Some((Instant::now(), format!("{what} cannot be written: {cause}")));
    }

    pub(crate) fn trouble(&self) -> Option<String> {
        let recent = self.failed_write.lock().clone().filter(|(at, _)| at.elapsed() < WRITE_TROUBLE_LASTS);
        self.damage.lock().clone().or(recent.map(|(_, cause)| cause))
    }
}
