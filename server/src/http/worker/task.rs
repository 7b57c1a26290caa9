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
use tacit_domain::collect::submission::Slot;
use tacit_domain::study::StudyState;
use tacit_domain::words::{self, MAX_CAPTION_CHARS};
use tacit_domain::{Timestamp, duration};
use uuid::Uuid;

use super::form::Fields;
use super::{Answer, Stop, UNKNOWN_ADDRESS};
use crate::http::error::{log, refusal};
use crate::http::page::{page, page_with, refused, see_other};
use crate::service::collect::task::{self, Desk, Submitted};
use crate::service::{Core, Error};

const MAX_SAVE_BYTES: usize = 16_000_000;

/// A browser cannot fetch the answer to a POST again, so unless it may keep the page, Back leads to
/// an error.
const KEPT_FOR_BACK: [(HeaderName, &str); 1] = [(CACHE_CONTROL, "private, no-cache")];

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

pub(super) async fn show(State(core): State<Core>, Token(token): Token) -> Answer {
    let desk = desk(&core, token).await?;
    if desk.work.finished_at.is_some() {
        return Ok(see_other(routes::DONE.path(token)));
    }
    Ok(page(|| task_page(desk, core.clock.now(), false).page()))
}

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
            let mut desk = task::desk(&core, token).await?;
            // As typed, since a very long draft is stored cut.
            for (slot, typed) in desk.slots.iter_mut().zip(&posted.drafts) {
                slot.stored.draft = typed.clone().unwrap_or_else(|| slot.stored.draft.clone());
            }
            let page = refused(|| task_page(desk, core.clock.now(), posted.finish).page());
            Ok((KEPT_FOR_BACK, page).into_response())
        }
        Err(error) => not_saved(&core, token, error, fields).await,
    }
}

async fn desk(core: &Core, token: Uuid) -> Result<Desk, Stop> {
    match task::desk(core, token).await {
        Ok(desk) => Ok(desk),
        Err(error) => Err(explained(core, token, error).await),
    }
}

/// Tells a worker whose work was erased so, and not that their link is broken.
async fn explained(core: &Core, token: Uuid, error: Error) -> Stop {
    if matches!(error, Error::NotFound(_)) && task::is_erased(core, token).await.unwrap_or(false) {
        return Stop::DeadEnd(StatusCode::NOT_FOUND, DeadEnd::Erased);
    }
    error.into()
}

/// After a fault of the server's, answers with a page that holds all that was posted.
async fn not_saved(core: &Core, token: Uuid, error: Error, fields: Fields) -> Answer {
    let Error::Internal(cause) = error else {
        return Err(explained(core, token, error).await);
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

/// Takes JSON under any content type, because that is how a closing page can still send it.
pub(super) async fn save(State(core): State<Core>, Token(token): Token, body: Body) -> Answer {
    let Ok(bytes) = axum::body::to_bytes(body, MAX_SAVE_BYTES).await else {
        return Ok((
            StatusCode::PAYLOAD_TOO_LARGE,
            "the save is too large, or was cut off",
        )
            .into_response());
    };
    Ok(match serde_json::from_slice(&bytes) {
        Ok(request) => match task::save(&core, token, request).await {
            Err(Error::NotFound(_)) => (StatusCode::NOT_FOUND, WORK_IS_GONE).into_response(),
            saved => Json(saved?).into_response(),
        },
        Err(error) => (
            StatusCode::BAD_REQUEST,
            format!("the save is malformed: {error}"),
        )
            .into_response(),
    })
}

pub(super) async fn done(State(core): State<Core>, Token(token): Token) -> Answer {
    Ok(match last_page(desk(&core, token).await?) {
        Some(done) => page(|| done.page()),
        None => see_other(routes::TASK.path(token)),
    })
}

pub(super) async fn comment(
    State(core): State<Core>,
    Token(token): Token,
    fields: Fields,
) -> Answer {
    match save_comment(&core, token, fields.get(COMMENT_FIELD).unwrap_or_default()).await {
        Ok(response) => Ok(response),
        Err(error) => not_saved(&core, token, error, fields).await,
    }
}

async fn save_comment(core: &Core, token: Uuid, typed: &str) -> Result<Response, Error> {
    let Some(done) = last_page(task::desk(core, token).await?) else {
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

fn task_page(desk: Desk, now: Timestamp, refused: bool) -> TaskPage {
    let Desk {
        work,
        study,
        condition,
        slots,
        earlier,
    } = desk;
    let split = |Slot {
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
    let (items, photos) = slots.into_iter().map(split).unzip();
    let task = Task {
        url: routes::TASK.path(work.token),
        save_url: routes::SAVE.path(work.token),
        rule: condition.spec.length,
        idle_after_millis: duration::millis(study.settings.idle_after),
        elapsed_millis: duration::millis(work.elapsed(now)),
        refused,
        items,
    };
    let instructions = condition.spec.instructions;
    TaskPage {
        title: study.settings.title,
        instructions,
        is_preview: work.is_preview(),
        task,
        photos,
    }
}

/// The only way to the completion code: `None` until the work is finished.
fn last_page(Desk { work, study, .. }: Desk) -> Option<Done> {
    work.finished_at.map(|_| Done {
        url: routes::DONE.path(work.token),
        task_url: routes::TASK.path(work.token),
        save_url: routes::SAVE.path(work.token),
        code: study.settings.completion_code,
        is_preview: work.is_preview(),
        comment: work.comment,
        comment_error: None,
        debrief: study
            .settings
            .debrief
            .filter(|_| study.state == StudyState::Closed),
    })
}
