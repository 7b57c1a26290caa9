//! `tacit study`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use itertools::Itertools;
use strum::VariantArray;
use tacit_app::routes;
use tacit_domain::id::CaptionId;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::parse::Slug;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::checklist::Warning;
use tacit_domain::study::{Replacements, StudyPreset, StudyState};
use tacit_domain::tasks::{Description, Task};
use tacit_domain::wording::Phrase;
use tacit_domain::words::plural;
use tacit_formats::study::study_file;
use tacit_service::collect::decisions::{self, Decision};
use tacit_service::collect::{erasure, recollection, submissions};
use tacit_service::study::{self, Applied, growth};
use tacit_service::{Actor, Core, Error, Random};

use super::arguments::one_of;
use super::console::{print, warn};
use super::input::{EncodingOption, read_file};
use super::results::report;
use super::study_status::{list, show, size_and_cost};
use super::{invitations, plan};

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
    /// Make a study from the data of a report, and check that it gives the same results
    Load(report::Load),
    /// List the studies
    List,
    /// Print a study as a study file, with its progress in comments at the top
    Show { slug: String },
    /// Print every sentence that workers see, as a [text] table to translate
    #[allow(clippy::doc_markdown, reason = "this is help text")]
    Text {
        /// Print only what this study shows, with its own texts
        slug: Option<String>,
    },
    /// Give each person a link of their own, and admit only those. Prints a CSV of name,link
    Invite(invitations::Args),
    /// Print a study's plan as a preregistration, in Markdown
    Plan { slug: String },
    /// Simulate how likely a study is to find a difference, and how many workers that takes
    Power(plan::PowerArgs),
    /// Make the draft of a fresh study that would confirm an exploratory type
    Confirm {
        slug: String,
        #[arg(value_name = "TYPE")]
        type_name: String,
    },
    /// Let workers in
    Open { slug: String },
    /// Add the photos that a running study's image set has gained, in new batches
    Grow { slug: String },
    /// Offer the photos of wrong and set-aside captions to workers again
    CollectAgain {
        slug: String,
        /// Only the photo of the caption with this id
        #[arg(long, value_name = "ID")]
        caption: Option<CaptionId>,
    },
    /// Turn newcomers away for now. Those at work can finish
    Pause { slug: String },
    /// Turn newcomers away and show the debrief. Those at work can finish
    Close { slug: String },
    /// Take workers' captions out of the results, and give them no further batch. Pay is not affected
    Exclude {
        #[command(flatten)]
        workers: Workers,
        #[arg(long)]
        reason: String,
    },
    /// Undo the exclusion of workers
    Restore(Workers),
    /// Give workers no further batch, and let their captions count
    Bar {
        #[command(flatten)]
        workers: Workers,
        /// Let them come back again
        #[arg(long)]
        lift: bool,
    },
    /// Erase what one participant wrote, and keep only what the pay record needs
    Erase {
        slug: String,
        /// Their id or their pseudonym
        worker: String,
        /// Their pseudonym
        #[arg(long, value_name = "PSEUDONYM")]
        confirm: String,
    },
    /// Remove the participants' ids from a closed study for good
    Purge {
        slug: String,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
        /// Go ahead though Tacit has not seen every finisher approved or paid
        #[arg(long)]
        despite_unapproved: bool,
    },
    /// Delete a draft or a closed study with all its data, for good
    Delete {
        slug: String,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
        /// Go ahead though Tacit has not seen every finisher approved or paid
        #[arg(long)]
        despite_unapproved: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Workers {
    slug: String,
    /// Their ids or their pseudonyms
    #[arg(required = true, value_name = "WORKER")]
    names: Vec<String>,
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
    print(study_file::write_template(&spec).trim_end())
}

/// Prints every phrase in English.
pub(super) fn all_text() -> Result<()> {
    print(
        study_file::write_text(
            Phrase::VARIANTS,
            Task::default(),
            Recruitment::Prolific,
            &Replacements::default(),
        )
        .trim_end(),
    )
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::Init(args) => init(&args),
        Command::Apply { file, text } => Box::pin(apply(core, &file, text)).await,
        Command::Load(args) => Box::pin(report::load(core, args)).await,
        Command::Invite(args) => Box::pin(invitations::run(core, args)).await,
        Command::Plan { slug } => plan::show(core, &slug).await,
        Command::Power(args) => Box::pin(plan::power(core, args)).await,
        Command::Confirm { slug, type_name } => {
            Box::pin(plan::confirm(core, &slug, &type_name)).await
        }
        Command::List => list(core).await,
        Command::Text { slug: None } => all_text(),
        Command::Text { slug: Some(slug) } => text(core, &slug).await,
        Command::Exclude { workers, reason } => {
            decide(core, workers, Decision::Exclude(&reason)).await
        }
        Command::Restore(workers) => restore(core, workers).await,
        Command::Bar { workers, lift } => {
            decide(
                core,
                workers,
                if lift {
                    Decision::LiftBar
                } else {
                    Decision::Bar
                },
            )
            .await
        }
        Command::Show { slug } => show(core, &study::get(core, &slug).await?).await,
        Command::Grow { slug } => grow(core, &slug).await,
        Command::CollectAgain { slug, caption } => {
            let study = study::get(core, &slug).await?;
            tell!(
                "{}",
                recollection::collect_again(core, &Actor::command_line(), &study, caption).await?
            );
            Ok(())
        }
        Command::Open { slug } => set_state(core, &slug, StudyState::Open).await,
        Command::Pause { slug } => set_state(core, &slug, StudyState::Paused).await,
        Command::Close { slug } => set_state(core, &slug, StudyState::Closed).await,
        Command::Erase {
            slug,
            worker,
            confirm,
        } => {
            let study = study::get(core, &slug).await?;
            let first = submissions::find(core, &study, &worker).await?.remove(0);
            let warnings =
                erasure::erase(core, &Actor::command_line(), &study, first.id, &confirm).await?;
            tell!("Erased {}.", first.identity.worker);
            warn(warnings);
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
            let warnings =
                study::purge_ids(core, &Actor::command_line(), &study, confirmation).await?;
            tell!(
                "Removed the {}s from “{slug}”. Other personal details in typed text stay.",
                study.settings.recruitment.id_name()
            );
            warn(warnings);
            Ok(())
        }
        Command::Delete {
            slug,
            confirm,
            despite_unapproved,
        } => {
            let study = study::get(core, &slug).await?;
            let confirmation = study::Confirmation {
                typed: &confirm,
                despite_unapproved,
            };
            let warnings =
                study::delete(core, &Actor::command_line(), &study, confirmation).await?;
            tell!("Deleted “{slug}”.");
            warn(warnings);
            Ok(())
        }
    }
}

