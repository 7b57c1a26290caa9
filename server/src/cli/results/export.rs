//! `tacit export`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_domain::audit::subject::Subject;
use tacit_domain::results::export::{Exported, Format, IMAGEFOLDER_NOTE, Options, Table};
use tacit_domain::words::plural;
use tacit_service::Core;
use tacit_service::results::{exports, quality};

use crate::cli::arguments::{SubjectName, one_of};
use crate::cli::console::warn;
use crate::cli::output::{Output, OutputFolder};

#[derive(clap::Args)]
#[command(override_usage = "tacit export [OPTIONS] <TABLE> <SLUG|--audit <NAME>>")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Args {
    #[arg(value_parser = one_of::<Table>())]
    table: Table,
    #[command(flatten)]
    subject: SubjectName,
    /// The last four are for captions only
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
    /// Add each type's verdict to the captions
    #[arg(long)]
    with_labels: bool,
    /// Keep only the captions whose every hit was judged true, or that have none
    #[arg(long)]
    verified: bool,
    /// Keep only the captions that people found right or edited, with their final text
    #[arg(long)]
    checked: bool,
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
        subject,
        format,
        raw,
        all,
        blind,
        with_labels,
        verified,
        checked,
        condition,
        output,
    } = args;
    let subject = subject.get(core).await?;
    let options = Options {
        format,
        all,
        raw,
        blind,
        with_labels,
        verified,
        checked,
        condition: condition.unwrap_or_default(),
    };
    warn((format == Format::Imagefolder).then_some(IMAGEFOLDER_NOTE));
    let exported = match output {
        None => exports::write_of(core, &subject, table, &options, &mut io::stdout()).await?,
        Some(path) => {
            let written = write_to(core, &subject, table, &options, &path).await;
            let exported = written.with_context(|| format!("cannot write {}", path.display()))?;
            tell!(
                "Wrote {} to {}.",
                plural(exported.rows, "row"),
                path.display()
            );
            exported
        }
    };
    if let Some(study) = subject.study().filter(|_| table == Table::Captions) {
        warn(quality::untranscribed(core, study).await?);
    }
    warn((exported.private_recordings > 0).then(|| {
        format!(
            "Left out: {}, whose workers were told that recordings are not published.",
            plural(exported.private_recordings, "recording")
        )
    }));
    if let Some(verification) = exported.verification {
        tell!("{verification}");
    }
    if let Some(checks) = exported.checks {
        tell!("{}", checks.in_words(false));
    }
    Ok(())
}

async fn write_to(
    core: &Core,
    subject: &Subject,
    table: Table,
    options: &Options,
    path: &Path,
) -> Result<Exported> {
    if let Some(study) = subject.study()
        && (table, options.format) == (Table::Captions, Format::Imagefolder)
        && !is_zip(path)
    {
        let folder = OutputFolder::create(path)?;
        let exported = exports::imagefolder(core, study, options, folder.bundle()).await?;
        return folder.finish().map(|()| exported);
    }
    let mut file = Output::create(path)?;
    let exported = exports::write_of(core, subject, table, options, file.as_file()).await?;
    file.finish().map(|()| exported)
}

pub(super) fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}
