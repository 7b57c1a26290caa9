//! The task page and its saves.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, HeaderName};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use tacit_app::islands::task::{Item, Task, WORK_IS_GONE};
use tacit_app::pages::worker::{Card, Photos, Recorder, TaskPage};
use tacit_app::routes;
use tacit_domain::collect::item::ShownItem;
use tacit_domain::wording::Section;
use tacit_domain::words::MAX_CAPTION_CHARS;
use tacit_service::collect::task::{self, StoredTask, Submitted};
use tacit_service::{Core, Error};

use super::form::{Fields, MAX_BODY_BYTES};
use super::questions;
use super::stop::{Answer, Stop};
use super::token::{Token, load_task, not_saved_page, own_link};
use crate::http::App;
use crate::http::error::JsonError;
use crate::http::page::{page, refused, see_other};

/// A browser cannot fetch the answer to a POST again, so unless it may keep the page, Back leads to
/// an error.
const KEPT_FOR_BACK: [(HeaderName, &str); 1] = [(CACHE_CONTROL, "private, no-cache")];

/// Shows the task or the questions before it, or leads to the last page once it is finished.
pub(super) async fn show(State(app): State<App>, method: Method, Token(token): Token) -> Answer {
    let loaded = load_task(&app.core, token).await?;
    if loaded.submission.finished_at.is_some() {
        return Ok(see_other(routes::DONE.path(token)));
    }
    if method == Method::GET {
        task::note_page_load(&app.core, &loaded.submission).await;
    }
    if !loaded.submission.questions.allows_task() {
        return questions::show(&app, loaded).await;
    }
    Ok(page(|| task_page(&app, loaded).page()))
}

/// Saves or finishes the task from its plain form.
pub(super) async fn submit(State(app): State<App>, Token(token): Token, fields: Fields) -> Answer {
    let core = &app.core;
    let posted = Arc::new(fields.task());
    let is_too_long = (posted.items.iter().flatten())
        .filter_map(|item| item.text.as_ref())
        .any(|text| text.chars().count() > MAX_CAPTION_CHARS);
    match task::submit(core, token, &posted).await {
        Ok(Submitted::Finished) => Ok(see_other(routes::DONE.path(token))),
        Ok(Submitted::Saved) if !is_too_long => Ok(see_other(routes::TASK.path(token))),
        Ok(submitted @ (Submitted::Saved | Submitted::Refused | Submitted::Outdated)) => {
            let mut loaded = load_task(core, token).await?;
            if !loaded.submission.questions.allows_task() {
                return Ok(see_other(routes::TASK.path(token)));
            }
            // The page shows what was typed, because a very long draft is stored cut.
            for ShownItem { item, .. } in &mut loaded.items {
                if let Some(typed) = posted.draft(item.stored.position, &item.stored.draft)
                    && typed.cleaned() == item.stored.draft
                {
                    item.stored.draft = typed;
                }
            }
            let mut shown = task_page(&app, loaded);
            shown.task.refused = posted.finish;
            shown.was_outdated = submitted == Submitted::Outdated;
            let page = refused(|| shown.page());
            Ok((KEPT_FOR_BACK, page).into_response())
        }
        Err(error) => not_saved_page(core, token, error, fields).await,
    }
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
        Err(error) => Err(error.into()),
    }
}

fn task_page(app: &App, loaded: StoredTask) -> TaskPage {
    let own_link = own_link(app, &loaded);
    let StoredTask {
        submission,
        study,
        condition,
        items,
        earlier,
        ..
    } = loaded;
    let wording = study.settings.wording();
    let split = |ShownItem { item, shown }| {
        let earlier = earlier
            .iter()
            .filter(|earlier| earlier.position == item.stored.position);
        let card = Card {
            photos: Photos::of(&shown),
            question: shown.question,
            instructions: shown.instructions,
            recorder: shown
                .recording
                .zip(shown.form.sound)
                .map(|(recording, sound)| Recorder {
                    url: routes::SOUND.path(submission.token, item.stored.position),
                    state: recording.state(sound),
                    min_seconds: condition.spec.manner.min_seconds,
                    has_transcriber: study.settings.transcriber.is_some(),
                }),
            earlier: earlier.map(|earlier| earlier.text.clone()).collect(),
            fingerprint: task::fingerprint(&item.stored.draft.cleaned()),
        };
        let item = Item {
            form: shown.form,
            stored: item.stored,
            inserted: item.inserted,
        };
        (item, card)
    };
    let withdrawn = items.iter().filter(|one| one.item.is_withdrawn).count();
    let pace = submission.pace(items.len());
    let (items, cards) = items.into_iter().map(split).unzip();
    let task = Task {
        url: routes::TASK.path(submission.token),
        save_url: routes::SAVE.path(submission.token),
        wording: wording.for_script(Section::Typing),
        pace,
        elapsed_millis: submission.millis_at(app.core.clock.now()),
        refused: false,
        blocks_pasting: study.settings.block_pasting,
        withdrawn,
        items,
    };
    TaskPage {
        rule: condition.spec.rule_in(study.settings.task),
        manner: condition.spec.manner,
        instructions: condition.spec.instructions,
        wording,
        own_link,
        was_outdated: false,
        has_no_ai_notice: study.settings.no_ai_notice,
        title: study.settings.title,
        is_preview: submission.is_preview(),
        task,
        cards,
    }
}
