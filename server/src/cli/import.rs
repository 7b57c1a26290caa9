//! `tacit captions` and `tacit labels`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_app::domain::limit::TABLE_FILE;

use super::read_file;
use crate::service::{Actor, Core, imports, studies};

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
        #[arg(long, default_value = "", hide_default_value = true, value_name = "NAME")]
        reviewer: String,
    },
}

pub(super) async fn captions(core: &Core, command: Captions) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Captions::Import { slug, file, add_conditions } => {
            let study = studies::get(core, &slug).await?;
            let summary = imports::captions(
                core,
                &actor,
                &study,
                read_file(&file, TABLE_FILE)?,
                add_conditions,
            )
            .await;
            tell!("{}", summary.with_context(|| file.display().to_string())?.describe("caption"));
        }
        Captions::Remove { slug, condition, confirm } => {
            let study = studies::get(core, &slug).await?;
            tell!(
                "Removed {}.",
                imports::remove_captions(core, &actor, &study, &condition, &confirm).await?
            );
        }
    }
    Ok(())
}

pub(super) async fn labels(
    core: &Core,
    Labels::Import { slug, file, reviewer }: Labels,
) -> Result<()> {
    let study = studies::get(core, &slug).await?;
    let summary = imports::labels(
        core,
        &Actor::command_line(),
        &study,
        read_file(&file, TABLE_FILE)?,
        &reviewer,
    )
    .await;
    tell!("{}", summary.with_context(|| file.display().to_string())?.describe("label"));
    Ok(())
}
