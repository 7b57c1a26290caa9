//! `tacit benchmarks import` and `export`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tacit_domain::benchmarks::{parse_label, usual_type};
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Slug;
use tacit_domain::words::plural;
use tacit_formats::benchmarks::items_file::{self, ItemsFile};
use tacit_formats::images::image_files;
use tacit_service::benchmarks::{self, NewBenchmark};
use tacit_service::{Actor, Core};

use crate::cli::console::warn;
use crate::cli::input::{EncodingOption, cannot_read};
use crate::cli::output::{OutputFolder, beside};

#[derive(clap::Args)]
pub struct Import {
    name: Slug,
    file: PathBuf,
    /// The folder or zip with the images [default: the folder of FILE]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// The reasoning type that it tests, as audits name it [default: from NAME or FILE]
    #[arg(long = "type", value_name = "TYPE", value_parser = parse_label)]
    type_name: Option<String>,
    #[command(flatten)]
    text: EncodingOption,
}

pub async fn import(
    core: &Core,
    Import {
        name,
        file,
        images,
        type_name,
        text,
    }: Import,
) -> Result<()> {
    let ItemsFile {
        items,
        images: mut files,
    } = text.parse_file(&file, TABLE_FILE, items_file::read)?;
    let files_folder = file
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let images = images.as_deref().or(files_folder).unwrap_or(Path::new("."));
    if files.is_empty() {
        files = text
            .decode(images, |decoding| image_files::list_with(images, decoding))
            .with_context(|| cannot_read(images))?;
    }
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let new = NewBenchmark {
        type_name: type_name
            .unwrap_or_else(|| usual_type(&name, &file_name))
            .into(),
        name,
        items,
        files,
    };
    let imported = benchmarks::import(core, &Actor::command_line(), new).await;
    let report = imported.with_context(|| {
        format!(
            "{}, with the images in {}",
            file.display(),
            images.display()
        )
    })?;
    tell!("{}", report.text);
    warn(report.warnings);
    Ok(())
}

#[derive(clap::Args)]
pub struct Export {
    name: String,
    /// A folder that is new or empty
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

pub async fn export(core: &Core, Export { name, output }: Export) -> Result<()> {
    let benchmark = benchmarks::get(core, &name).await?;
    let write = async {
        std::fs::create_dir_all(beside(&output))?;
        let folder = OutputFolder::create(&output)?;
        benchmarks::export(core, &benchmark, folder.bundle()).await?;
        folder.finish()
    };
    write
        .await
        .with_context(|| format!("cannot write {}", output.display()))?;
    tell!(
        "Wrote {} to {}, with the images and score_open_clip.py.",
        plural(benchmark.item_count, "item"),
        output.join("benchmark.json").display()
    );
    Ok(())
}