async fn grow(core: &Core, slug: &str) -> Result<()> {
    let study = study::get(core, slug).await?;
    tell!(
        "{}",
        growth::add_photos(core, &Actor::command_line(), &study).await?
    );
    Ok(())
}

/// Prints the phrases that one study shows.
async fn text(core: &Core, slug: &str) -> Result<()> {
    let spec = study::spec(core, &study::get(core, slug).await?).await?;
    let settings = &spec.settings;
    print(
        study_file::write_text(
            &spec.phrases(),
            settings.task,
            settings.recruitment,
            &settings.replacements,
        )
        .trim_end(),
    )
}

async fn decide(core: &Core, workers: Workers, decision: Decision<'_>) -> Result<()> {
    let study = study::get(core, &workers.slug).await?;
    let mut ids = Vec::new();
    for name in &workers.names {
        // A decision on any submission reaches the whole person.
        ids.push(submissions::find(core, &study, name).await?[0].id);
    }
    let ids = ids.into_iter().unique().collect_vec();
    let decided =
        decisions::decide_for_many(core, &Actor::command_line(), &study, &ids, decision).await?;
    match decision {
        Decision::Bar => tell!("Barred {}.", plural(decided.changed, "more worker")),
        Decision::LiftBar => tell!("Lifted the bar on {}.", plural(decided.changed, "worker")),
        _ => tell!("{}", decided.message("Excluded")),
    }
    warn(decided.warnings());
    Ok(())
}

