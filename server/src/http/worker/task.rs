//! The task page, its saves, and the last page.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, HeaderName};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use tacit_app::islands::done::COMMENT_FIELD;
use tacit_app::islands::task::{Item, Task, WORK_IS_GONE};
use tacit_app::pages::worker::{DeadEnd, Done, NotSaved, TaskPage, TaskPhoto};
use tacit_app::routes;
use tacit_domain::collect::submission::CaptionEntry;
use tacit_domain::study::StudyState;
use tacit_domain::words::{self, MAX_CAPTION_CHARS};
use tacit_domain::{Timestamp, duration};
use uuid::Uuid;

use super::form::{Fields, MAX_BODY_BYTES};
use super::stop::{Answer, Stop, UNKNOWN_ADDRESS};
use crate::http::error::{JsonError, log, refusal, refusal_as_invalid};
use crate::http::page::{page, page_with, refused, see_other};
use crate::service::collect::task::{self, StoredTask, Submitted};
use crate::service::{Core, Error};

/// A browser cannot fetch the answer to a POST again, so unless it may keep the page, Back leads to
/// an error.
const KEPT_FOR_BACK: [(HeaderName, &str); 1] = [(CACHE_CONTROL, "private, no-cache")];

/// The secret in a worker's address.
pub(super) struct Token(Uuid);

impl<S: Send + Sync> FromRequestParts<S> for Token {
    type Rejection = Stop;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Stop> {
        let path = Path::<String>::from_request_parts(parts, state).await.ok();
        path.and_then(|Path(token)| token.parse().ok())
            .map(Self)
            .ok_or(UNKNOWN_ADDRESS)
    }
}

/// Shows the task, or leads to the last page once it is finished.
pub(super) async fn show(State(core): State<Core>, Token(token): Token) -> Answer {
    let loaded = load_task(&core, token).await?;
    if loaded.submission.finished_at.is_some() {
        return Ok(see_other(routes::DONE.path(token)));
    }
    Ok(page(|| task_page(loaded, core.clock.now()).page()))
}

/// Saves or finishes the task from its plain form.
pub(super) async fn submit(
    State(core): State<Core>,
    Token(token): Token,
    fields: Fields,
) -> Answer {
    let posted = Arc::new(fields.task());
    let is_too_long = posted
        .drafts
        .iter()
        .flatten()
        .any(|draft| draft.text.chars().count() > MAX_CAPTION_CHARS);
    match task::submit(&core, token, &posted).await {
        Ok(Submitted::Finished) => Ok(see_other(routes::DONE.path(token))),
        Ok(Submitted::Saved) if !is_too_long => Ok(see_other(routes::TASK.path(token))),
        Ok(Submitted::Saved | Submitted::Refused) => {
            let mut loaded = task::load(&core, token).await?;
            // The page shows what was typed, because a very long draft is stored cut.
            for (entry, typed) in loaded.entries.iter_mut().zip(&posted.drafts) {
                entry.stored.draft = typed.clone().unwrap_or_else(|| entry.stored.draft.clone());
            }
            let mut shown = task_page(loaded, core.clock.now());
            shown.task.refused = posted.finish;
            let page = refused(|| shown.page());
            Ok((KEPT_FOR_BACK, page).into_response())
        }
        Err(error) => not_saved_page(&core, token, error, fields).await,
    }
}

/// Loads all that a worker's pages show.
async fn load_task(core: &Core, token: Uuid) -> Result<StoredTask, Stop> {
    match task::load(core, token).await {
        Ok(loaded) => Ok(loaded),
        Err(error) => Err(stop_for(core, token, error).await),
    }
}

/// Chooses the page for an error. A worker whose work was erased is told so, and not that their
/// link is broken.
async fn stop_for(core: &Core, token: Uuid, error: Error) -> Stop {
    if matches!(error, Error::NotFound(_)) && task::is_erased(core, token).await.unwrap_or(false) {
        return Stop::DeadEnd(StatusCode::NOT_FOUND, DeadEnd::Erased);
    }
    error.into()
}

/// Answers a fault of the server's with a page that holds all that was posted, and can send it
/// again.
async fn not_saved_page(core: &Core, token: Uuid, error: Error, fields: Fields) -> Answer {
    let Error::Internal(cause) = error else {
        return Err(stop_for(core, token, error).await);
    };
    log(&cause);
    let fields = fields
        .0
        .into_iter()
        .map(|(name, value)| (name, words::clean(&value)))
        .collect();
    Ok(page_with(StatusCode::SERVICE_UNAVAILABLE, || {
        NotSaved { fields }.page()
    }))
}

