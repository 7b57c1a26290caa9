//! Keeps a job watched and cancellable while it waits for work that has no steps, such as a count of
//! a file or calls to Prolific.

use std::time::Duration;

use tacit_domain::jobs::JobProgress;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::job::Job;
use crate::Result;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// The progress of such work, which any thread may move on.
#[derive(Clone, Default)]
pub struct Meter(watch::Sender<JobProgress>);

impl Meter {
    pub fn set_total(&self, total: usize) {
        self.0.send_modify(|progress| progress.total = total);
    }

    pub fn advance(&self, amount: usize) {
        self.0.send_modify(|progress| {
            progress.done = progress.total.min(progress.done.saturating_add(amount));
        });
    }

    fn progress(&self) -> JobProgress {
        *self.0.borrow()
    }
}

impl Job {
    /// Waits for the work, and stores its progress meanwhile. An interruption drops the work.
    pub async fn wait_for<T>(
        &mut self,
        work: impl Future<Output = Result<T>>,
        meter: &Meter,
    ) -> Result<T> {
        let ended = CancellationToken::new();
        let working = async {
            let _ending = ended.drop_guard_ref();
            // A failure of the work must not cut a step short.
            Ok(work.await)
        };
        tokio::try_join!(working, self.store_progress(meter, &ended))?.0
    }

    async fn store_progress(&mut self, meter: &Meter, ended: &CancellationToken) -> Result<()> {
        while timeout(LOOK_EVERY, ended.cancelled()).await.is_err() {
            let step = self.step().await?;
            self.commit_without_checkpoint(step, meter.progress())
                .await?;
        }
        self.pace.restart();
        Ok(())
    }
}
