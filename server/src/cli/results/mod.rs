//! `tacit results`.

pub mod export;
pub mod release;
pub mod report;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use strum::VariantArray;
use tacit_app::components::chart;
use tacit_domain::parse;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::quality::QualityTable;
use tacit_domain::results::tables::TableName;
use tacit_domain::results::texts::Reading;
use tacit_domain::results::{Basis, Choices};
use tacit_domain::study::Study;
use tacit_domain::study::plan::MAX_MARGIN;
use tacit_domain::tasks::Task;
use tacit_domain::tasks::benchmark::results::AnswerResults;
use tacit_formats as formats;
use tacit_formats::results::report::{Style, write};
use tacit_formats::results::{quality_json, results_json};
use tacit_service::{Core, results, study};

use super::arguments::{number_up_to, one_of};
use super::console::{print, warn};

#[derive(clap::Args)]
pub(super) struct Args {
    slug: String,

    /// Print all the figures as JSON, for programs
    #[arg(long, conflicts_with_all = ["table", "format", "chart"])]
    json: bool,

    /// The table to print
    #[arg(long, default_value = "true-occurrence", value_parser = any_table())]
    table: AnyTable,

    /// Print the table as text, CSV, Markdown or LaTeX
    #[arg(long, default_value = "txt", value_parser = one_of::<Style>(), ignore_case = true)]
    format: Style,

    /// Print this chart as SVG
    #[arg(long, value_parser = one_of::<ChartName>(), conflicts_with_all = ["table", "format"])]
    chart: Option<ChartName>,

    #[command(flatten)]
    comparing: Comparing,
    /// Count every finisher, also the surplus and the excluded
    #[arg(long, visible_alias = "all")]
    everyone: bool,
    /// Leave out the workers who have a quality signal
    #[arg(long)]
    without_flagged: bool,

