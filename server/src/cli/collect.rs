//! `tacit captions`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::limit::TABLE_FILE;
use tacit_formats::collect::CaptionFile;
use tacit_formats::text::Decoding;
use tacit_service::collect::caption_import::{self, CaptionOptions};
use tacit_service::collect::caption_removal;
use tacit_service::{Actor, Core, study};

use super::console::warn;
use super::input::{EncodingOption, read_file, tell_encoding};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Bring in captions from elsewhere: a workbook, or any file or folder that an audit reads, with
    /// image and caption, and perhaps condition and worker
    Import {
        slug: String,
        file: PathBuf,
        /// The captions' condition, for a file with no such column
        #[arg(long, value_name = "NAME")]
        condition: Option<String>,
        /// The captions' column or path, if it cannot be told
        #[arg(long, value_name = "PATH")]
        column: Option<String>,
        /// Add the conditions that the study lacks. Workers are not given them
        #[arg(long)]
        add_conditions: bool,
        /// The file corrects an earlier one: remove the captions that it has others for
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        text: EncodingOption,
    },
    /// Remove a condition's imported captions, with their labels and checks
    Remove {
        slug: String,
        condition: String,
        /// The study's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
    },
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Import {
            slug,
            file,
            condition,
            column,
            text,
            add_conditions,
            replace,
        } => {
            let study = study::get(core, &slug).await?;
            let bytes = (!file.is_dir())
                .then(|| read_file(&file, TABLE_FILE))
                .transpose()?;
            let reader = CaptionFile {
                condition,
                column,
                decoding: Decoding::new(text.encoding),
            };
            let options = CaptionOptions {
                add_conditions,
                replace,
            };
            let import = async {
                let rows = match bytes {
                    Some(bytes) => reader.read(&bytes)?,
                    None => reader.read_folder(&file)?,
                };
                anyhow::Ok(caption_import::import(core, &actor, &study, rows, options).await?)
            };
            let summary = import.await;
            tell_encoding(&file, &reader.decoding);
            let summary = summary.with_context(|| file.display().to_string())?;
            tell!("{summary}");
            warn(summary.warning());
        }
        Command::Remove {
            slug,
            condition,
            confirm,
        } => {
            let study = study::get(core, &slug).await?;
            tell!(
                "Removed {}.",
                caption_removal::remove_captions(core, &actor, &study, &condition, &confirm)
                    .await?
            );
        }
    }
    Ok(())
}
