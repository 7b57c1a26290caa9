//! `tacit export`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_app::domain::words::plural;
use tempfile::NamedTempFile;

use super::one_of;
use crate::service::exports::{self, Options, Table};
use crate::service::{Core, studies};

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(value_parser = one_of::<Table>())]
    table: Table,
    slug: String,
    #[arg(long, default_value = "csv", value_parser = ["csv"], ignore_case = true)]
    format: String,
    /// For programs: no byte-order mark, and no ' before text that looks like a formula
    #[arg(long)]
    raw: bool,
    /// Add surplus, excluded and unfinished work
    #[arg(long)]
    all: bool,
    /// Write to this file, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let study = studies::get(core, &args.slug).await?;
    let options = Options { all: args.all, raw: args.raw };
    let Some(path) = args.output else {
        exports::write(core, &study, args.table, options, io::stdout()).await?;
        return Ok(());
    };
    let write = async {
        // Such as a pipe or a link, which must not be replaced by a file.
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return Ok(
                exports::write(core, &study, args.table, options, File::create(&path)?).await?
            );
        }
        // Moved into place at the end, so that a failure leaves an earlier file as it was.
        let folder = path.parent().unwrap_or(Path::new("."));
        // By its kind alone, since the message would name the temporary file.
        let mut file =
            NamedTempFile::new_in(folder).map_err(|error| io::Error::from(error.kind()))?;
        let rows = exports::write(core, &study, args.table, options, &mut file).await?;
        file.persist(&path)?;
        anyhow::Ok(rows)
    };
    let rows = write.await.with_context(|| format!("cannot write {}", path.display()))?;
    tell!("Wrote {} to {}.", plural(rows, "row"), path.display());
    Ok(())
}
