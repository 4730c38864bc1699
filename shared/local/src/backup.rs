//! A data folder as one tar file, and back.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::Path,
};

use crate::{
    LocalError, SqliteTable,
    checksums::Checksums,
    error::AtPath,
    folder::{
        API_KEY, ARCHIVE, DATABASE, DataFolder, FORMAT, JOURNAL, RESTORED, RESTORING, TOKEN_KEY, create_private_folder,
        private_file, read_format,
    },
};

const CHECKSUMS: &str = "SHA256SUMS";
const FIRST_FORMAT_WITH_CHECKSUMS: u32 = 3;

/// Returns the backup as an open file that has no name, so nothing is left behind.
pub(crate) fn back_up(folder: &DataFolder, table: &SqliteTable) -> Result<File, LocalError> {
    let root = folder.path("");
    let scratch = tempfile::tempdir_in(&root).at(&root)?;
    let snapshot = scratch.path().join(DATABASE);
    table.copy_to(&snapshot)?;
    let packer = Packer { tar: tar::Builder::new(tempfile::tempfile_in(&root).at(&root)?), sums: Checksums::default() };
    packer.pack(folder, &snapshot).at(&root)
}

struct Packer {
    tar: tar::Builder<File>,
    sums: Checksums,
}

impl Packer {
    fn pack(mut self, folder: &DataFolder, snapshot: &Path) -> io::Result<File> {
        for name in [FORMAT, TOKEN_KEY, API_KEY, JOURNAL] {
            self.add_if_present(&folder.path(name), name)?;
        }
        self.add_folder(&folder.path(ARCHIVE), ARCHIVE)?;
        self.sums.add(DATABASE, File::open(snapshot)?)?;
        self.append(CHECKSUMS, self.sums.to_string().as_bytes())?;
        // Last, so that a file cut short anywhere lacks it or holds only part of it.
        self.tar.append_path_with_name(snapshot, DATABASE)?;
        let mut file = self.tar.into_inner()?;
        file.rewind()?;
        Ok(file)
    }

    fn add_folder(&mut self, path: &Path, name: &str) -> io::Result<()> {
        for entry in fs::read_dir(path).into_iter().flatten() {
            let entry = entry?;
            let add = if entry.file_type()?.is_dir() { Self::add_folder } else { Self::add_if_present };
            add(self, &entry.path(), &format!("{name}/{}", entry.file_name().display()))?;
        }
        Ok(())
    }

    /// The file is read whole first, because it may be growing and a tar header holds its size.
    fn add_if_present(&mut self, path: &Path, name: &str) -> io::Result<()> {
        let content = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            content => content?,
        };
        self.sums.add(name, content.as_slice())?;
        self.append(name, &content)
    }

    fn append(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        self.tar.append_data(&mut header, name, content)
    }
}

/// Unpacks a backup into a folder that is new or empty, or in which a restore was cut short. On failure it is left empty.
pub fn restore(backup: &Path, root: &Path) -> Result<(), LocalError> {
    let marker = root.join(RESTORING);
    if !marker.exists() && fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(LocalError::file(root, "the folder is not empty; restore into a new one"));
    }
    let file = File::open(backup).at(backup)?;
    create_private_folder(root).at(root)?;
    // While it is there, `serve` refuses the folder.
    let held = private_file().create(true).truncate(false).open(&marker).at(root)?;
    held.try_lock().map_err(|_| LocalError::file(root, "another restore is writing to this folder"))?;
    let restored = empty_but_for(root, &marker).at(root).and_then(|()| fill(root, file, backup));
    if restored.is_err() {
        empty_but_for(root, &marker).at(root)?;
    }
    fs::remove_file(&marker).at(root)?;
    restored
}

fn fill(root: &Path, file: File, backup: &Path) -> Result<(), LocalError> {
    let not_a_backup =
        |cause: String| LocalError::file(backup, format!("it is not a whole backup: {}", cause.escape_debug()));
    let found = unpack(file, root).map_err(|cause| not_a_backup(cause.to_string()))?;
    let format = read_format(&root.join(FORMAT))?.filter(|_| root.join(DATABASE).is_file());
    let format = format.ok_or_else(|| not_a_backup("it holds no database".to_owned()))?;
    let list = root.join(CHECKSUMS);
    if format >= FIRST_FORMAT_WITH_CHECKSUMS || list.exists() {
        let listed = fs::read_to_string(&list).map_err(|_| not_a_backup("it holds no checksums".to_owned()))?;
        if let Some(name) = Checksums::parse(&listed).difference(&found) {
            return Err(not_a_backup(format!("{name} is not as it was saved")));
        }
        fs::remove_file(&list).at(root)?;
    }
    fs::write(root.join(RESTORED), "").at(root)?;
    File::open(root.join(DATABASE)).and_then(|database| database.sync_all()).at(root)
}

fn unpack(backup: impl Read, into: &Path) -> io::Result<Checksums> {
    let mut sums = Checksums::default();
    for entry in tar::Archive::new(backup).entries()? {
        let mut entry = entry?;
        let name = entry.path()?.to_string_lossy().into_owned();
        if entry.header().entry_type().is_file() && entry.unpack_in(into)? && name != CHECKSUMS {
            sums.add(&name, File::open(into.join(name.trim_start_matches('/')))?)?;
        }
    }
    Ok(sums)
}

fn empty_but_for(root: &Path, kept: &Path) -> io::Result<()> {
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.path() != kept {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
