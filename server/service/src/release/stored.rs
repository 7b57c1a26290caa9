//! The releases that were made from a page. Each waits as a zip in the data folder, until it is deleted or an erasure removes it.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, SeekFrom};

use tacit_domain::jobs::JobReport;
use tacit_domain::release::{Options, StoredRelease};
use tacit_domain::study::Study;
use tacit_formats::bundle::Bundle;
use tacit_formats::report::checksums::CheckedWriter;

use super::Destination;
use crate::{Actor, Core, Error, Result};

const UNFINISHED: &str = ".unfinished-";

pub async fn make(
    core: &Core,
    actor: &Actor,
    studies: &[Study],
    options: &Options,
) -> Result<JobReport> {
    let folder = core.releases_folder();
    let name = format!("{}-{}", options.name, options.version);
    let path = folder.join(format!("{name}.zip"));
    if path.try_exists()? {
        return Err(Error::conflict(format!(
            "there is a release {name} already; give another version, or delete that one"
        )));
    }
    fs::create_dir_all(&folder)?;
    let file = tempfile::NamedTempFile::with_prefix_in(UNFINISHED, &folder)?;
    let zip = Bundle::zip(Box::new(BufWriter::new(file.reopen()?)) as Box<_>);
    let keep = move || match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() == std::io::ErrorKind::NotFound => {
            Err(Error::conflict(
                "someone’s data was erased while it was written, so it is not kept; start it again",
            ))
        }
        kept => Ok(kept.map(drop).map_err(|failure| failure.error)?),
    };
    let destination = Destination {
        files: CheckedWriter::new(zip, Some(&name)),
        keep: Box::new(keep),
        place: format!("Download {name}.zip under Export, Release."),
    };
    super::write(core, actor, studies, options, destination).await
}

pub fn all(core: &Core) -> Result<Vec<StoredRelease>> {
    let mut releases = Vec::new();
    for path in core.release_files()? {
        let name = path.file_name().unwrap_or_default().display().to_string();
        if !name.starts_with(UNFINISHED) {
            releases.push(StoredRelease {
                name,
                bytes: path.metadata()?.len(),
            });
        }
    }
    Ok(releases)
}

fn path(core: &Core, name: &str) -> Result<std::path::PathBuf> {
    let is_known = all(core)?.iter().any(|release| release.name == name);
    is_known
        .then(|| core.releases_folder().join(name))
        .ok_or_else(|| Error::not_found("release"))
}

/// Opens a release at its end, as a file is that has just been written.
pub fn open(core: &Core, name: &str) -> Result<File> {
    let mut file = File::open(path(core, name)?)?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}

pub fn delete(core: &Core, name: &str) -> Result<()> {
    Ok(fs::remove_file(path(core, name)?)?)
}

/// Removes what a process that died has left. A release that is being written has changed since that one's lease ran out.
pub(super) fn remove_unfinished(core: &Core) -> Result<()> {
    for path in core.release_files()? {
        let is_unfinished = path
            .file_name()
            .is_some_and(|name| name.display().to_string().starts_with(UNFINISHED));
        if is_unfinished
            && path
                .metadata()?
                .modified()?
                .elapsed()
                .is_ok_and(|idle| idle.as_secs() >= 8)
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