/// Lifts the exclusion of each person, or of each batch that is named with its number. A second run
/// changes nothing more.
async fn restore(core: &Core, workers: Workers) -> Result<()> {
    let study = study::get(core, &workers.slug).await?;
    let mut chosen = Vec::new();
    for name in &workers.names {
        let found = submissions::find(core, &study, name).await?;
        let (alone, others): (Vec<_>, Vec<_>) = found
            .iter()
            .partition(|found| found.review.is_excluded_alone);
        let with_worker = others
            .iter()
            .find(|other| other.review.exclusion_reason.is_some());
        let first = &found[0];
        if name.trim() == format!("{}/{}", first.identity.worker, first.identity.visit) {
            warn(with_worker.map(|_| {
                format!(
                    "{name} is excluded with its worker. To lift that, name {}.",
                    first.identity.worker
                )
            }));
            chosen.push((first.id, Decision::RestoreBatch));
        } else if found.len() == 1 {
            chosen.push((first.id, Decision::Restore));
        } else {
            warn(alone.iter().map(|batch| {
                format!(
                    "{}/{} is excluded by itself. To restore it too, name it so.",
                    batch.identity.worker, batch.identity.visit
                )
            }));
            chosen.extend(with_worker.map(|other| (other.id, Decision::Restore)));
        }
    }
    let decided = decisions::decide_for_each(core, &Actor::command_line(), &study, &chosen).await?;
    tell!("{}", decided.message("Restored"));
    warn(decided.warnings());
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
    let set = &study.settings.source;
    tell!("{} “{slug}”.", if is_new { "Created" } else { "Updated" });
    if has_updated_draft {
        tell!("Updated its draft on Prolific.");
    }
    if study.state == StudyState::Loaded {
        tell!("It was loaded from a report, and takes no workers.");
        warn(warnings);
        return Ok(());
    }
    let list = study::checklist(core, &study, &study::progress(core, &study).await?).await?;
    if list.items == 0 {
        let Description {
            item,
            import_command,
            ..
        } = study.settings.task.description();
        let advice =
            import_command.map(|command| format!(" Import them with: {command} {set} PATH"));
        tell!("It has no {item}s yet.{}", advice.unwrap_or_default());
    } else {
        tell!("{}", size_and_cost(&study.settings, &list));
    }
    warn(file.unused_keys_warning());
    warn(warnings);
    warn(
        list.warnings
            .iter()
            .filter(|warning| !matches!(warning, Warning::NoItems(_))),
    );
    if study.state == StudyState::Draft {
        tell!("It is a draft. Open it with: tacit study open {slug}");
    }
    Ok(())
}

async fn set_state(core: &Core, slug: &str, state: StudyState) -> Result<()> {
    let study = study::get(core, slug).await?;
    study::set_state(core, &Actor::command_line(), &study, state).await?;
    tell!("“{}” is {state}.", study.settings.slug);
    if state == StudyState::Open {
        let path = routes::ARRIVE.path(&study.settings.slug);
        let place = if study.settings.uses_prolific() {
            " for Prolific"
        } else {
            ""
        };
        if study.settings.is_by_invitation() {
            tell!("It admits only the links that this prints: tacit study invite {slug} NAMES.txt");
        } else {
            let query = study.settings.link_query();
            tell!("Its link{place} is your server's address, then {path}{query}");
        }
        let opened = study::get(core, slug).await?;
        let progress = study::progress(core, &opened).await?;
        warn(study::checklist(core, &opened, &progress).await?.warnings);
    }
    Ok(())
}
