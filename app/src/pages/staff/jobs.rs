//! The page that follows long work, to which a slow action leads.

use leptos::prelude::*;
use tacit_domain::jobs::{JobKind, JobStatus};

use super::Frame;
use crate::components::html::Prerender;
use crate::components::shell::Page;
use crate::islands::live::{LIVE, Refresh};
use crate::routes;

pub fn page(frame: &Frame) -> Page {
    // An image set's own page tells how its last import ended.
    let is_listed = |job: &&JobStatus| job.is_running() || job.kind != JobKind::ImportImages;
    let listed: Vec<_> = frame.jobs.statuses.iter().filter(is_listed).collect();
    let is_busy = listed.iter().any(|job| job.is_running());
    let summary = if is_busy {
        "This work goes on if you leave the page, and workers can save meanwhile."
    } else {
        "Nothing is running."
    };
    let jobs = listed.iter().map(|job| frame.jobs.view(job, None));
    let body = view! {
        <div class="heading">
            <h1>"Jobs"</h1>
            <div class="actions">
                <a class="button" href=routes::JOBS.path()>
                    "Refresh"
                </a>
                <a class="button" href=routes::STUDIES.path()>
                    "Studies"
                </a>
            </div>
        </div>
        <div id=LIVE data-refresh=is_busy>
            <p class="muted">{summary}</p>
            {jobs.collect_view()}
        </div>
        <Refresh url=routes::JOBS.path().into() seconds=1 />
    };
    frame
        .page(None, "Jobs", body.prerender())
        .with_staff_islands()
}
