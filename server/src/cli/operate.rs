//! `tacit backup`, `restore` and `doctor`.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tacit_app::domain::words::plural;

use super::output::Output;
use super::serve::NO_BUNDLE;
use super::{cannot_read, print};
use crate::formats::report::terminal_table;
use crate::http::{HAS_BUNDLE, PublicUrl};
use crate::service::backup::{self, Contents};
use crate::service::{Core, doctor};

pub(super) async fn backup(core: &Core, path: &Path) -> Result<()> {
    let write = async {
        let mut file = Output::private(path)?;
        let contents = backup::write(core, file.as_file()).await?;
        file.finish().map(|()| contents)
    };
    let Contents { rows, photos, missing_photos } =
        write.await.with_context(|| format!("cannot write {}", path.display()))?;
    tell!("Wrote {} and {} to {}.", plural(rows, "row"), plural(photos, "photo"), path.display());
    ensure!(
        missing_photos == 0,
        "the backup lacks {}, which could not be found; is --images-url the server’s?",
        plural(missing_photos, "photo")
    );
    Ok(())
}

pub(super) async fn restore(core: &Core, path: &Path) -> Result<()> {
    let file = File::open(path).with_context(|| cannot_read(path))?;
    let Contents { rows, photos, .. } = backup::restore(core, file)
        .await
        .with_context(|| format!("cannot restore {}", path.display()))?;
    tell!("Restored {} and {}.", plural(rows, "row"), plural(photos, "photo"));
    Ok(())
}

pub(super) async fn doctor(core: &Core, public_url: Option<PublicUrl>) -> Result<()> {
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
    rows.push(match public_url {
        Some(url) if url.is_https() => row("ok", "public URL", url.to_string()),
        _ => row(
            "warning",
            "public URL",
            "real workers need an https address in TACIT_PUBLIC_URL".into(),
        ),
    });
    print(terminal_table(row("state", "check", "finding".into()), rows))?;
    ensure!(faults == 0, "found {}", plural(faults, "fault"));
    Ok(())
}
