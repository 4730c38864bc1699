//! Exit codes.

use std::{fmt, io, process::ExitCode};

use crate::output::printable;

/// A failure with an exit code of its own.
#[derive(Debug)]
pub(crate) enum Failure {
    PersonNeeded(String),
    ApiUnusable(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::PersonNeeded(message) | Self::ApiUnusable(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Failure {}

pub(crate) fn code(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // The reader, `head` say, has seen enough.
    if error.root_cause().downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
    eprintln!("error: {}", lines.join("\n"));
    ExitCode::from(match error.downcast_ref() {
        Some(Failure::PersonNeeded(_)) => 3,
        Some(Failure::ApiUnusable(_)) => 4,
        None => 1,
    })
}
