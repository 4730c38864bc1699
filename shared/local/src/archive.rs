//! Raw responses as files: `{kind}/{day}/{name}`.

use std::{fs, io, path::PathBuf, sync::Arc};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::{NaiveDate, TimeDelta};
use crawler_engine::{Archive, ServiceError};

use crate::watch::DiskWatch;

const RETENTION: TimeDelta = TimeDelta::days(30);

pub(crate) struct FolderArchive {
    pub(crate) root: PathBuf,
    pub(crate) watch: Arc<DiskWatch>,
}

impl FolderArchive {
    pub(crate) fn delete_expired(&self, today: NaiveDate) -> io::Result<()> {
        for kind in fs::read_dir(&self.root).into_iter().flatten() {
            for day in fs::read_dir(kind?.path())? {
                let day = day?;
                let date = day.file_name().to_str().and_then(|name| name.parse::<NaiveDate>().ok());
                if date.is_some_and(|date| today - date > RETENTION) {
                    fs::remove_dir_all(day.path())?;
                }
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Archive for FolderArchive {
    async fn put(&self, key: &str, body: Bytes) -> Result<(), ServiceError> {
        let path = self.root.join(key);
        let in_a_new_folder = |_| {
            fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            fs::write(&path, &body)
        };
        let written = fs::write(&path, &body).or_else(in_a_new_folder);
        written
            .inspect_err(|cause| self.watch.note_failed_write("the archive", cause))
            .map_err(|cause| ServiceError::new("the archive", cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn responses_are_kept_for_thirty_days() {
        let folder = tempfile::tempdir().unwrap();
        let archive = FolderArchive { root: folder.path().to_owned(), watch: Arc::default() };
        let (expired, kept) = ("changes/2026-01-01/a.json", "changes/2026-01-02/a.json");
        for key in [expired, kept] {
            archive.put(key, "{}".into()).await.unwrap();
        }
        archive.delete_expired("2026-02-01".parse().unwrap()).unwrap();
        assert_eq!([expired, kept].map(|key| folder.path().join(key).exists()), [false, true]);
    }
}