/// Stores a background save. It takes JSON under any content type, because that is how a closing
/// page can still send it.
pub(super) async fn save(
    State(core): State<Core>,
    token: Result<Token, Stop>,
    body: Body,
) -> Result<Response, JsonError> {
    let Token(token) = token.map_err(|_| Error::not_found("task"))?;
    let bytes = axum::body::to_bytes(body, MAX_BODY_BYTES)
        .await
        .map_err(|_| Error::too_large("the save is too large, or was cut off"))?;
    let request = serde_json::from_slice(&bytes)
        .map_err(|error| JsonError::malformed(format!("the save is malformed: {error}")))?;
    match task::save(&core, token, request).await {
        Ok(saved) => Ok(Json(saved).into_response()),
        // An open page forgets its unsent text only if the body is exactly these words.
        Err(Error::NotFound(_)) => Ok((StatusCode::NOT_FOUND, WORK_IS_GONE).into_response()),
        Err(error) => Err(refusal_as_invalid(error).into()),
    }
}

/// Shows the last page, or leads back to an unfinished task.
pub(super) async fn done(State(core): State<Core>, Token(token): Token) -> Answer {
    Ok(match last_page(load_task(&core, token).await?) {
        Some(done) => page(|| done.page()),
        None => see_other(routes::TASK.path(token)),
    })
}

/// Takes the comment form of the last page.
pub(super) async fn comment(
    State(core): State<Core>,
    Token(token): Token,
    fields: Fields,
) -> Answer {
    match save_comment(&core, token, fields.get(COMMENT_FIELD).unwrap_or_default()).await {
        Ok(response) => Ok(response),
        Err(error) => not_saved_page(&core, token, error, fields).await,
    }
}

/// Stores a comment, or shows it again beside the reason why it was refused.
async fn save_comment(core: &Core, token: Uuid, typed: &str) -> Result<Response, Error> {
    let Some(done) = last_page(task::load(core, token).await?) else {
        return Ok(see_other(routes::TASK.path(token)));
    };
    Ok(match refusal(task::comment(core, token, typed).await)? {
        Ok(()) => see_other(routes::DONE.path(token)),
        Err(error) => refused(|| {
            Done {
                comment: Some(words::clean(typed)),
                comment_error: Some(error),
                ..done
            }
            .page()
        }),
    })
}

fn task_page(loaded: StoredTask, now: Timestamp) -> TaskPage {
    let StoredTask {
        submission,
        study,
        condition,
        entries,
        earlier,
    } = loaded;
    let split = |CaptionEntry {
                     photo,
                     stored,
                     pasted,
                     ..
                 }| {
        let earlier = earlier
            .iter()
            .filter(|earlier| earlier.position == stored.position);
        let earlier = earlier.map(|earlier| earlier.text.clone()).collect();
        (Item { stored, pasted }, TaskPhoto { photo, earlier })
    };
    let (items, photos) = entries.into_iter().map(split).unzip();
    let task = Task {
        url: routes::TASK.path(submission.token),
        save_url: routes::SAVE.path(submission.token),
        rule: condition.spec.length,
        idle_after_millis: duration::millis(study.settings.idle_after),
        elapsed_millis: duration::millis(submission.elapsed(now)),
        refused: false,
        items,
    };
    let instructions = condition.spec.instructions;
    TaskPage {
        title: study.settings.title,
        instructions,
        is_preview: submission.is_preview(),
        task,
        photos,
    }
}

/// Builds the only page that holds the completion code. Returns `None` until the work is finished.
fn last_page(
    StoredTask {
        submission, study, ..
    }: StoredTask,
) -> Option<Done> {
    submission.finished_at.map(|_| Done {
        url: routes::DONE.path(submission.token),
        task_url: routes::TASK.path(submission.token),
        save_url: routes::SAVE.path(submission.token),
        code: study.settings.completion_code,
        is_preview: submission.is_preview(),
        comment: submission.comment,
        comment_error: None,
        debrief: study
            .settings
            .debrief
            .filter(|_| study.state == StudyState::Closed),
    })
}
