//! The commands. Results go to standard output; progress and messages go to standard error.

#[macro_use]
mod console;

mod accounts;
mod arguments;
mod audit;
mod benchmarks;
mod collect;
mod images;
mod input;
pub mod install;
mod invitations;
mod jobs;
mod models;
mod output;
mod pay;
mod plan;
mod results;
mod review;
mod study;
mod study_status;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use tacit_service::{Clock, Core, Random, SQLITE_FILE};

use crate::http::PublicUrl;

/// Crowdsourced image captioning studies, from Prolific link to results table
#[derive(Parser)]
#[command(name = "tacit", version, max_term_width = 100)]
struct Cli {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    prolific: pay::prolific::Access,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = arguments::GLOBAL_HEADING)]
struct Storage {
    /// The folder for images and the SQLite database, made on first use
    #[arg(
        long,
        global = true,
        env = "TACIT_DATA",
        default_value = "tacit-data",
        value_name = "DIR"
    )]
    data: PathBuf,
    /// Use this PostgreSQL database in place of SQLite
    #[arg(
        long,
        global = true,
        env = "TACIT_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    database_url: Option<String>,

    /// Keep images in this S3 bucket, and not in the data folder
    #[arg(
        long,
        global = true,
        env = "TACIT_IMAGES_URL",
        value_name = "s3://BUCKET/PREFIX"
    )]
    images_url: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Set up the paper's study and serve it, with no questions asked
    Demo(install::demo::Args),
    /// Serve the studies
    Serve(install::serve::Args),
    /// Manage staff accounts
    #[command(subcommand)]
    User(accounts::Command),
    /// Import and list image sets
    #[command(subcommand)]
    Images(images::Command),
    /// Write, load, open and close studies
    #[command(subcommand)]
    Study(study::Command),
    /// Import captions from elsewhere
    #[command(subcommand)]
    Captions(collect::Command),
    /// Import labels
    #[command(subcommand)]
    Labels(review::Command),
    /// Write one of a study's tables
    Export(results::export::Args),
    /// Print true occurrence by condition and type, or another of the results' tables and charts
    Results(results::Args),
    /// Write a folder for a paper: the methods, tables and figures, and the data behind them
    Report(results::report::Args),
    /// Join studies into a data set for Hugging Face, with splits and a datasheet
    Release(results::release::Args),
    /// Add vision-language models, and have them caption, judge or check
    #[command(subcommand)]
    Models(models::Command),
    /// Score models and people on multiple-choice benchmarks
    #[command(subcommand)]
    Benchmarks(benchmarks::Command),
    /// Work out and record bonuses
    #[command(subcommand)]
    Pay(pay::Command),
    /// Import Prolific's export, or call its API
    #[command(subcommand)]
    Prolific(pay::prolific::Command),
    /// Count the keywords in a caption corpus
    Audit(audit::Args),
    /// Compare and delete saved audits
    #[command(subcommand)]
    Audits(audit::Saved),
    /// Build a fine-tuning set with a given share of one type, and its control
    Mix(audit::mix::Args),
    /// List, resume and cancel long work
    #[command(subcommand)]
    Jobs(jobs::Command),
    /// Write the database and the images to one file. A server may be running
    Backup {
        file: PathBuf,
        /// Write it even if some photos cannot be found
        #[arg(long)]
        allow_missing_photos: bool,
    },
    /// Fill an empty install from a backup, on either kind of database
    Restore { file: PathBuf },
    /// Check the install
    Doctor {
        /// The address at which workers reach the server
        #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
        public_url: Option<PublicUrl>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all it wanted, as in `tacit export … | head`.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(
    Cli {
        storage,
        prolific,
        command,
    }: Cli,
) -> Result<()> {
    // These store nothing, and so make no data folder.
    let command = match command {
        Command::Study(study::Command::Init(args)) => return study::init(&args),
        Command::Study(study::Command::Text { slug: None }) => return study::all_text(),
        Command::Audit(args) if args.save.is_none() => return audit::run(None, args).await,
        Command::Mix(args) => return audit::mix::run(args),
        Command::Benchmarks(benchmarks::Command::Scaling(args)) if args.scores.is_some() => {
            return benchmarks::results::scaling(None, args).await;
        }
        Command::Completions { shell } => return completions(shell),
        command => command,
    };

    let url = storage
        .database_url
        .as_deref()
        .filter(|url| !url.is_empty());
    if matches!(command, Command::Backup { .. } | Command::Doctor { .. }) && url.is_none() {
        let folder = storage.data.display();
        ensure!(
            storage.data.join(SQLITE_FILE).try_exists()?,
            "there is no install in {folder}; give the server’s --data or --database-url"
        );
    }
    let core = Core::open(&storage.data, url, Clock::system(), Random::system()?)
        .await?
        .with_prolific(prolific.client()?)
        .with_images_at(storage.images_url.as_deref().filter(|url| !url.is_empty()))?;
    if let Some(notice) = upgrade_notice(&core) {
        if let Command::Serve(args) = &command {
            args.announce(&notice);
        } else {
            tell!("{notice}");
        }
    }
    let watcher = jobs::progress_bar()?;
    // A server has its own way of stopping.
    if !matches!(command, Command::Serve(_) | Command::Demo(_)) {
        tokio::spawn(jobs::cancel_on_interrupt(core.clone(), watcher.clone()));
    }
    let result = watcher.watch(Box::pin(dispatch(&core, command))).await;
    core.close().await;
    result
}

async fn dispatch(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::Demo(args) => Box::pin(install::demo::run(core, args)).await,
        Command::Serve(args) => install::serve::run(core, args).await,
        Command::User(command) => accounts::run(core, command).await,
        Command::Images(command) => images::run(core, command).await,
        Command::Study(command) => Box::pin(study::run(core, command)).await,
        Command::Captions(command) => collect::run(core, command).await,
        Command::Labels(command) => review::run(core, command).await,
        Command::Models(command) => Box::pin(models::run(core, command)).await,
        Command::Benchmarks(command) => Box::pin(benchmarks::run(core, command)).await,
        Command::Pay(command) => pay::run(core, command).await,
        Command::Prolific(command) => pay::prolific::run(core, command).await,
        Command::Audit(args) => audit::run(Some(core), args).await,
        Command::Audits(command) => audit::saved(core, command).await,
        Command::Mix(args) => audit::mix::run(args),
        Command::Backup {
            file,
            allow_missing_photos,
        } => install::operate::backup(core, &file, allow_missing_photos).await,
        Command::Restore { file } => install::operate::restore(core, &file).await,
        Command::Jobs(command) => jobs::run(core, command).await,
        Command::Doctor { public_url } => install::operate::doctor(core, public_url).await,
        Command::Completions { shell } => completions(shell),
        Command::Export(args) => results::export::run(core, args).await,
        Command::Release(args) => Box::pin(results::release::run(core, args)).await,
        Command::Results(args) => results::run(core, args).await,
        Command::Report(args) => Box::pin(results::report::run(core, args)).await,
    }
}

fn upgrade_notice(core: &Core) -> Option<String> {
    let upgraded = "The database has been upgraded, and earlier releases cannot open it now.";
    Some(match &core.upgrade.as_ref()?.copy {
        Some(copy) => format!("{upgraded} {}", install::operate::copy_notice(copy)),
        None => upgraded.into(),
    })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tacit", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let inner = match error.downcast_ref() {
        Some(tacit_service::Error::Internal(inner)) => inner,
        _ => error,
    };
    inner
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_of_every_command_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
