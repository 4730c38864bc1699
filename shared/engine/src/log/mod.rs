//! Gives every event its number in the log.

mod backfill;
mod sequencer;

pub(crate) use self::sequencer::{Progress, Sequencer};
