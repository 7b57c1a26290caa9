//! `tacit results`.

pub mod export;

use anyhow::Result;
use tacit_app::components::chart;
use tacit_domain::results::Choices;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::judging::NOT_RANDOM;
use tacit_domain::results::tables::TableName;

use super::arguments::{number_up_to, one_of};
use super::console::{print, warn};
use crate::formats;
use crate::formats::results::report::{self, Style};
use crate::service::{Core, results, study};

#[derive(clap::Args)]
pub(super) struct Args {
    slug: String,

    /// Print all the figures as JSON, for programs
    #[arg(long, conflicts_with_all = ["table", "format", "chart"])]
    json: bool,

    /// The table to print
    #[arg(long, default_value = "true-occurrence", value_parser = one_of::<TableName>())]
    table: TableName,

    /// Print the table as text, CSV, Markdown or LaTeX
    #[arg(long, default_value = "txt", value_parser = one_of::<Style>(), ignore_case = true)]
    format: Style,

    /// Print this chart as SVG
    #[arg(long, value_parser = one_of::<ChartName>(), conflicts_with_all = ["table", "format"])]
    chart: Option<ChartName>,

    /// The condition that the others are compared with [default: the first]
    #[arg(long, value_name = "CONDITION")]
    baseline: Option<String>,

    /// Count every finisher, also the surplus and the excluded
    #[arg(long, visible_alias = "all")]
    everyone: bool,

    /// Mark the paper's figures in the chart
    #[arg(long, requires = "chart")]
    paper: bool,

    /// The half-width, in points, that the assisted table counts labels for [default: 5]
    #[arg(long, value_name = "POINTS", value_parser = number_up_to(50))]
    margin: Option<usize>,
    /// For the permutation tests
    #[arg(long, default_value = "0")]
    seed: u64,
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let Args {
        slug,
        json,
        table,
        format,
        chart,
        baseline,
        everyone,
        paper,
        margin,
        seed,
    } = args;
    let choices = Choices {
        baseline,
        everyone,
        paper,
        seed,
        margin,
    };
    let results = results::of(core, &study::get(core, &slug).await?, choices).await?;
    let review = &results.review;
    let alike_names = review
        .alike_names()
        .map(|notice| format!("{notice} To join them: tacit labels merge {slug}"));
    warn(
        [review.disputes(), review.second_labels(), alike_names]
            .into_iter()
            .flatten(),
    );
    warn((review.has_picked_labels && json).then_some(NOT_RANDOM));
    match chart {
        Some(name) => print(chart::svg(&results.chart(name))),
        None if json => print(format_args!(
            "{:#}",
            formats::results::results_json::json(&results)
        )),
        None => print(report::write(&results.table(table), format)?.trim_end()),
    }
}
