//! `tacit labels`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tacit_domain::id::LabelImportId;
use tacit_domain::limit::TABLE_FILE;
use tacit_formats::review::read_labels;
use tacit_service::review::label_import::{self, Unnamed};
use tacit_service::review::label_removal;
use tacit_service::review::reviewers;
use tacit_service::{Actor, Core, study};

use super::arguments::SubjectName;
use super::console::{print, warn};
use super::input::EncodingOption;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Take back a filled-in `export hits`, or an `export labels`
    #[command(allow_missing_positional = true)]
    Import {
        #[command(flatten)]
        subject: SubjectName,
        file: PathBuf,
        /// Whose the labels are, in rows that name nobody
        #[arg(
            long,
            default_value = "",
            hide_default_value = true,
            value_name = "NAME"
        )]
        reviewer: String,
        #[command(flatten)]
        text: EncodingOption,
    },
    /// List the imports of labels, each with its number
    Imports {
        #[command(flatten)]
        subject: SubjectName,
    },
    /// Take an import back. The labels that it replaced stand again
    #[command(allow_missing_positional = true)]
    Remove {
        #[command(flatten)]
        subject: SubjectName,
        /// The import's number
        import: i64,
        /// The study's or the audit's short name once more
        #[arg(long, value_name = "SLUG")]
        confirm: String,
    },
    /// Join the reviewers whose names differ only in letter case or in how accents are encoded
    Merge { slug: String },
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    let actor = Actor::command_line();
    match command {
        Command::Import {
            subject,
            file,
            reviewer,
            text,
        } => {
            let subject = subject.get(core).await?;
            let rows = text.parse_file(&file, TABLE_FILE, read_labels)?;
            let unnamed = Unnamed::Keep.unless_named(&reviewer);
            let summary = label_import::import(core, &actor, &subject, rows, unnamed).await;
            let summary = summary.with_context(|| file.display().to_string())?;
            tell!("{summary}");
            warn(summary.warnings());
        }
        Command::Imports { subject } => {
            for import in label_removal::label_imports(core, &subject.get(core).await?).await? {
                print(format_args!("{}  {import}", import.id))?;
            }
        }
        Command::Remove {
            subject,
            import,
            confirm,
        } => {
            let subject = subject.get(core).await?;
            let removed = label_removal::remove_labels(
                core,
                &actor,
                &subject,
                LabelImportId(import),
                &confirm,
            )
            .await?;
            tell!("Removed {removed}.");
        }
        Command::Merge { slug } => {
            let kept =
                reviewers::merge_lookalikes(core, &actor, &study::get(core, &slug).await?).await?;
            tell!("Merged into: {}.", kept.join(", "));
        }
    }
    Ok(())
}
