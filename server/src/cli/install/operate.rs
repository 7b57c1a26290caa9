//! `tacit backup`, `restore` and `doctor`.

use std::fs::{File, Metadata};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tacit_domain::words::plural;
use tacit_formats::results::report::terminal_table;
use tacit_service::Core;
use tacit_service::install::backup::{self, Contents};
use tacit_service::install::doctor;

use super::serve::NO_BUNDLE;
use crate::cli::console::print;
use crate::cli::input::cannot_read;
use crate::cli::output::Output;
use crate::http::{HAS_BUNDLE, PublicUrl};

pub(crate) async fn backup(core: &Core, path: &Path, allow_missing_photos: bool) -> Result<()> {
    let write = async {
        require_replaceable(path)?;
        let mut file = Output::private(path)?;
        let contents = backup::write(core, file.as_file()).await?;
        ensure!(
            contents.missing_photos == 0 || allow_missing_photos,
            "it would lack {}, missing or damaged in the storage, which `tacit doctor` names. Is --images-url the server’s? If they are lost, add --allow-missing-photos",
            plural(contents.missing_photos, "photo")
        );
        ensure!(
            contents.missing_sound_files == 0 || allow_missing_photos,
            "it would lack {} of recordings, missing or damaged in the storage, which `tacit doctor` names. If they are lost, add --allow-missing-photos",
            plural(contents.missing_sound_files, "file")
        );
        file.finish().map(|()| contents)
    };
    let contents = write
        .await
        .with_context(|| format!("cannot write {}", path.display()))?;
    tell!("Wrote {} to {}.", describe(contents), path.display());
    Ok(())
}

/// Keeps a slip from replacing the database, or a zip of photos.
fn require_replaceable(path: &Path) -> Result<()> {
    let existing = path.metadata().ok();
    ensure!(
        path != Path::new("-") && existing.as_ref().is_none_or(Metadata::is_file),
        "a backup needs a file"
    );
    if existing.is_some_and(|file| file.len() > 0) {
        ensure!(
            backup::is_backup(File::open(path)?),
            "it exists, and is not a backup"
        );
    }
    Ok(())
}

pub(crate) async fn restore(core: &Core, path: &Path) -> Result<()> {
    let file = File::open(path).with_context(|| cannot_read(path))?;
    let contents = backup::restore(core, file)
        .await
        .with_context(|| format!("cannot restore {}", path.display()))?;
    tell!("Restored {}.", describe(contents));
    Ok(())
}

pub(crate) fn copy_notice(copy: &Path) -> String {
    format!(
        "{} holds the database as it was before an upgrade. Delete it once all is well. The next erasure, purge or deletion of a study with participants’ data does so too.",
        copy.display()
    )
}

fn describe(
    Contents {
        rows,
        photos,
        missing_photos,
        sound_files,
        missing_sound_files,
    }: Contents,
) -> String {
    let lack = (missing_photos > 0)
        .then(|| format!(" (the backup lacks {})", plural(missing_photos, "photo")));
    let sound = match (sound_files, missing_sound_files) {
        (0, 0) => String::new(),
        (_, 0) => format!(", with {} of recordings", plural(sound_files, "file")),
        _ => format!(
            ", with {} of recordings (the backup lacks {missing_sound_files})",
            plural(sound_files, "file")
        ),
    };
    format!(
        "{} and {}{}{sound}",
        plural(rows, "row"),
        plural(photos, "photo"),
        lack.unwrap_or_default()
    )
}

pub(crate) async fn doctor(core: &Core, public_url: Option<PublicUrl>) -> Result<()> {
    let row =
        |state: &str, what: &str, found: String| vec![state.to_owned(), what.to_owned(), found];
    let mut rows = Vec::new();
    for (what, found) in doctor::examine(core).await {
        rows.push(found.map_or_else(
            |fault| row("FAULT", what, format!("{fault:#}")),
            |found| row("ok", what, found),
        ));
    }
    let faults = rows.iter().filter(|row| row[0] != "ok").count();
    rows.push(if HAS_BUNDLE {
        row("ok", "build", "it has the browser bundle".into())
    } else {
        row("warning", "build", NO_BUNDLE.into())
    });
    for copy in core.upgrade_copies()? {
        rows.push(row("warning", "old copy", copy_notice(&copy)));
    }
    rows.push(match public_url {
        Some(url) if url.is_https() => row("ok", "public URL", url.to_string()),
        _ => row(
            "warning",
            "public URL",
            "real workers need an https address in TACIT_PUBLIC_URL".into(),
        ),
    });
    print(terminal_table(
        row("state", "check", "finding".into()),
        rows,
    ))?;
    ensure!(faults == 0, "found {}", plural(faults, "fault"));
    Ok(())
}
