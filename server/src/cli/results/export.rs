//! `tacit export`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_domain::results::export::{Format, IMAGEFOLDER_NOTE, Options, Table};
use tacit_domain::study::Study;
use tacit_domain::words::plural;

use crate::cli::arguments::one_of;
use crate::cli::console::warn;
use crate::cli::output::{Output, OutputFolder};

use crate::service::results::exports;
use crate::service::{Core, study};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_parser = one_of::<Table>())]
    table: Table,

    slug: String,

    /// The last three are for captions only
    #[arg(long, default_value = "csv", value_parser = one_of::<Format>(), ignore_case = true)]
    format: Format,

    /// For programs: no byte-order mark, and no ' before text that looks like a formula
    #[arg(long)]
    raw: bool,

    /// Add surplus, excluded and unfinished work, and earlier labels
    #[arg(long)]
    all: bool,

    /// Leave the label column of the hits empty, for a reviewer to fill in
    #[arg(long)]
    blind: bool,

    /// Only this condition
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,

    /// Write to this file, and not to standard output. An imagefolder is a folder, unless this ends
    /// in .zip
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(crate) async fn run(core: &Core, args: Args) -> Result<()> {
    let Args {
        table,
        slug,
        format,
        raw,
        all,
        blind,
        condition,
        output,
    } = args;
    let study = study::get(core, &slug).await?;
    let options = Options {
        format,
        all,
        raw,
        blind,
        condition: condition.unwrap_or_default(),
    };
    warn((format == Format::Imagefolder).then_some(IMAGEFOLDER_NOTE));
    let Some(path) = output else {
        exports::write(core, &study, table, &options, io::stdout()).await?;
        return Ok(());
    };

    let write = async {
        let is_zip = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        if (table, format) == (Table::Captions, Format::Imagefolder) && !is_zip {
            return folder(core, &study, &options, &path).await;
        }
        let mut file = Output::create(&path)?;
        let rows = exports::write(core, &study, table, &options, file.as_file()).await?;
        file.finish().map(|()| rows)
    };
    let rows = write
        .await
        .with_context(|| format!("cannot write {}", path.display()))?;
    tell!("Wrote {} to {}.", plural(rows, "row"), path.display());
    Ok(())
}

async fn folder(core: &Core, study: &Study, options: &Options, path: &Path) -> Result<usize> {
    let folder = OutputFolder::create(path)?;
    let rows = exports::imagefolder(core, study, options, folder.bundle()).await?;
    folder.finish().map(|()| rows)
}
