//! `tacit release`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::parse::{self, Slug};
use tacit_domain::release::{Copies, Licence, Options, Splits, Version};
use tacit_formats::report::checksums::CheckedWriter;
use tacit_service::release::{self, Destination};
use tacit_service::{Actor, Core, Error, study};

use crate::cli::arguments::one_of;
use crate::cli::console::warn;
use crate::cli::output::OutputFolder;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The studies whose captions it joins
    #[arg(required = true, value_name = "SLUG")]
    slugs: Vec<String>,
    /// A new or empty folder
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The licence of the captions, such as cc-by-4.0
    #[arg(long, visible_alias = "license", value_name = "ID")]
    licence: Licence,
    /// The data set's name [default: the first study's]
    #[arg(long)]
    name: Option<Slug>,
    /// The data set's version
    #[arg(long, default_value = "1.0.0", value_name = "VERSION")]
    data_version: Version,
    /// For the citation, with "and" between them
    #[arg(long, value_name = "NAMES", value_parser = |typed: &str| parse::line(typed, Options::MAX_AUTHORS_CHARS))]
    authors: Option<String>,
    /// The percentages of photos for training, validation and test
    #[arg(long, default_value = Splits::USUAL)]
    splits: Splits,
    /// For the splits
    #[arg(long, default_value = "0")]
    seed: u64,
    /// The photos to copy into it. Of the others it gives the addresses
    #[arg(long, default_value = "licensed", value_parser = one_of::<Copies>())]
    photos: Copies,
    /// Leave out unchecked captions, as well as wrong and disputed ones
    #[arg(long)]
    checked: bool,
}

pub(crate) async fn run(core: &Core, args: Args) -> Result<()> {
    let mut studies = Vec::new();
    for slug in &args.slugs {
        studies.push(study::get(core, slug).await?);
    }
    let options = Options {
        name: args
            .name
            .unwrap_or_else(|| studies[0].settings.slug.clone()),
        licence: args.licence,
        version: args.data_version,
        authors: args.authors,
        splits: args.splits,
        seed: args.seed,
        copies: args.photos,
        is_checked_only: args.checked,
    };
    let cannot_write = || format!("cannot write {}", args.output.display());
    let folder = OutputFolder::create(&args.output).with_context(cannot_write)?;
    let destination = Destination {
        files: CheckedWriter::new(folder.bundle(), None),
        keep: Box::new(move || folder.finish().map_err(Error::Internal)),
        place: format!("It is in {}.", args.output.display()),
    };
    let written = release::write(
        core,
        &Actor::command_line(),
        &studies,
        &options,
        destination,
    )
    .await;
    let report = written.with_context(cannot_write)?;
    tell!("{}", report.text);
    warn(report.warnings);
    Ok(())
}
