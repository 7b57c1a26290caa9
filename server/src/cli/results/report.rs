//! `tacit report`, and `tacit study load`, which reads what it writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_domain::parse::Slug;
use tacit_domain::results::Choices;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_formats::images::image_files;
use tacit_formats::report::checksums::CheckedWriter;
use tacit_formats::report::data::{PhotoRecord, ReportData};
use tacit_formats::text::Decoding;
use tacit_service::images::{self, Candidate, Selection};
use tacit_service::results::report::{self, Loaded};
use tacit_service::{Actor, Core, study};

use super::Comparing;
use super::export::is_zip;
use crate::cli::console::warn;
use crate::cli::input::cannot_read;
use crate::cli::output::{Output, OutputFolder};

#[derive(clap::Args)]
pub(crate) struct Args {
    slug: String,
    /// A new or empty folder, or a name that ends in .zip
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    comparing: Comparing,
}

#[derive(clap::Args)]
pub(crate) struct Load {
    /// The folder that `tacit report` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A folder or a zip with the photos, unless they are in the image set already
    #[arg(long, value_name = "PATH")]
    images: Option<PathBuf>,
    /// The image set for the photos [default: the report's]
    #[arg(long, value_name = "SET")]
    image_set: Option<Slug>,
    /// The new study's short name [default: the report's]
    #[arg(long)]
    slug: Option<Slug>,
}

pub(crate) async fn run(
    core: &Core,
    Args {
        slug,
        output,
        comparing,
    }: Args,
) -> Result<()> {
    let study = study::get(core, &slug).await?;
    let written = write(core, &study, comparing.into(), &output).await;
    let warnings = written.with_context(|| format!("cannot write {}", output.display()))?;
    tell!(
        "Wrote the report to {}. To make a PDF, run this in its folder: pdflatex report.tex",
        output.display()
    );
    warn(warnings);
    Ok(())
}

async fn write(core: &Core, study: &Study, choices: Choices, path: &Path) -> Result<Vec<String>> {
    if is_zip(path) {
        let mut file = Output::create(path)?;
        let warnings = report::write_zip(core, study, choices, file.as_file()).await?;
        return file.finish().map(|()| warnings);
    }
    let folder = OutputFolder::create(path)?;
    let warnings = report::write(
        core,
        study,
        choices,
        CheckedWriter::new(folder.bundle(), None),
    )
    .await?;
    folder.finish().map(|()| warnings)
}

pub(crate) async fn load(core: &Core, args: Load) -> Result<()> {
    let mut data = ReportData::read(&args.folder)
        .with_context(|| format!("cannot load {}", args.folder.display()))?;
    let settings = &mut data.spec.settings;
    if let Some(slug) = args.slug {
        settings.slug = slug;
    }
    if let Some(set) = args.image_set {
        settings.source = set;
    }
    // A name that is taken is refused before any photo is imported.
    report::unfinished_study(core, &data).await?;
    if let Some(candidates) = photos_to_import(args.images.as_deref(), &data.photos)? {
        crate::cli::images::import(core, &data.spec.settings.source, candidates).await?;
    }
    let Loaded {
        study,
        captions,
        labels,
        confirmed,
        warnings,
    } = Box::pin(report::load(core, &Actor::command_line(), data)).await?;
    tell!(
        "Loaded “{}”, with {} and {}. {confirmed}",
        study.settings.slug,
        plural(captions, "caption"),
        plural(labels, "label")
    );
    warn(warnings);
    Ok(())
}

/// Finds the report's photos under `path`. Without one, only Tacit's own scenes can be had, by drawing them.
fn photos_to_import(path: Option<&Path>, photos: &[PhotoRecord]) -> Result<Option<Vec<Candidate>>> {
    let Some(path) = path else {
        return Ok(photos
            .iter()
            .map(|photo| Candidate::drawn_again(&photo.image.0, &photo.source.as_ref()?.0))
            .collect());
    };
    let selection = Selection {
        files: image_files::list_with(path, &Decoding::default())
            .with_context(|| cannot_read(path))?,
        list: Some(photos.iter().map(|photo| photo.image.0.clone()).collect()),
        ..Selection::default()
    };
    Ok(Some(images::plan(&selection)?))
}
