//! The use cases. Whatever both a page and a command can do is one function here, and each change
//! is one transaction. No hashing, decoding or network call happens inside one.

pub mod accounts;
pub mod audit;
pub mod changes;
mod clock;
pub mod collect;
mod error;
pub mod images;
pub mod install;
pub mod pay;
mod random;
pub mod results;
pub mod review;
pub mod study;

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use sha2::{Digest as _, Sha256};
use tacit_domain::images::Digest;
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use crate::clients::prolific::Client;
use crate::store::images::photos::Photos;
use crate::store::{self, Db, Location, Upgrade};

pub use changes::Actor;
pub use clock::Clock;
pub use error::{Done, Error, Kind, Result};
pub use install::health::Unhealthy;
pub use random::Random;

pub const SQLITE_FILE: &str = "tacit.db";

/// Longer than a call to Prolific can take, so that a payment in flight is recorded.
const LONGEST_TASK: Duration = Duration::from_secs(45);

/// Everything that a use case can reach.
#[derive(Clone)]
pub struct Core {
    db: Db,
    photos: Photos,
    folder: PathBuf,
    prolific: Option<Client>,
    saves: collect::task::Queue,
    /// Work that must outlive its request, and that [`Self::close`] waits for.
    tasks: TaskTracker,
    /// Present if opening the database brought it up from an earlier release.
    pub upgrade: Option<Upgrade>,
    pub clock: Clock,
    pub random: Random,
}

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
            saves: collect::task::Queue::default(),
            tasks: TaskTracker::new(),
            clock,
            random,
        };
        review::hits::settle_after_migration(&core).await?;
        Ok(core)
    }

    /// Without a URL they stay in the data folder.
    pub fn with_images_at(self, url: Option<&str>) -> anyhow::Result<Self> {
        Ok(match url {
            Some(url) => Self {
                photos: Photos::in_bucket(url)?,
                ..self
            },
            None => self,
        })
    }

    pub fn with_prolific(self, prolific: Option<Client>) -> Self {
        Self { prolific, ..self }
    }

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

    /// For files too large for memory. The system's temporary folder may itself be in memory.
    pub fn scratch_folder(&self) -> &Path {
        &self.folder
    }

    pub async fn close(&self) {
        self.tasks.close();
        timeout(LONGEST_TASK, self.tasks.wait()).await.ok();
        // A request that never ended still holds its connection.
        timeout(Duration::from_secs(5), self.db.close()).await.ok();
    }
}

fn digest(content: impl AsRef<[u8]>) -> Digest {
    <[u8; 32]>::from(Sha256::digest(content)).into()
}

/// Runs heavy work away from the threads that answer requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Internal(error.into()))
}

/// What cannot be undone asks for the name of what it destroys.
fn confirm(typed: &str, name: &str) -> Result<()> {
    let is_confirmed = typed.trim().eq_ignore_ascii_case(name);
    is_confirmed
        .then_some(())
        .ok_or_else(|| Error::invalid(format!("type “{name}” to confirm")))
}
