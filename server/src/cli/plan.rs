//! `tacit study plan`, `power` and `confirm`.

use anyhow::Result;
use tacit_formats::results::power_json;
use tacit_formats::results::report::{self, Style};
use tacit_service::results::power::{self, Question};
use tacit_service::study::{self, exploratory, plan};
use tacit_service::{Actor, Core};

use super::arguments::number_up_to;
use super::console::print;

#[derive(clap::Args)]
pub(super) struct PowerArgs {
    slug: String,
    /// The difference in true occurrence that the study should find
    #[arg(long, value_name = "POINTS", default_value = "10", value_parser = number_up_to(100))]
    difference: usize,
    /// Take the baseline's rate, and how alike one worker's captions are, from this study
    #[arg(long, value_name = "SLUG")]
    pilot: Option<String>,
    /// The pilot's type [default: the primary one in which a difference is hardest to find]
    #[arg(long = "type", value_name = "TYPE", requires = "pilot")]
    type_name: Option<String>,
    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

pub(super) async fn power(core: &Core, args: PowerArgs) -> Result<()> {
    let question = Question {
        points: args.difference,
        pilot: args.pilot,
        type_name: args.type_name,
    };
    let power = power::of(core, &study::get(core, &args.slug).await?, &question).await?;
    if args.json {
        return print(format_args!("{:#}", power_json::json(&power)));
    }
    print(format_args!(
        "{}\n\n{}",
        power.answer(),
        report::write(&power.table(), Style::Txt)?.trim_end()
    ))
}

pub(super) async fn show(core: &Core, slug: &str) -> Result<()> {
    print(
        plan::document(core, &study::get(core, slug).await?)
            .await?
            .trim_end(),
    )
}

pub(super) async fn confirm(core: &Core, slug: &str, type_name: &str) -> Result<()> {
    let study = study::get(core, slug).await?;
    let fresh = exploratory::confirm(core, &Actor::command_line(), &study, type_name).await?;
    tell!("{}", exploratory::next_step(&study, &fresh));
    Ok(())
}
