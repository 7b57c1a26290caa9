//! `tacit jobs`, and the progress bar of every command that runs a job.

use std::sync::LazyLock;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use tacit_domain::id::JobId;
use tacit_domain::jobs::{JobState, JobStatus};
use tacit_domain::words::grouped;
use tacit_formats::results::report::terminal_table;
use tacit_service::images::files;
use tacit_service::{Core, JobEvent, Watcher, jobs};

use super::console::{print, warn};

/// A command has one bar, above which it can print with `suspend`.
pub(super) static PROGRESS_BAR: LazyLock<ProgressBar> = LazyLock::new(|| ProgressBar::new(0));

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the running jobs, and those that ended with nobody waiting
    List,
    /// Finish the jobs whose process has died, and wait for the others. A server does so by itself
    Resume,
    /// Stop a job, and clear away what it had prepared
    Cancel {
        /// The job's number
        job: i64,
    },
}

pub(super) async fn run(core: &Core, command: Command) -> Result<()> {
    match command {
        Command::List => {
            let statuses = jobs::all(core).await?;
            let rows = statuses
                .iter()
                .map(|job| vec![job.id.to_string(), job.title(), describe(core, job)]);
            print(terminal_table(
                ["job", "what", "state"].map(String::from).into(),
                rows,
            ))?;
        }
        Command::Resume => {
            jobs::finish_all(core).await?;
            files::remove_unowned(core).await?;
            tell!("No job is running.");
        }
        Command::Cancel { job } => {
            jobs::cancel(core, JobId(job)).await?;
            jobs::finish(core, JobId(job)).await?;
            tell!("Job {job} has stopped.");
        }
    }
    Ok(())
}

fn describe(core: &Core, job: &JobStatus) -> String {
    let mut text = match job.state {
        JobState::Running if job.is_abandoned(core.clock.now()) => "interrupted",
        JobState::Running => "running",
        JobState::Done => "done",
        JobState::Stopped => "not done",
    }
    .to_owned();
    if job.is_running() && job.progress.total > 0 {
        text = format!(
            "{text} at {} of {}",
            grouped(job.progress.done),
            grouped(job.progress.total)
        );
    }
    if let Some(pause) = job.pause.as_ref().filter(|_| job.is_running()) {
        text = format!("{text}. {pause}");
    }
    match &job.report {
        Some(report) => format!("{text}: {}", report.text),
        None => text,
    }
}

/// Returns a watcher that draws a progress bar for a command's jobs, and tells of any interrupted job
/// that had to be finished first. The bar shows only on a terminal.
pub(super) fn progress_bar() -> Result<Watcher> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")?;
    PROGRESS_BAR.set_style(style);
    Ok(Watcher::telling(|event| match event {
        JobEvent::Advanced { title, progress } => {
            if PROGRESS_BAR.is_finished() {
                PROGRESS_BAR.reset();
            }
            PROGRESS_BAR.update(|bar| {
                bar.set_len(progress.total as u64);
                bar.set_pos(progress.done as u64);
            });
            PROGRESS_BAR.set_message(title.to_owned());
        }
        JobEvent::Paused { reason } => PROGRESS_BAR.suspend(|| tell!("{reason}")),
        JobEvent::Ended => PROGRESS_BAR.finish_and_clear(),
        JobEvent::EndedAfterTakeover { title, report } => {
            PROGRESS_BAR.finish_and_clear();
            tell!("Took over an interrupted job. {title}: {}", report.text);
            warn(&report.warnings);
        }
    }))
}

/// Has Ctrl-C cancel a command's jobs, which a server would otherwise take over and finish. With no
/// job to cancel, or at a second Ctrl-C, it ends the process as usual.
pub(super) async fn cancel_on_interrupt(core: Core, watcher: Watcher) {
    const INTERRUPTED: i32 = 130;
    if tokio::signal::ctrl_c().await.is_err() {
        return;
    }
    PROGRESS_BAR.finish_and_clear();
    let begun = watcher.subscribe().borrow().begun.clone();
    let mut is_cancelling = false;
    for job in begun {
        if jobs::cancel(&core, job).await.is_ok() {
            tell!("Cancelling job {job}, and clearing away what it had prepared.");
            is_cancelling = true;
        } else {
            tell!(
                "Job {job} has come too far to be cancelled. A server or `tacit jobs resume` will finish it."
            );
        }
    }
    if is_cancelling {
        tokio::signal::ctrl_c().await.ok();
    }
    std::process::exit(INTERRUPTED);
}