    /// The half-width, in points, that the assisted table counts labels for [default: 5]
    #[arg(long, value_name = "POINTS", value_parser = number_up_to(50))]
    margin: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum AnyTable {
    Results(TableName),
    Quality(QualityTable),
}

fn any_table() -> impl TypedValueParser<Value = AnyTable> {
    let of_results = TableName::VARIANTS.iter().map(<&str>::from);
    let names = of_results.chain(QualityTable::VARIANTS.iter().map(<&str>::from));
    PossibleValuesParser::new(names).try_map(|name| {
        let of_quality = parse::variant(&name).map(AnyTable::Quality);
        of_quality.or_else(|_| parse::variant(&name).map(AnyTable::Results))
    })
}

/// The choices that `results` and `report` share.
#[derive(clap::Args)]
struct Comparing {
    /// The condition that the others are compared with [default: the plan's, or the first with captions]
    #[arg(long, value_name = "CONDITION")]
    baseline: Option<String>,
    /// Add a condition of another study, compared on the photos that they share
    #[arg(long, value_name = "STUDY:CONDITION")]
    with: Option<String>,
    /// Show the paper's figures beside the conditions that use a preset
    #[arg(long)]
    paper: bool,
    /// Also give the results for each value of this tag of the photos, and test whether the effect differs
    #[arg(long, value_name = "TAG")]
    by: Option<String>,
    /// Say where a loss of this many points is ruled out [default: the plan's margin]
    #[arg(long, value_name = "POINTS", value_parser = number_up_to(MAX_MARGIN))]
    within: Option<usize>,
    /// For the permutation tests
    #[arg(long, default_value = "0")]
    seed: u64,
}

impl From<Comparing> for Choices {
    fn from(
        Comparing {
            baseline,
            with,
            paper,
            by,
            within,
            seed,
        }: Comparing,
    ) -> Self {
        Self {
            baseline,
            with,
            paper,
            by,
            within,
            seed,
            ..Self::default()
        }
    }
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let Args {
        slug,
        json,
        table,
        format,
        chart,
        comparing,
        everyone,
        without_flagged,
        margin,
    } = args;
    let choices = Choices {
        everyone,
        without_flagged,
        margin,
        ..comparing.into()
    };
    let study = study::get(core, &slug).await?;
    let own_table = match study.settings.task {
        Task::Check => Some(QualityTable::Checks),
        Task::Guess => Some(QualityTable::Guesses),
        Task::Caption | Task::Benchmark => None,
    };
    warn(results::quality::untranscribed(core, &study).await?);
    let table = match table {
        AnyTable::Quality(name) => {
            return print_quality(core, &study, &choices, Some(name), format).await;
        }
        AnyTable::Results(TableName::TrueOccurrence) if own_table.is_some() && chart.is_none() => {
            return print_quality(core, &study, &choices, own_table.filter(|_| !json), format)
                .await;
        }
        AnyTable::Results(name) => name,
    };
    // The other options are about captions, and are refused below.
    let is_plain =
        chart.is_none() && table == TableName::TrueOccurrence && choices == Choices::default();
    if is_plain && !study.settings.task.makes_captions() {
        return print_answers(&results::answers::of(core, &study).await?, json, format);
    }
    // Without keywords the usual table has no columns.
    let is_empty = table == TableName::TrueOccurrence && !study.has_keywords;
    let table = if is_empty { TableName::Length } else { table };
    let reading = if json {
        Reading::ALL
    } else {
        chart.map_or(table.needs(), ChartName::needs)
    };
    let is_by_tag = matches!(table, TableName::ByTag | TableName::TagEffects);
    anyhow::ensure!(
        !is_by_tag || choices.by.is_some(),
        "this table needs --by TAG"
    );
    let results = results::with_texts(core, &study, choices, reading).await?;
    anyhow::ensure!(
        reading != Reading::OBJECTS || !results.objects.is_empty(),
        "no photo with a caption has objects. Import them with: tacit images objects {} FILE",
        study.settings.source
    );
    let review = &results.review;
    let alike_names = review
        .alike_names()
        .map(|notice| format!("{notice} To join them: tacit labels merge {slug}"));
    warn(
        [review.disputes(), review.second_labels(), alike_names]
            .into_iter()
            .flatten(),
    );
    warn(results.labels_outside_samples());
    let unpaired = results
        .comparisons
        .iter()
        .filter(|comparison| comparison.basis == Basis::NoSharedPhotos);
    warn(unpaired.map(|comparison| results.conditions[comparison.condition].name()).dedup().map(|name| format!("“{name}” and the baseline share no photo, or none with a judged hit of some type. Such a difference is between all their captions, and has no p.")));
    match chart {
        Some(name) => print(chart::svg(&results.chart(name))),
        None if json => {
            let quality = results::quality::of(core, &study, &results.choices).await?;
            print(format_args!(
                "{:#}",
                quality_json::added_to(results_json::json(&results), &quality)
            ))
        }
        None if table == TableName::TrueOccurrence && results.by_tag.is_some() => {
            print(write(&results.table(TableName::ByTag), format)?.trim_end())?;
            // A CSV file has room for one table.
            if format != Style::Csv {
                print(format_args!(
                    "\n{}",
                    write(&results.table(TableName::TagEffects), format)?.trim_end()
                ))?;
            }
            tell!("{}", results.tag_finding().unwrap_or_default());
            Ok(())
        }
        None => print(write(&results.table(table), format)?.trim_end()),
    }
}

/// Prints a table of checks, guesses, speech or signals, or without one the JSON of a check or a guess.
async fn print_quality(
    core: &Core,
    study: &Study,
    choices: &Choices,
    table: Option<QualityTable>,
    format: Style,
) -> Result<()> {
    anyhow::ensure!(
        *choices
            == Choices {
                without_flagged: choices.without_flagged,
                ..Choices::default()
            },
        "the figures of checks, guesses, speech and signals take no option but --format and --without-flagged"
    );
    let quality = results::quality::of(core, study, choices).await?;
    match table {
        Some(name) => print(write(&quality.table(name)?, format)?.trim_end()),
        None => print(format_args!(
            "{:#}",
            quality_json::of_task(study.settings.task, &quality)
        )),
    }
}

fn print_answers(results: &AnswerResults, json: bool, format: Style) -> Result<()> {
    if json {
        let figures = formats::benchmarks::output_json::study(results);
        return print(format_args!("{figures:#}"));
    }
    let mut table = results.table();
    table.notes.insert(0, results.finding());
    table.notes.extend(results.questions.iter().cloned());
    print(write(&table, format)?.trim_end())
}
