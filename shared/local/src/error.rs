//! Why a data folder cannot be opened, backed up or restored. An error about a file names it.

use std::path::{Path, PathBuf};

use crawler_engine::{BadSetting, EngineError};
use crawler_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum LocalError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error(transparent)]
    Setting(#[from] BadSetting),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error("the HTTP client cannot start: {0}")]
    Http(String),
}

impl LocalError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Names the file that a failure is about.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, LocalError>;
}

impl<T, E: ToString> AtPath<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, LocalError> {
        self.map_err(|cause| LocalError::file(path, cause))
    }
}
