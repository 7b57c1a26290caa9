//! `tacit benchmarks`.

mod answers;
mod files;
pub mod results;

use std::io::{BufWriter, stdout};

use anyhow::Result;
use tacit_formats::results::report::terminal_table;
use tacit_service::{Actor, Core, benchmarks, models};

use super::console::print;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Import a JSON list of items with filename, caption_options and gold_index
    #[expect(clippy::doc_markdown, reason = "it is help for a terminal")]
    Import(files::Import),
    /// List the benchmarks
    List,
    /// Have a model that has been added answer the items
    Run(answers::Run),
    /// Write the items, their images and a script that scores them with OpenCLIP
    Export(files::Export),
    /// Import a model's answers: JSON Lines or a table, with item and one of choice, scores and reply
    Answers(answers::Import),
    /// Set a scored model's compute, group or training data. An empty value clears it
    Describe {
        label: String,
        #[command(flatten)]
        description: answers::DescriptionOptions,
    },
    /// Print the accuracy of every model on every benchmark: the paper's Table 2
    Table(results::Overview),
    /// Print true occurrence in models' training data beside their accuracy
    Training(results::FormatOption),
    /// Compare models with the first one, on the same items: the paper's Table 4
    Compare(results::Compare),
    /// Print one model's accuracy by right answer, and the replies that could not be read
    Show(results::Show),
    /// List the items on which people chose another option than the file's
    Disagreements {
        name: String,
        #[command(flatten)]
        style: results::FormatOption,
    },
    /// Fit power laws to error against training compute: the paper's Figure 3
    Scaling(results::ScalingArgs),
    /// Print every request's prompt, settings and raw reply, as JSON Lines
    Requests { name: String },
    /// Remove a benchmark with all its answers, or only one model's answers
    Remove {
        name: String,
        /// Remove only this model's answers
        #[arg(long, value_name = "LABEL")]
        model: Option<String>,
        /// The benchmark's name again
        #[arg(long, value_name = "NAME")]
        confirm: String,
    },
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = &Actor::command_line();
    match command {
        Command::Import(args) => files::import(core, args).await,
        Command::List => list(core).await,
        Command::Run(args) => answers::run(core, args).await,
        Command::Export(args) => files::export(core, args).await,
        Command::Answers(args) => answers::import(core, args).await,
        Command::Describe { label, description } => {
            answers::describe(core, &label, description).await
        }
        Command::Table(args) => results::overview(core, args).await,
        Command::Training(style) => results::training(core, style).await,
        Command::Compare(args) => results::compare(core, args).await,
        Command::Show(args) => results::show(core, args).await,
        Command::Disagreements { name, style } => {
            style.print(&benchmarks::results(core, &name).await?.disagreement_table())
        }
        Command::Scaling(args) => results::scaling(Some(core), args).await,
        Command::Requests { name } => {
            let benchmark = benchmarks::get(core, &name).await?;
            Ok(models::write_item_requests(core, &benchmark, BufWriter::new(stdout())).await?)
        }
        Command::Remove {
            name,
            model: Some(label),
            confirm,
        } => {
            let results = benchmarks::results(core, &name).await?;
            let answers = results.model_labelled(&label)?;
            benchmarks::remove_answers(core, actor, &results.benchmark, answers, &confirm).await?;
            tell!(
                "Removed the answers of “{}” to “{}”.",
                answers.model.label,
                results.benchmark.name
            );
            Ok(())
        }
        Command::Remove {
            name,
            model: None,
            confirm,
        } => {
            let benchmark = benchmarks::get(core, &name).await?;
            benchmarks::remove(core, actor, &benchmark, &confirm).await?;
            tell!("Removed “{}” with its answers.", benchmark.name);
            Ok(())
        }
    }
}

async fn list(core: &Core) -> Result<()> {
    let rows = benchmarks::all(core).await?.into_iter().map(|benchmark| {
        vec![
            benchmark.name.to_string(),
            benchmark.type_name.into(),
            benchmark.item_count.to_string(),
        ]
    });
    print(terminal_table(
        ["name", "type", "items"].map(String::from).into(),
        rows,
    ))
}
