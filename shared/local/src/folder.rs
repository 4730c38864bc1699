//! The data folder: its format, its lock and its keys.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crawler_store::{FORMAT_VERSION, StoreError};

use crate::{LocalError, error::AtPath};

pub(crate) const FORMAT: &str = "format";
pub(crate) const DATABASE: &str = "crawler.db";
pub(crate) const JOURNAL: &str = "requests.log";
pub(crate) const ARCHIVE: &str = "archive";
pub(crate) const TOKEN_KEY: &str = "token-key";
/// Left by a restore, until the table has been told of it.
pub(crate) const RESTORED: &str = "restored";
/// There while a restore is under way, and after one that was cut short.
pub(crate) const RESTORING: &str = "restoring";
/// How the name of a scratch folder begins.
const SCRATCH: &str = ".tmp";
pub(crate) const API_KEY: &str = "api-key";

/// A folder that no other process holds. The lock goes with the process, however that ends.
pub(crate) struct DataFolder {
    root: PathBuf,
    format: Option<u32>,
    _lock: File,
}

impl DataFolder {
    pub(crate) fn open(root: &Path) -> Result<Self, LocalError> {
        // Before anything is written, so that a newer release's data is left exactly as it is.
        let format = read_format(&root.join(FORMAT))?;
        // A restore of format 2 that was cut short left only its scratch folder.
        if root.join(RESTORING).exists() || (format.is_none() && scratch_folders(root).next().is_some()) {
            let advice = "a restore into it has not finished; empty it, and run crawlctl restore again";
            return Err(LocalError::file(root, advice));
        }
        create_private_folder(root).at(root)?;
        let lock = private_file().create(true).truncate(false).open(root.join("lock")).at(root)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(LocalError::file(root, "another crawlctl serve is using this data folder"));
            }
            locked => locked.at(root)?,
        }
        // A backup that was cut short has left its copy of the database.
        scratch_folders(root).try_for_each(fs::remove_dir_all).at(root)?;
        Ok(Self { root: root.to_owned(), format, _lock: lock })
    }

    /// Whether a database has been made in it before.
    pub(crate) fn is_in_use(&self) -> bool {
        self.format.is_some()
    }

    /// From here on an older release refuses the folder, and this one expects a database in it.
    pub(crate) fn mark_format(&self) -> Result<(), LocalError> {
        if self.format == Some(FORMAT_VERSION) { Ok(()) } else { self.write_whole(FORMAT, &FORMAT_VERSION.to_string()) }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The key in the file `name`: 64 hexadecimal digits, made at first use.
    pub(crate) fn key(&self, name: &str) -> Result<String, LocalError> {
        let path = self.path(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let mut bytes = [0u8; 32];
                getrandom::fill(&mut bytes).at(&path)?;
                let key = hex::encode(bytes);
                self.write_whole(name, &key)?;
                Ok(key)
            }
            Ok(key) if key.trim().len() < 16 => {
                Err(LocalError::file(&path, "it holds no key; delete it to get a new one"))
            }
            key => Ok(key.at(&path)?.trim().to_owned()),
        }
    }

    /// A crash leaves the whole line or no file.
    fn write_whole(&self, name: &str, line: &str) -> Result<(), LocalError> {
        let path = self.path(name);
        let draft = path.with_extension("draft");
        let mut file = private_file().create(true).truncate(true).open(&draft).at(&draft)?;
        writeln!(file, "{line}").and_then(|()| file.sync_data()).and_then(|()| fs::rename(&draft, &path)).at(&path)?;
        File::open(&self.root).and_then(|folder| folder.sync_all()).at(&self.root)
    }
}

fn scratch_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let is_scratch =
        |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(SCRATCH) && entry.path().is_dir();
    entries.filter(is_scratch).map(|entry| entry.path())
}

/// The version in the file, if there is one. A newer one than this release reads is an error.
pub(crate) fn read_format(path: &Path) -> Result<Option<u32>, LocalError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text.at(path)?,
    };
    match text.trim().parse::<u32>() {
        Ok(version) if version > FORMAT_VERSION => Err(LocalError::file(path, StoreError::NewerFormat(version))),
        Ok(version) => Ok(Some(version)),
        Err(_) => Err(LocalError::file(path, "it holds no format version, so this is not a crawler's data folder")),
    }
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub(crate) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true);
    options
}
