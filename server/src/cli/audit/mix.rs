//! `tacit mix`.

use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;
use tacit_domain::parse::{self, Invalid};
use tacit_domain::results::percent;
use tacit_domain::stats::real;
use tacit_domain::words::grouped;
use tacit_formats::json_list::JsonList;
use tacit_service::audit::mix::{Recipe, mix};

use super::corpus::{self, Reading};
use crate::cli::output::Output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The source that is rich in the type. Only its hits are taken
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    targeted: Vec<PathBuf>,

    /// The source of the rest, and of the control set
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    general: Vec<PathBuf>,

    /// The targeted source's column or path, as in `tacit audit`
    #[arg(long, value_name = "PATH")]
    targeted_column: Option<String>,

    /// The general source's column or path
    #[arg(long, value_name = "PATH")]
    general_column: Option<String>,

    /// The type to raise, such as counting
    #[arg(long = "type", value_name = "TYPE")]
    type_name: String,

    /// The share of the mix that holds the type, such as 39% or 0.39
    #[arg(long, value_parser = share)]
    share: f64,

    /// The number of examples in the mix, and in the control set
    #[arg(long, value_parser = |typed: &str| parse::whole_number(&typed.replace(',', ""), 1..=5_000_000))]
    size: usize,

    /// Take as many targeted examples for each keyword, as far as they go
    #[arg(long)]
    balance: bool,

    #[command(flatten)]
    reading: Reading,

    /// For the mix, as LLaVA JSON
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// For the control set [default: beside the mix, ending in .control.json]
    #[arg(long, value_name = "FILE")]
    control: Option<PathBuf>,
}

fn share(typed: &str) -> Result<f64, Invalid> {
    let (number, whole) = typed
        .strip_suffix('%')
        .map_or((typed, 1.0), |percent| (percent, 100.0));
    let share = number
        .trim()
        .parse()
        .ok()
        .map(|number: f64| number / whole)
        .filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| Invalid::value(typed, "is not a share, such as 39% or 0.39"))
}

pub(crate) fn run(args: Args) -> Result<()> {
    let lexicon = args.reading.lexicon()?;
    let unknown = || {
        parse::unknown(
            &args.type_name,
            "is not a type",
            lexicon.types.iter().map(|known| known.name.as_str()),
        )
    };
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "it is at most the size"
    )]
    let hits = (args.share * real(args.size)).round() as usize;
    let recipe = Recipe {
        reasoning_type: lexicon
            .get(&args.type_name.to_lowercase())
            .ok_or_else(unknown)?
            .clone(),
        targeted: args.reading.corpus(&args.targeted, args.targeted_column)?,
        general: args.reading.corpus(&args.general, args.general_column)?,
        size: args.size,
        hits,
        is_balanced: args.balance,
        seed: args.reading.seed,
    };
    let paths = [
        args.output.clone(),
        args.control
            .unwrap_or_else(|| args.output.with_extension("control.json")),
    ];
    ensure!(
        paths[0] != paths[1],
        "the mix and the control set need a file each"
    );
    let sources = recipe.targeted.files.iter().chain(&recipe.general.files);
    let mut files: Vec<_> = paths
        .iter()
        .map(|path| Output::made_from(sources.clone(), path))
        .try_collect()?;

    let made = mix(&recipe, &corpus::progress(sources)?)?;
    for (file, records) in files.iter_mut().zip([&made.mix, &made.control]) {
        let mut list = JsonList::begin(BufWriter::new(file.as_file()))?;
        records.iter().try_for_each(|record| list.push(record))?;
        list.end()?;
    }
    files.into_iter().try_for_each(Output::finish)?;

    corpus::report(&recipe.targeted, &made.targeted_findings);
    corpus::report(&recipe.general, &made.general_findings);
    let name = &recipe.reasoning_type.name;
    let size = grouped(args.size);
    for (path, hits) in paths.iter().zip([hits, made.control_hits]) {
        tell!(
            "Wrote {size} examples to {}: {}% {name}.",
            path.display(),
            percent(real(hits) / real(args.size))
        );
    }
    let by_keyword = recipe
        .reasoning_type
        .keywords
        .iter()
        .zip(&made.targeted)
        .filter(|(_, count)| **count > 0);
    let by_keyword = by_keyword
        .map(|(keyword, &count)| format!("“{keyword}” {}", grouped(count)))
        .join(", ");
    tell!(
        "{} are targeted: {by_keyword}",
        grouped(made.targeted.iter().sum())
    );
    Ok(())
}
