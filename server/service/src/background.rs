//! What a server does by itself: it takes over abandoned jobs, removes the files that they have left, has speech transcribed, and syncs with Prolific.

use std::time::Duration;

use super::images::files;
use super::pay::statuses;
use super::{Core, Result, jobs};
use crate::speech::transcribing;
use crate::study::budget;

/// Whether a server syncs its studies with Prolific from time to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimedSync {
    On,
    Off,
}

/// Runs until it is dropped.
pub async fn run(core: Core, timed_sync: TimedSync) {
    let resuming = every(Duration::from_secs(2), || jobs::resume_abandoned(&core));
    let removing = every(Duration::from_mins(1), || files::remove_unowned(&core));
    let transcribing = transcribing::run(core.clone());
    match timed_sync {
        TimedSync::On => drop(tokio::join!(
            resuming,
            removing,
            transcribing,
            every(Duration::from_mins(1), || budget::pause_listings(&core)),
            every(statuses::SYNC_EVERY / 10, || statuses::sync_due(&core))
        )),
        TimedSync::Off => drop(tokio::join!(resuming, removing, transcribing)),
    }
}

async fn every<F: Future<Output = Result<()>>>(pause: Duration, work: impl Fn() -> F) {
    loop {
        if let Err(error) = work().await {
            tracing::warn!("cannot start the work in the background: {error:#}");
        }
        tokio::time::sleep(pause).await;
    }
}
