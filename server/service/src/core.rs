//! Everything that a use case can reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::BoxFuture;
use tacit_clients::prolific::Client;
use tacit_domain::id::JobId;
use tacit_store::images::photos::Photos;
use tacit_store::{self as store, Db, Upgrade};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::save_queue::SaveQueue;
use super::{Clock, Error, Random, Result};

/// This is longer than a call to Prolific can take, so that a payment in flight is recorded.
const LONGEST_TASK: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Core {
    pub(super) db: Db,
    pub(super) photos: Photos,
    pub(super) folder: PathBuf,
    pub(super) prolific: Option<Client>,
    pub(super) saves: SaveQueue,
    /// When a health check last found that the database could grow.
    pub(super) last_had_room: Arc<Mutex<Option<Instant>>>,
    /// Holds the work that must outlive its request, and that [`Self::close`] waits for.
    pub(super) tasks: TaskTracker,
    /// Tells jobs to stop after their present step, so that the next process resumes them.
    pub(super) closing: CancellationToken,
    /// Takes over an abandoned job of any kind. It is a field so that jobs import no feature.
    pub(super) resume_job: fn(Core, JobId) -> BoxFuture<'static, Result<()>>,
    /// This is present if opening the database brought it up from an earlier release.
    pub upgrade: Option<Upgrade>,
    pub clock: Clock,
    pub random: Random,
}

impl Core {
    /// Stores photos in the bucket at this URL. Without one they stay in the data folder.
    pub fn with_images_at(self, url: Option<&str>) -> anyhow::Result<Self> {
        Ok(match url {
            Some(url) => {
                tacit_clients::tls::install_provider();
                Self {
                    photos: Photos::in_bucket(url)?,
                    ..self
                }
            }
            None => self,
        })
    }

    pub fn with_prolific(self, prolific: Option<Client>) -> Self {
        Self { prolific, ..self }
    }

    /// Returns the client for Prolific's API, or a refusal if there is no token.
    pub fn prolific(&self) -> Result<&Client> {
        self.prolific.as_ref().ok_or_else(|| {
            Error::conflict(
                "this needs a Prolific API token, in TACIT_PROLIFIC_TOKEN or --prolific-token-file",
            )
        })
    }

    pub async fn check_writable(&self) -> Result<()> {
        Ok(self
            .db
            .try_writing()
            .await
            .context("the database takes no writes; does this user own it?")?)
    }

    /// Lists the copies of the database that were kept before upgrades.
    pub fn upgrade_copies(&self) -> Result<Vec<PathBuf>> {
        Ok(store::upgrade_copies(&self.folder)?)
    }

    /// Clears away the places in which erased rows would linger: SQLite's log, those copies, and the releases.
    /// Returns a warning for each copy that it has deleted, and for a log that it could not empty.
    pub(super) async fn remove_traces(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        if !self.db.flush_log().await? {
            warnings.push("A long read, such as a backup or an export, kept SQLite’s log from being emptied. The file tacit.db-wal may hold what was removed until the next erasure, purge or deletion.".into());
        }
        for copy in self.upgrade_copies()? {
            match std::fs::remove_file(&copy) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
                removed => removed.with_context(|| format!("cannot delete {}", copy.display()))?,
            }
            warnings.push(format!("{}, the copy of the database from before an upgrade, is deleted too, since it may have held the same data.", copy.file_name().unwrap_or_default().display()));
        }
        for release in self.release_files()? {
            std::fs::remove_file(&release)
                .with_context(|| format!("cannot delete {}", release.display()))?;
            warnings.push(format!("The release {} is deleted from the server too, since it may have held the same data. Any copy that you have given out is not.", release.file_name().unwrap_or_default().display()));
        }
        Ok(warnings)
    }

    pub(super) fn releases_folder(&self) -> PathBuf {
        self.folder.join("releases")
    }

    /// Lists the releases that wait on this server, with any that is being written.
    pub(super) fn release_files(&self) -> Result<Vec<PathBuf>> {
        let folder = self.releases_folder();
        let mut files = Vec::new();
        if folder.try_exists()? {
            for entry in folder.read_dir()? {
                files.push(entry?.path());
            }
        }
        files.sort();
        Ok(files)
    }

    pub fn data_folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the folder for files too large for memory.
    /// The system's temporary folder may itself be in memory.
    pub fn scratch_folder(&self) -> &Path {
        &self.folder
    }

    /// Waits for the work in the background, and closes the database.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        timeout(LONGEST_TASK, self.tasks.wait()).await.ok();
        // A request that never ended still holds its connection.
        timeout(Duration::from_secs(5), self.db.close()).await.ok();
    }
}
