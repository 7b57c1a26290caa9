//! Whether this server could serve a worker now.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::service::Core;
use crate::store::images;

/// A load balancer wants its answer sooner than a worker's request would give up.
const HEALTHY_WITHIN: Duration = Duration::from_secs(3);

/// One lost photo is for `doctor` to find. If none of this many is there, the storage is the wrong one.
const SAMPLED_PHOTOS: usize = 3;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unhealthy {
    #[error("the database cannot be reached")]
    Database,
    #[error("the photos cannot be reached; are --data and --images-url right?")]
    Photos,
}

impl Core {
    /// Checks that the database answers in time, and that the photos are where they should be.
    pub async fn check_health(&self) -> Result<(), Unhealthy> {
        let deadline = Instant::now() + HEALTHY_WITHIN;
        let sample =
            async { images::some_in_use(&mut self.db.read().await?, SAMPLED_PHOTOS).await };
        let Ok(Ok(sample)) = timeout_at(deadline, sample).await else {
            return Err(Unhealthy::Database);
        };
        for digest in &sample {
            if matches!(
                timeout_at(deadline, self.photos.has(digest)).await,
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
}
