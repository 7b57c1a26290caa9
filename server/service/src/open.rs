//! Opening an install: its data folder and its database.

use std::fs::DirBuilder;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use tacit_store::images::photos::Photos;
use tacit_store::{Db, Location};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::review::after_migration;
use super::save_queue::SaveQueue;
use super::{Clock, Core, Random, job_list, models};

pub const SQLITE_FILE: &str = "tacit.db";

impl Core {
    /// Makes the data folder and the tables on first use. Without a URL the database is SQLite, in
    /// that folder.
    pub async fn open(
        folder: &Path,
        database_url: Option<&str>,
        clock: Clock,
        random: Random,
    ) -> anyhow::Result<Self> {
        let location = match database_url {
            None => Location::Sqlite(folder.join(SQLITE_FILE)),
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Location::Postgres(url.to_owned())
            }
            Some(_) => anyhow::bail!("the database URL must start with postgres://"),
        };
        let mut builder = DirBuilder::new();
        // It will hold Prolific ids.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        (builder.recursive(true).create(folder))
            .with_context(|| format!("cannot make the data folder {}", folder.display()))?;
        let (db, upgrade) = Db::open(&location).await?;
        let core = Self {
            db,
            upgrade,
            photos: Photos::in_folder(folder)?,
            folder: folder.to_owned(),
            prolific: None,
            saves: SaveQueue::default(),
            last_had_room: Arc::default(),
            closing: CancellationToken::new(),
            resume_job: job_list::resume,
            tasks: TaskTracker::new(),
            clock,
            random,
        };
        after_migration::finish(&core).await?;
        models::read_replies_again(&core).await?;
        Ok(core)
    }
}
