//! SQLite's file, and the copies that are kept of it before an upgrade.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use sqlx::SqlitePool;

use super::Result;

/// Stands between the database's file name and its schema version in the name of a copy.
const COPY_INFIX: &str = ".before-upgrade-";

/// Makes an empty file that only its owner can read, because it will hold Prolific ids.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Fails unless a file beside the database can grow a little longer than the database's log is.
pub(super) fn try_growing(database: &Path) -> io::Result<()> {
    const ROOM_FOR_SAVES: usize = 1 << 18;
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    let mut file = tempfile::tempfile_in(database.with_file_name("."))?;
    file.seek(SeekFrom::Start(
        fs::metadata(log).map_or(0, |log| log.len()),
    ))?;
    file.write_all(&vec![1; ROOM_FOR_SAVES])
}

/// Copies the database, whose schema has this version, into a file beside it.
pub(super) async fn copy(readers: &SqlitePool, version: usize) -> Result<PathBuf> {
    let mut path = readers
        .connect_options()
        .get_filename()
        .as_os_str()
        .to_owned();
    path.push(format!("{COPY_INFIX}{version}"));
    let path = PathBuf::from(path);
    // The copy gets its name only once it is whole. An interrupted upgrade may have left this file.
    let partial = path.with_added_extension("partial");
    fs::remove_file(&partial).ok();
    let file = create_private(&partial)?;
    let copied = sqlx::query("VACUUM INTO $1")
        .bind(partial.to_string_lossy())
        .execute(readers)
        .await;
    copied.inspect_err(|_| drop(fs::remove_file(&partial)))?;
    file.sync_all()?;
    fs::rename(&partial, &path)?;
    Ok(path)
}

/// Lists the copies that upgrades have left in this folder.
pub fn upgrade_copies(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut copies = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().contains(COPY_INFIX) {
            copies.push(entry.path());
        }
    }
    copies.sort();
    Ok(copies)
}
