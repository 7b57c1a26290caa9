//! The commands by which models' answers come in.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tacit_domain::limit::TABLE_FILE;
use tacit_formats::benchmarks::answers_file;
use tacit_service::benchmarks::{self, AnswersFile, Description};
use tacit_service::models::Task;
use tacit_service::{Actor, Core};

use crate::cli::arguments::number_up_to;
use crate::cli::console::warn;
use crate::cli::input::EncodingOption;
use crate::cli::models::RunOptions;

#[derive(clap::Args)]
pub struct Run {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    options: RunOptions,
    /// Ask only a random sample of N items of each, which a larger N extends. The run is then partial
    #[arg(long, value_name = "N", value_parser = number_up_to(1_000_000))]
    limit: Option<usize>,
    /// Also ask again where the reply was cut off, empty or refused
    #[arg(long)]
    retry: bool,
}

pub async fn run(
    core: &Core,
    Run {
        names,
        options,
        limit,
        retry,
    }: Run,
) -> Result<()> {
    let mut named = Vec::new();
    for name in &names {
        named.push(benchmarks::get(core, name).await?);
    }
    let task = Task::Answer {
        benchmarks: named,
        limit,
    };
    if options.start(core, task, retry).await? {
        tell!("See the results with: tacit benchmarks table");
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct DescriptionOptions {
    /// What its training took, for the scaling fits
    #[arg(long, value_name = "GMACS")]
    compute: Option<String>,
    /// Models of one group get a scaling fit of their own
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// The saved audit of its training data
    #[arg(long, value_name = "AUDIT")]
    trained_on: Option<String>,
}

impl From<DescriptionOptions> for Description {
    fn from(
        DescriptionOptions {
            compute,
            group,
            trained_on,
        }: DescriptionOptions,
    ) -> Self {
        Self {
            compute,
            group,
            trained_on,
        }
    }
}

#[derive(clap::Args)]
pub struct Import {
    name: String,
    file: PathBuf,
    /// The model's name in the tables
    #[arg(long, value_name = "LABEL")]
    model: String,
    #[command(flatten)]
    description: DescriptionOptions,
    /// Remove the model's earlier answers to this benchmark, and do not add to them
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    text: EncodingOption,
}

pub async fn import(core: &Core, args: Import) -> Result<()> {
    let benchmark = benchmarks::get(core, &args.name).await?;
    let file = AnswersFile {
        rows: args
            .text
            .parse_file(&args.file, TABLE_FILE, answers_file::read)?,
        label: args.model,
        description: args.description.into(),
        replaces: args.replace,
    };
    let imported = benchmarks::import_answers(core, &Actor::command_line(), &benchmark, file).await;
    let report = imported.with_context(|| format!("cannot import {}", args.file.display()))?;
    tell!("{}", report.text);
    warn(report.warnings);
    Ok(())
}

pub async fn describe(core: &Core, label: &str, options: DescriptionOptions) -> Result<()> {
    ensure!(
        options.compute.is_some() || options.group.is_some() || options.trained_on.is_some(),
        "give --compute, --group or --trained-on"
    );
    benchmarks::describe(core, &Actor::command_line(), label, &options.into()).await?;
    tell!("Saved, for all benchmarks.");
    Ok(())
}
