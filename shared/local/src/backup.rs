//! A data folder as one tar file, and back.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::Path,
};

use crate::{
    Database, LocalError,
    error::AtPath,
    folder::{
        API_KEY, ARCHIVE, DATABASE, DataFolder, FORMAT, JOURNAL, RESTORED, TOKEN_KEY, create_private_folder,
        read_format,
    },
};

/// Returns the backup as an open file that has no name, so nothing is left behind.
pub(crate) fn back_up(folder: &DataFolder, database: &Database) -> Result<File, LocalError> {
    let root = folder.path("");
    let scratch = tempfile::tempdir_in(&root).at(&root)?;
    let snapshot = scratch.path().join(DATABASE);
    database.copy_to(&snapshot)?;
    write_tar(folder, &snapshot).at(&root)
}

fn write_tar(folder: &DataFolder, snapshot: &Path) -> io::Result<File> {
    let mut tar = tar::Builder::new(tempfile::tempfile_in(folder.path(""))?);
    for name in [FORMAT, TOKEN_KEY, API_KEY, JOURNAL] {
        append_if_present(&mut tar, &folder.path(name), Path::new(name))?;
    }
    append_folder(&mut tar, &folder.path(ARCHIVE), Path::new(ARCHIVE))?;
    // Last, so that a file cut short anywhere lacks it or holds only part of it.
    tar.append_path_with_name(snapshot, DATABASE)?;
    let mut file = tar.into_inner()?;
    file.rewind()?;
    Ok(file)
}

fn append_folder(tar: &mut tar::Builder<File>, path: &Path, name: &Path) -> io::Result<()> {
    for entry in fs::read_dir(path).into_iter().flatten() {
        let entry = entry?;
        let append = if entry.file_type()?.is_dir() { append_folder } else { append_if_present };
        append(tar, &entry.path(), &name.join(entry.file_name()))?;
    }
    Ok(())
}

/// The file is read whole first, because it may be growing and a tar header holds its size.
fn append_if_present(tar: &mut tar::Builder<File>, path: &Path, name: &Path) -> io::Result<()> {
    let content = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        content => content?,
    };
    let mut header = tar::Header::new_gnu();
    header.set_size(content.len() as u64);
    header.set_mode(0o600);
    tar.append_data(&mut header, name, content.as_slice())
}

/// Unpacks a backup into a folder that is new or empty. On failure the folder is left as it was.
pub fn restore(backup: &Path, root: &Path) -> Result<(), LocalError> {
    if fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(LocalError::file(root, "the folder is not empty; restore into a new one"));
    }
    let file = File::open(backup).at(backup)?;
    create_private_folder(root).at(root)?;
    let scratch = tempfile::tempdir_in(root).at(root)?;
    let not_a_backup =
        |cause: &dyn std::fmt::Display| LocalError::file(backup, format!("it is not a whole backup: {cause}"));
    unpack(file, scratch.path()).map_err(|cause| not_a_backup(&cause.to_string().escape_debug()))?;
    if read_format(&scratch.path().join(FORMAT))?.is_none() || !scratch.path().join(DATABASE).is_file() {
        return Err(not_a_backup(&"it holds no database"));
    }
    fs::write(scratch.path().join(RESTORED), "").at(root)?;
    for entry in fs::read_dir(scratch.path()).at(root)? {
        let entry = entry.at(root)?;
        fs::rename(entry.path(), root.join(entry.file_name())).at(root)?;
    }
    Ok(())
}

fn unpack(backup: impl Read, into: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(backup).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            entry.unpack_in(into)?;
        }
    }
    Ok(())
}
