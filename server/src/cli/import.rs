//! `tacit captions` and `tacit labels`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::id::LabelImportId;
use tacit_domain::limit::TABLE_FILE;

use super::{print, read_file, warn};
use crate::formats::collect::read_captions;
use crate::formats::review::read_labels;
use crate::service::collect::caption_import::{self, CaptionOptions};
use crate::service::review::label_import::{self, Unnamed};
use crate::service::review::reviewers;
use crate::service::{Actor, Core, study};

#[derive(clap::Subcommand)]
pub(super) enum Captions {
    /// Bring in captions from elsewhere: a CSV or Excel file with condition, image, caption and
    /// perhaps worker
    Import {
        slug: String,
        file: PathBuf,
        /// Add the conditions that the study lacks. Workers are not given them
        #[arg(long)]
        add_conditions: bool,
        /// The file corrects an earlier one: remove the captions that it has others for
        #[arg(long)]
        replace: bool,
    },
    /// Remove a condition's imported captions, with their labels
    Remove {
        slug: String,
        condition: String,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum Labels {
    /// Take back a filled-in `export hits`, or an `export labels`
    Import {
        slug: String,
        file: PathBuf,
        /// Whose the labels are, in rows that name nobody
        #[arg(
            long,
            default_value = "",
            hide_default_value = true,
            value_name = "NAME"
        )]
        reviewer: String,
    },
    /// List the imports of labels, each with its number
    Imports { slug: String },
    /// Take an import back. The labels that it replaced stand again
    Remove {
        slug: String,
        /// The import's number
        import: i64,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
    },
    /// Join the reviewers whose names differ only in letter case or in how accents are encoded
    Merge { slug: String },
}

pub(super) async fn captions(core: &Core, command: Captions) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Captions::Import {
            slug,
            file,
            add_conditions,
            replace,
        } => {
            let study = study::get(core, &slug).await?;
            let rows = read_captions(&read_file(&file, TABLE_FILE)?)
                .with_context(|| file.display().to_string())?;
            let options = CaptionOptions {
                add_conditions,
                replace,
            };
            let summary = caption_import::import(core, &actor, &study, rows, options).await;
            let summary = summary.with_context(|| file.display().to_string())?;
            tell!("{summary}");
            warn(summary.warning());
        }
        Captions::Remove {
            slug,
            condition,
            confirm,
        } => {
            let study = study::get(core, &slug).await?;
            tell!(
                "Removed {}.",
                caption_import::remove_captions(core, &actor, &study, &condition, &confirm).await?
            );
        }
    }
    Ok(())
}

pub(super) async fn labels(core: &Core, command: Labels) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Labels::Import {
            slug,
            file,
            reviewer,
        } => {
            let study = study::get(core, &slug).await?;
            let rows = read_labels(&read_file(&file, TABLE_FILE)?)
                .with_context(|| file.display().to_string())?;
            let unnamed = Unnamed::Keep.unless_named(&reviewer);
            let summary = label_import::import(core, &actor, &study, rows, unnamed).await;
            let summary = summary.with_context(|| file.display().to_string())?;
            tell!("{summary}");
            warn(summary.warnings());
        }
        Labels::Imports { slug } => {
            for import in label_import::label_imports(core, &study::get(core, &slug).await?).await?
            {
                print(format_args!("{}  {import}", import.id))?;
            }
        }
        Labels::Remove {
            slug,
            import,
            confirm,
        } => {
            let study = study::get(core, &slug).await?;
            let removed =
                label_import::remove_labels(core, &actor, &study, LabelImportId(import), &confirm)
                    .await?;
            tell!("Removed {removed}.");
        }
        Labels::Merge { slug } => {
            let kept =
                reviewers::merge_lookalikes(core, &actor, &study::get(core, &slug).await?).await?;
            tell!("Merged into: {}.", kept.join(", "));
        }
    }
    Ok(())
}
