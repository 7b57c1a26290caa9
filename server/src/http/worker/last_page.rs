//! The last page, which is the only one that holds the completion code, and the forms that are sent to it.

use axum::extract::State;
use axum::response::Response;
use tacit_app::islands::done::COMMENT_FIELD;
use tacit_app::pages::worker::{Done, MorePhotos};
use tacit_app::routes;
use tacit_domain::accounts::Role;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::visitor::Visitor;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::StudyState;
use tacit_domain::study::survey::When;
use tacit_domain::wording::Phrase;
use tacit_domain::words;
use tacit_service::collect::arrival::{self, Arrival, Offer};
use tacit_service::collect::task::{self, StoredTask};
use tacit_service::{Core, Error, Result};
use tower_sessions::Session;
use uuid::Uuid;

use super::form::Fields;
use super::questions;
use super::stop::Answer;
use super::token::{Token, load_task, not_saved_page, own_link};
use crate::http::App;
use crate::http::error::{log, refusal};
use crate::http::page::{page, refused, see_other};
use crate::http::sessions::signed_in_user;

const PROLIFIC_HOME: &str = "https://app.prolific.com/";

/// Shows the last page or the survey before it, or leads back to an unfinished task.
pub(super) async fn show(State(app): State<App>, session: Session, Token(token): Token) -> Answer {
    let loaded = load_task(&app.core, token).await?;
    if loaded.submission.finished_at.is_some()
        && let Some(survey) = questions::due_survey(&app, &loaded).await?
    {
        return Ok(survey);
    }
    Ok(show_loaded(&app, &session, loaded).await?)
}

async fn show_loaded(app: &App, session: &Session, loaded: StoredTask) -> Result<Response> {
    let task_url = routes::TASK.path(loaded.submission.token);
    Ok(match last_page(app, session, loaded).await? {
        Some(done) => page(|| done.page()),
        None => see_other(task_url),
    })
}

/// Takes the survey's form or the comment's.
pub(super) async fn submit(
    State(app): State<App>,
    session: Session,
    Token(token): Token,
    fields: Fields,
) -> Answer {
    let saved = if let Some(form) = questions::survey_form(&fields, When::After) {
        match questions::answer_survey(&app, token, &form).await {
            // A database that takes no writes must not keep a finisher from their code.
            Err(Error::Internal(cause)) if form.is_skipped => {
                log(&cause);
                show_loaded(&app, &session, load_task(&app.core, token).await?).await
            }
            answered => answered,
        }
    } else {
        let typed = fields.get(COMMENT_FIELD).unwrap_or_default();
        save_comment(&app, &session, token, typed).await
    };
    match saved {
        Ok(response) => Ok(response),
        Err(error) => not_saved_page(&app.core, token, error, fields).await,
    }
}

/// Stores a comment, or shows it again if it is too long.
async fn save_comment(app: &App, session: &Session, token: Uuid, typed: &str) -> Result<Response> {
    let Some(done) = last_page(app, session, task::load(&app.core, token).await?).await? else {
        return Ok(see_other(routes::TASK.path(token)));
    };
    Ok(
        match refusal(task::comment(&app.core, token, typed).await)? {
            Ok(()) => see_other(routes::DONE.path(token)),
            Err(_) => refused(|| {
                Done {
                    comment: Some(words::clean(typed)),
                    is_comment_refused: true,
                    ..done
                }
                .page()
            }),
        },
    )
}

/// Returns `None` until the work is finished.
async fn last_page(app: &App, session: &Session, loaded: StoredTask) -> Result<Option<Done>> {
    if loaded.submission.finished_at.is_none() {
        return Ok(None);
    }
    let token = loaded.submission.token;
    let settings = &loaded.study.settings;
    // Anyone can start a preview, by making up the ids in a link.
    let is_hidden_in_preview = loaded.submission.is_preview()
        && signed_in_user(&app.core, session)
            .await?
            .is_none_or(|user| user.role < Role::Researcher);
    let shows_code = !is_hidden_in_preview && task::has_earned_code(&app.core, &loaded).await?;
    let no_code_reason = match &settings.completion_code {
        _ if !settings.uses_prolific() => None,
        None => Some(Phrase::NoCodeYet),
        Some(_) => is_hidden_in_preview.then_some(Phrase::CodeIsForStaff),
    };
    Ok(Some(Done {
        wording: settings.wording(),
        url: routes::DONE.path(token),
        task_url: routes::TASK.path(token),
        save_url: routes::SAVE.path(token),
        return_url: if shows_code {
            return_url(&loaded)
        } else {
            url_without_code(&loaded)
        },
        code: settings.completion_code.clone().filter(|_| shows_code),
        no_code_reason,
        pay_hold: loaded.submission.pay_hold,
        is_preview: loaded.submission.is_preview(),
        has_other_version: !loaded.earlier.is_empty(),
        more: more_photos(&app.core, &loaded).await?,
        own_link: own_link(app, &loaded),
        pseudonym: loaded
            .pseudonym
            .filter(|_| settings.recruitment == Recruitment::Open),
        debrief: settings
            .debrief
            .clone()
            .filter(|_| loaded.study.state == StudyState::Closed),
        comment: loaded.submission.comment,
        is_comment_refused: false,
    }))
}

/// Returns the address that takes a finisher back. A panel would give credit for a visit to it,
/// so a preview has none, and nor has someone whose id has been purged.
fn return_url(loaded: &StoredTask) -> Option<String> {
    let settings = &loaded.study.settings;
    let code = settings.completion_code.as_ref();
    let participant = match settings.recruitment {
        Recruitment::Prolific => return code.map(CompletionCode::url),
        Recruitment::Panel | Recruitment::Invited => loaded.participant_id.as_ref()?.to_string(),
        Recruitment::Open => loaded.pseudonym?.to_string(),
    };
    let code = code.map(ToString::to_string).unwrap_or_default();
    Some(settings.return_url.as_ref()?.filled(&participant, &code))
}

/// Leads someone whose work is held to Prolific, where they can hand it in with no code.
fn url_without_code(loaded: &StoredTask) -> Option<String> {
    let is_held = loaded.submission.pay_hold == Some(PayHold::MostlyReported);
    (is_held && loaded.study.settings.uses_prolific()).then(|| PROLIFIC_HOME.into())
}

/// Offers another batch, if there is one for this worker. Prolific makes its own offer.
async fn more_photos(core: &Core, loaded: &StoredTask) -> Result<Option<MorePhotos>> {
    let settings = &loaded.study.settings;
    if settings.uses_prolific() || !settings.lets_workers_return() || loaded.submission.is_preview()
    {
        return Ok(None);
    }
    let token = loaded.submission.token;
    let url = routes::MORE.path(token);
    Ok(Some(
        match arrival::arrive(core, &loaded.study, &Visitor::FromLastPage(token)).await? {
            Arrival::Offered(Offer {
                has_agreed: true,
                version,
                ..
            }) => MorePhotos::Ready { url, version },
            Arrival::Offered(_) | Arrival::CheckMicrophone(_) => MorePhotos::Behind(url),
            // They have kept the link of an earlier batch, which must lead on to their latest.
            Arrival::Working(latest)
                if latest != token
                    && task::load(core, latest)
                        .await?
                        .submission
                        .finished_at
                        .is_none() =>
            {
                MorePhotos::Behind(url)
            }
            _ if loaded.study.state == StudyState::Paused => MorePhotos::Paused,
            Arrival::Working(_) | Arrival::AskWho | Arrival::Refused(_) => MorePhotos::NoneLeft,
        },
    ))
}
