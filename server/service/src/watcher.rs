//! Lets a command or a request follow the jobs that it has started.

use tacit_domain::id::JobId;
use tacit_domain::jobs::{JobProgress, JobReport};
use tokio::sync::watch;

#[derive(Clone, Debug, Default)]
pub struct Watched {
    /// This counts only the jobs that may outlast their request.
    pub running_jobs: usize,
    /// These are running, and were begun here and not taken over.
    pub begun: Vec<JobId>,
    /// This is the progress of the job that was last heard from.
    pub progress: JobProgress,
    /// Whoever started the jobs no longer waits for them, so their reports must be stored.
    has_left: bool,
    /// These are then stored with the report, since no answer will carry them.
    warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Watcher {
    watched: watch::Sender<Watched>,
    listener: Option<fn(JobEvent<'_>)>,
    /// Its jobs are the first part of a longer action, so the request must wait for them.
    must_wait: bool,
}

pub enum JobEvent<'a> {
    Advanced {
        title: &'a str,
        progress: JobProgress,
    },
    /// It has begun to wait for an outside service.
    Paused {
        reason: &'a str,
    },
    Ended,
    /// A job that another process had begun has ended here.
    EndedAfterTakeover {
        title: &'a str,
        report: &'a JobReport,
    },
}

tokio::task_local! {
    static CURRENT: Watcher;
}

impl Watcher {
    /// Makes a watcher that passes each event on as it happens.
    pub fn telling(listener: fn(JobEvent<'_>)) -> Self {
        Self {
            listener: Some(listener),
            ..Self::default()
        }
    }

    /// Runs work whose jobs tell this watcher how they are getting on.
    pub fn watch<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), work)
    }

    /// Returns the watcher of the work that is running, or else one that nobody looks at.
    pub fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// Returns a watcher whose jobs never outlast their request.
    pub(super) fn that_waits(self) -> Self {
        Self {
            must_wait: true,
            ..self
        }
    }

    /// Notes what the answer would warn of, in case a job outlasts its request.
    pub fn add_warnings(&self, warnings: impl IntoIterator<Item = String>) {
        self.watched
            .send_modify(|watched| watched.warnings.extend(warnings));
    }

    pub fn subscribe(&self) -> watch::Receiver<Watched> {
        self.watched.subscribe()
    }

    /// Stops waiting for the jobs, so that they store their reports. Returns false, and goes on
    /// waiting, if none is running: its result is then about to be returned.
    pub fn leave(&self) -> bool {
        self.watched.send_if_modified(|watched| {
            watched.has_left |= watched.running_jobs > 0;
            watched.has_left
        })
    }

    pub(super) fn job_began(&self) {
        self.watched
            .send_modify(|watched| watched.running_jobs += usize::from(!self.must_wait));
    }

    pub(super) fn note_begun(&self, job: JobId) {
        self.watched.send_modify(|watched| watched.begun.push(job));
    }

    pub(super) fn tell(&self, event: JobEvent<'_>) {
        if let JobEvent::Advanced { progress, .. } = event {
            self.watched
                .send_modify(|watched| watched.progress = progress);
        }
        if let Some(listener) = self.listener {
            listener(event);
        }
    }

    /// Counts a job as ended, and tells whether anybody still waits for it. If nobody does, the
    /// request's warnings are added to the report.
    pub(super) fn job_ended(&self, job: JobId, report: &mut JobReport) -> bool {
        let mut is_awaited = false;
        self.watched.send_modify(|watched| {
            watched.running_jobs -= usize::from(!self.must_wait);
            watched.begun.retain(|&begun| begun != job);
            is_awaited = !watched.has_left;
            if !is_awaited {
                report.warnings.append(&mut watched.warnings);
            }
        });
        is_awaited
    }
}
