//! Lets a command or a request follow the jobs that it has started.

use tacit_domain::jobs::{JobProgress, JobReport};
use tokio::sync::watch;

#[derive(Clone, Debug, Default)]
pub struct Watched {
    pub running_jobs: usize,
    /// This and the progress are those of the job that was last heard from.
    pub title: String,
    pub progress: JobProgress,
    /// Holds the reports of the interrupted jobs that had to be finished first.
    pub resumed: Vec<JobReport>,
    /// Whoever started the jobs no longer waits for them, so their reports must be stored.
    has_left: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Watcher(watch::Sender<Watched>);

impl Watcher {
    pub fn subscribe(&self) -> watch::Receiver<Watched> {
        self.0.subscribe()
    }

    /// Stops waiting for the jobs, so that they store their reports. Returns false, and goes on
    /// waiting, if none is running: its result is then about to be returned.
    pub fn leave(&self) -> bool {
        self.0.send_if_modified(|watched| {
            watched.has_left = watched.running_jobs > 0;
            watched.has_left
        })
    }

    pub(super) fn job_began(&self) {
        self.0.send_modify(|watched| watched.running_jobs += 1);
    }

    pub(super) fn job_advanced(&self, title: String, progress: JobProgress) {
        self.0.send_modify(|watched| {
            watched.title = title;
            watched.progress = progress;
        });
    }

    pub(super) fn job_was_resumed(&self, report: JobReport) {
        self.0.send_modify(|watched| watched.resumed.push(report));
    }

    /// Counts a job as ended, and tells whether anybody still waits for it.
    pub(super) fn job_ended(&self) -> bool {
        let mut is_awaited = false;
        self.0.send_modify(|watched| {
            watched.running_jobs -= 1;
            is_awaited = !watched.has_left;
        });
        is_awaited
    }
}
