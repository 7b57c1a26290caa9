//! Whether this server could serve a worker now.

use std::time::Duration;

use tacit_store::images;
use tokio::time::{Instant, timeout_at};

use crate::Core;
use crate::images::files;

/// A load balancer wants its answer sooner than a worker's request would give up.
const HEALTHY_WITHIN: Duration = Duration::from_secs(3);

/// Anybody may ask for the health, so the disk is tried no more often than this while it has room.
const ROOM_CHECK_EVERY: Duration = Duration::from_secs(1);

/// One lost photo is for `doctor` to find. If none of this many is there, the storage is the wrong one.
const SAMPLED_PHOTOS: usize = 3;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unhealthy {
    #[error("the database cannot be reached")]
    Database,
    #[error("the database cannot store anything more; is its disk full?")]
    Writes,
    #[error("the photos cannot be reached; are --data and --images-url right?")]
    Photos,
}

impl Core {
    /// Checks that the database answers in time and has room, and that the photos are where they should be.
    pub async fn check_health(&self) -> Result<(), Unhealthy> {
        let deadline = Instant::now() + HEALTHY_WITHIN;
        let sample =
            async { images::some_in_use(&mut self.db.read().await?, SAMPLED_PHOTOS).await };
        let Ok(Ok(sample)) = timeout_at(deadline, sample).await else {
            return Err(Unhealthy::Database);
        };
        timeout_at(deadline, self.check_room())
            .await
            .unwrap_or(Err(Unhealthy::Database))?;
        for digest in &sample {
            if matches!(
                timeout_at(deadline, files::exists(self, digest)).await,
                Ok(Ok(true))
            ) {
                return Ok(());
            }
        }
        if sample.is_empty() {
            Ok(())
        } else {
            Err(Unhealthy::Photos)
        }
    }

    async fn check_room(&self) -> Result<(), Unhealthy> {
        let mut last = self.last_had_room.lock().await;
        if last.is_none_or(|last| last.elapsed() >= ROOM_CHECK_EVERY) {
            self.db.try_growing().await.map_err(|error| {
                tracing::error!("the database cannot grow: {error:#}");
                Unhealthy::Writes
            })?;
            *last = Some(Instant::now());
        }
        Ok(())
    }
}
