//! `tacit study`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tacit_app::routes;
use tacit_domain::collect::progress::Progress;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::parse::Slug;
use tacit_domain::prolific::LINK_TEMPLATE;
use tacit_domain::study::checklist::Warning;
use tacit_domain::study::{Study, StudyPreset, StudyState};
use tacit_domain::words::plural;

use super::arguments::one_of;
use super::console::{print, warn};
use super::input::{EncodingOption, read_file};
use super::install::operate;
use crate::formats::results::report::terminal_table;
use crate::formats::study::study_file;
use crate::service::collect::{erasure, submissions};
use crate::service::study::{self, Applied};
use crate::service::{Actor, Core, Error, Random};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a commented study file to start from
    Init(Init),
    /// Make the study that a file describes, or change it to match
    Apply {
        file: PathBuf,
        #[command(flatten)]
        text: EncodingOption,
    },
    /// List the studies
    List,
    /// Print a study as a study file, with its progress in comments at the top
    Show { slug: String },
    /// Let workers in
    Open { slug: String },
    /// Turn newcomers away for now. Those at work can finish
    Pause { slug: String },
    /// Turn newcomers away and show the debrief. Those at work can finish
    Close { slug: String },
    /// Erase what one participant wrote, and keep only what the pay record needs
    Erase {
        slug: String,
        /// Their Prolific id or their pseudonym
        worker: String,
        /// Their pseudonym
        #[arg(long, value_name = "PSEUDONYM")]
        confirm: String,
    },
    /// Remove a closed study's Prolific ids for good
    Purge {
        slug: String,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
        /// Go ahead though Tacit has not seen every finisher approved
        #[arg(long)]
        despite_unapproved: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Init {
    #[arg(long, default_value = "paper", value_parser = one_of::<StudyPreset>(), ignore_case = true)]
    preset: StudyPreset,
    /// The image set that the file names
    #[arg(long, default_value = "coco-100", value_name = "SET")]
    image_set: Slug,
}

pub(super) fn init(args: &Init) -> Result<()> {
    let spec = args
        .preset
        .spec(&args.image_set, &Random::system()?.completion_code());
    print(study_file::write(&spec).trim_end())
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::Init(args) => init(&args),
        Command::Apply { file, text } => apply(core, &file, text).await,
        Command::List => list(core).await,
        Command::Show { slug } => show(core, &study::get(core, &slug).await?).await,
        Command::Open { slug } => set_state(core, &slug, StudyState::Open).await,
        Command::Pause { slug } => set_state(core, &slug, StudyState::Paused).await,
        Command::Close { slug } => set_state(core, &slug, StudyState::Closed).await,
        Command::Erase {
            slug,
            worker,
            confirm,
        } => {
            let study = study::get(core, &slug).await?;
            let id = submissions::find(core, &study, &worker).await?.id;
            erasure::erase(core, &Actor::command_line(), &study, id, &confirm).await?;
            tell!("Erased {}.", id.pseudonym());
            warn_of_copies(core)?;
            Ok(())
        }
        Command::Purge {
            slug,
            confirm,
            despite_unapproved,
        } => {
            let study = study::get(core, &slug).await?;
            let confirmation = study::Confirmation {
                typed: &confirm,
                despite_unapproved,
            };
            study::purge_ids(core, &Actor::command_line(), &study, confirmation).await?;
            tell!("“{slug}” holds no Prolific ids.");
            warn_of_copies(core)?;
            Ok(())
        }
    }
}

fn warn_of_copies(core: &Core) -> Result<()> {
    warn(
        core.upgrade_copies()?
            .iter()
            .map(|copy| operate::copy_notice(copy)),
    );
    Ok(())
}

async fn apply(core: &Core, path: &Path, text: EncodingOption) -> Result<()> {
    let bytes = read_file(path, STUDY_FILE)?;
    let in_file = |mistakes| anyhow!("{} was not applied:\n{mistakes}", path.display());
    let file = text
        .decode(path, |decoding| study_file::read_with(&bytes, decoding))
        .map_err(in_file)?;
    let Applied {
        study,
        is_new,
        has_updated_draft,
        warnings,
    } = match study::apply(core, &Actor::command_line(), file.spec.clone()).await {
        Err(Error::Settings(mistakes)) => return Err(in_file(file.locate(&mistakes))),
        applied => applied?,
    };

    let slug = &study.settings.slug;
    let set = &study.settings.image_set;
    tell!("{} “{slug}”.", if is_new { "Created" } else { "Updated" });
    if has_updated_draft {
        tell!("Updated its draft on Prolific.");
    }
    let list = study::checklist(core, &study, &study::progress(core, &study).await?).await?;
    if list.images == 0 {
        tell!("It has no images yet. Import them with: tacit images import {set} PATH");
    } else {
        let cost = study
            .settings
            .terms
            .currency
            .format(list.base_pay + list.fee);
        tell!(
            "It needs {}, who cost {cost} with the fee and before bonuses.",
            plural(list.workers, "worker")
        );
    }
    warn(warnings);
    warn(
        list.warnings
            .iter()
            .filter(|warning| **warning != Warning::NoImages),
    );
    if study.state == StudyState::Draft {
        tell!("It is a draft. Open it with: tacit study open {slug}");
    }
    Ok(())
}

async fn list(core: &Core) -> Result<()> {
    let rows = study::list(core).await?.into_iter().map(|listed| {
        vec![
            listed.study.settings.slug.to_string(),
            listed.study.state.to_string(),
            format!("{} of {}", listed.done, listed.batches),
            listed.study.settings.title,
        ]
    });
    print(terminal_table(
        ["study", "state", "batches done", "title"]
            .map(String::from)
            .into(),
        rows,
    ))
}

async fn show(core: &Core, study: &Study) -> Result<()> {
    let progress = study::progress(core, study).await?;
    let status = format!(
        "“{}” is {}.\n\n{}",
        study.settings.slug,
        study.state,
        progress_table(&progress)
    );
    for line in status.lines() {
        print(format!("# {line}").trim_end())?;
    }
    print(format_args!(
        "\n{}",
        study_file::write(&study::spec(core, study).await?).trim_end()
    ))
}

fn progress_table(progress: &Progress) -> String {
    let header = [
        "condition",
        "batches",
        "done",
        "captions",
        "working",
        "abandoned",
        "surplus",
        "excluded",
    ];
    let rows = progress.conditions.iter().map(|row| {
        let submission_counts = row.submission_counts;
        let counts = [
            submission_counts.batches,
            submission_counts.counted,
            submission_counts.captions,
            submission_counts.working,
            submission_counts.abandoned,
            submission_counts.surplus,
            submission_counts.excluded,
        ];
        [row.condition.spec.name.clone()]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .collect()
    });
    terminal_table(header.map(String::from).into(), rows)
}

async fn set_state(core: &Core, slug: &str, state: StudyState) -> Result<()> {
    let study = study::get(core, slug).await?;
    study::set_state(core, &Actor::command_line(), &study, state).await?;
    tell!("“{}” is {state}.", study.settings.slug);
    if state == StudyState::Open {
        let path = routes::ARRIVE.path(&study.settings.slug);
        tell!("Its link for Prolific is your server's address, then {path}?{LINK_TEMPLATE}");
        let opened = study::get(core, slug).await?;
        let progress = study::progress(core, &opened).await?;
        warn(study::checklist(core, &opened, &progress).await?.warnings);
    }
    Ok(())
}
