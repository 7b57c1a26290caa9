//! The commands that print benchmarks' results.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tacit_app::components::scatter;
use tacit_domain::benchmarks::scaling::{Scaling, Target};
use tacit_domain::benchmarks::{accuracy_table, other_prompt_note, training_table};
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::report::Table;
use tacit_domain::words::truncate;
use tacit_formats::benchmarks::{output_json, scores_file};
use tacit_formats::results::report::{self, Style, terminal_table};
use tacit_service::{Core, audit, benchmarks};

use crate::cli::arguments::one_of;
use crate::cli::console::{print, warn};
use crate::cli::input::EncodingOption;

#[derive(Clone, Copy, clap::Args)]
pub struct FormatOption {
    /// Print the table as text, CSV, Markdown or LaTeX
    #[arg(long, default_value = "txt", value_parser = one_of::<Style>(), ignore_case = true)]
    format: Style,
}

impl FormatOption {
    pub fn print(self, table: &Table) -> Result<()> {
        print(report::write(table, self.format)?.trim_end())
    }
}

#[derive(clap::Args)]
pub struct Overview {
    /// Print the figures as JSON, for programs
    #[arg(long, conflicts_with_all = ["format", "paper"])]
    json: bool,
    /// Add the paper's rows
    #[arg(long)]
    paper: bool,
    #[command(flatten)]
    style: FormatOption,
}

pub async fn overview(core: &Core, args: Overview) -> Result<()> {
    let all = benchmarks::all_results(core).await?;
    if args.json {
        return print(format_args!("{:#}", output_json::table(&all)));
    }
    ensure!(
        !all.is_empty(),
        "there is no benchmark yet; import one with: tacit benchmarks import NAME FILE"
    );
    if args.paper && args.style.format == Style::Csv {
        warn(other_prompt_note(&all).map(String::from));
    }
    args.style.print(&accuracy_table(&all, args.paper))
}

pub async fn training(core: &Core, style: FormatOption) -> Result<()> {
    let table = training_table(
        &benchmarks::all_results(core).await?,
        &audit::list(core).await?,
    );
    ensure!(
        !table.shown.rows.is_empty(),
        "no model names the audit of its training data; see: tacit benchmarks describe --help"
    );
    style.print(&table)
}

#[derive(clap::Args)]
pub struct Compare {
    name: String,
    /// The base model
    #[arg(value_name = "LABEL")]
    base: String,
    /// The models to set beside it [default: all others]
    #[arg(value_name = "LABEL")]
    others: Vec<String>,
    /// Print the difference of two models as JSON: the second less the first
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    style: FormatOption,
}

pub async fn compare(core: &Core, args: Compare) -> Result<()> {
    let results = benchmarks::results(core, &args.name).await?;
    let base = results.model_labelled(&args.base)?;
    let others: Vec<_> = match args.others.as_slice() {
        [] => results.others_than(base),
        labels => labels
            .iter()
            .map(|label| results.model_labelled(label))
            .try_collect()?,
    };
    if !args.json {
        return args.style.print(&results.comparison_table(
            base,
            &others,
            &audit::list(core).await?,
        ));
    }
    let [second] = others[..] else {
        bail!("--json compares two models; give exactly two labels");
    };
    let difference = results
        .difference(base, second)
        .context("the two models have answered no item in common")?;
    print(format_args!(
        "{:#}",
        output_json::difference(difference, results.items.len())
    ))
}

#[derive(clap::Args)]
pub struct Show {
    name: String,
    label: String,
    /// Print every answer, with its text, its reading and any correction
    #[arg(long)]
    answers: bool,
    #[command(flatten)]
    style: FormatOption,
}

pub async fn show(core: &Core, args: Show) -> Result<()> {
    let results = benchmarks::results(core, &args.name).await?;
    let model = results.model_labelled(&args.label)?;
    let mut readings = benchmarks::readings(core, model).await?;
    if args.answers {
        return args.style.print(&results.readings_table(model, &readings));
    }
    args.style.print(&results.breakdown_table(model))?;
    readings.retain(|reading| reading.choice().is_none());
    if args.style.format != Style::Txt || readings.is_empty() {
        return Ok(());
    }
    let rows = readings.into_iter().map(|answer| {
        let text = truncate(&answer.text, 200).replace(char::is_control, " ");
        let reason = if answer.correction.is_some() {
            "corrected by hand"
        } else {
            answer.outcome.label()
        };
        vec![answer.item.to_string(), reason.into(), text]
    });
    let header = ["Item", "No choice, since", "The reply begins"].map(String::from);
    print(format_args!("\n{}", terminal_table(header.into(), rows)))
}

#[derive(clap::Args)]
pub struct ScalingArgs {
    #[arg(required_unless_present = "scores", conflicts_with = "scores")]
    name: Option<String>,
    /// Fit this table of model, compute and accuracy_pct, in place of a benchmark
    #[expect(clippy::doc_markdown, reason = "it is help for a terminal")]
    #[arg(long, value_name = "FILE")]
    pub scores: Option<PathBuf>,
    /// The accuracy to work out the compute for
    #[arg(long, value_name = "PERCENT", default_value_t)]
    target: Target,
    /// Print the fits as JSON, for programs
    #[arg(long, conflicts_with_all = ["format", "chart"])]
    json: bool,
    /// Print the figure as SVG
    #[arg(long, conflicts_with = "format")]
    chart: bool,
    #[command(flatten)]
    style: FormatOption,
    #[command(flatten)]
    text: EncodingOption,
}

/// A scores file needs no install, and so no `core`.
pub async fn scaling(core: Option<&Core>, args: ScalingArgs) -> Result<()> {
    let scaling = match (&args.scores, core.zip(args.name.as_ref())) {
        (Some(path), _) => Scaling::new(
            &path.file_stem().unwrap_or_default().to_string_lossy(),
            args.text.parse_file(path, TABLE_FILE, scores_file::read)?,
        ),
        (None, Some((core, name))) => benchmarks::results(core, name).await?.scaling(),
        (None, None) => bail!("give a benchmark's name, or --scores"),
    };
    scaling.require_fit()?;
    if args.json || args.chart || args.style.format == Style::Csv {
        warn(scaling.left_out_note());
    }
    if args.json {
        print(format_args!(
            "{:#}",
            output_json::scaling(&scaling, args.target)
        ))
    } else if args.chart {
        print(scatter::svg(&scaling.chart()))
    } else {
        args.style.print(&scaling.table(args.target))
    }
}
