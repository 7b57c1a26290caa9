//! Tells a job whether anyone else wants to write to a SQLite database, in any process.
//!
//! SQLite keeps no queue for its write lock, so a job that began step after step would keep everyone
//! else out. Writers therefore hold a shared lock on the database's folder, which a job can test.
//! Only fairness rests on that lock, so a failure to take it fails no write.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

/// A job goes on after this long even if the writers never stop coming.
const LONGEST_GAP: Duration = Duration::from_millis(100);
const LOOK_EVERY: Duration = Duration::from_millis(1);

#[derive(Clone, Debug, Default)]
pub struct Writers {
    folder: PathBuf,
    /// This process's writers share one lock, so that a crowd of them needs only one open file.
    lock: Arc<Mutex<Weak<File>>>,
}

/// Shows that its holder is writing, or waiting to.
pub(super) type Presence = Option<Arc<File>>;

impl Writers {
    pub(super) fn of(database: &Path) -> Self {
        Self {
            folder: database.with_file_name("."),
            lock: Arc::default(),
        }
    }

    pub(super) fn join(&self) -> Presence {
        let mut lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        lock.upgrade().or_else(|| {
            let folder = Arc::new(File::open(&self.folder).ok()?);
            folder.try_lock_shared().ok()?;
            *lock = Arc::downgrade(&folder);
            Some(folder)
        })
    }

    fn is_anyone_present(&self) -> bool {
        File::open(&self.folder)
            .is_ok_and(|folder| matches!(folder.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Returns at once if nobody is present, and otherwise when they have written.
    pub(super) async fn let_pass(&self) {
        let began = Instant::now();
        while self.is_anyone_present() && began.elapsed() < LONGEST_GAP {
            while self.is_anyone_present() && began.elapsed() < LONGEST_GAP {
                tokio::time::sleep(LOOK_EVERY).await;
            }
            // The saves that came while the first ones waited are about to follow them.
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_job_pauses_only_while_another_process_wants_to_write() {
        let folder = tempfile::tempdir().unwrap();
        // They share nothing but the folder, as two processes would.
        let [job, server] = [(); 2].map(|()| Writers::of(&folder.path().join("test.db")));
        assert!(job.let_pass().now_or_never().is_some());

        let [first, second] = [server.join(), server.join()];
        drop(first);
        let mut pause = pin!(job.let_pass());
        assert!(pause.as_mut().now_or_never().is_none());
        drop(second);
        pause.await;
        assert!(job.let_pass().now_or_never().is_some());
    }
}
