//! Following and cancelling jobs, and leaving a slow one to go on in the background.

use std::future::poll_fn;
use std::time::Duration;

use axum::Form;
use axum::extract::{Path, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::pages::staff::jobs as pages;
use tacit_app::routes;
use tacit_domain::id::JobId;
use tacit_domain::jobs::JobKind;
use tacit_service::{Core, Result, Watcher, jobs};
use tokio::task::block_in_place;

use super::auth::{Researcher, WithId};
use crate::http::handler::Reply;
use crate::http::page::{page, see_other};
use crate::http::router::Routes;
use crate::http::state::App;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::JOBS, list)
        .post(routes::JOB, act)
}

async fn list(staff: Researcher) -> Response {
    page(|| pages::page(&staff.frame))
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Cancel,
    Dismiss,
}

async fn act(
    staff: Researcher,
    State(core): State<Core>,
    Path(WithId { id }): Path<WithId<JobId>>,
    Form(action): Form<Action>,
) -> Result<Response> {
    match action {
        Action::Cancel => jobs::cancel(&core, id).await?,
        Action::Dismiss => jobs::dismiss(&core, id).await?,
    }
    let job = staff.frame.jobs.statuses.iter().find(|job| job.id == id);
    Ok(see_other(match job {
        Some(job) if job.kind == JobKind::ImportImages => routes::IMAGE_SET.path(&job.subject),
        Some(job) if job.study.is_some() && !job.is_running() => routes::STUDY.path(&job.subject),
        _ => routes::JOBS.path().into(),
    }))
}

/// Runs a POST to its end even if its page is closed. If it starts a job that is slow, the answer
/// leads to the page of jobs, which shows the progress and later the job's report.
pub(super) async fn leave_slow_jobs(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let watcher = Watcher::default();
    let _leaving = LeaveOnDrop(&watcher);
    let handling = jobs::detach(&app.core, async {
        Ok(away_from_workers(next.run(request)).await)
    });
    tokio::select! {
        handled = watcher.watch(handling) => handled.respond(),
        () = until_left(&watcher, app.config.wait_for_jobs) => see_other(routes::JOBS.path()),
    }
}

/// Has other threads serve the workers whenever this work computes, since any form may take long to
/// parse or to check. While it only waits, it takes no thread.
async fn away_from_workers<F: Future>(work: F) -> F::Output {
    let mut work = Box::pin(work);
    poll_fn(|context| block_in_place(|| work.as_mut().poll(context))).await
}

/// Completes once a job has run for this long, and the watcher has stopped waiting for it.
async fn until_left(watcher: &Watcher, longest_wait: Duration) {
    let mut changes = watcher.subscribe();
    loop {
        changes
            .wait_for(|watched| watched.running_jobs > 0)
            .await
            .ok();
        tokio::time::sleep(longest_wait).await;
        if watcher.leave() {
            return;
        }
    }
}

/// Has a job store its report if the page that started it is closed.
struct LeaveOnDrop<'a>(&'a Watcher);

impl Drop for LeaveOnDrop<'_> {
    fn drop(&mut self) {
        self.0.leave();
    }
}
