//! The console for checks, and what sets a second pass up or follows from it.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::checks::console::Console;
use tacit_app::pages::staff::checks::second_pass::SecondPass;
use tacit_app::routes;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::checks::console::{CheckQueue, Said};
use tacit_domain::id::{CaptionId, CheckId, ImageId};
use tacit_domain::study::Study;
use tacit_domain::tasks::Task;
use tacit_service::checks::console::{self, Place};
use tacit_service::checks::setup;
use tacit_service::collect::recollection;
use tacit_service::{Core, Error, Result};

use super::auth::{InStudy, Researcher};
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::CHECKS, show)
        .post(routes::CHECKS, act)
        .post(routes::NEW_CHECK, |staff, core, study| {
            create(staff, core, study, Task::Check)
        })
        .post(routes::NEW_GUESS, |staff, core, study| {
            create(staff, core, study, Task::Guess)
        })
        .post(routes::COLLECT_AGAIN, collect_again)
}

pub(super) async fn second_pass(core: &Core, study: &Study) -> Result<SecondPass> {
    Ok(SecondPass {
        checks: setup::checks_of(core, study).await?,
        guesses: setup::guesses_of(core, study).await?,
        lost: recollection::count(core, study).await?,
    })
}

#[derive(Deserialize)]
struct ConsoleQuery {
    #[serde(default)]
    queue: CheckQueue,
    /// This caption comes first, as after an undo.
    caption: Option<CaptionId>,
}

async fn console_page(
    staff: &Researcher,
    core: &Core,
    study: Study,
    query: ConsoleQuery,
) -> Result<Console> {
    Ok(Console {
        turn: console::turn(core, &study, &staff.frame.user, query.queue, query.caption).await?,
        second_pass: second_pass(core, &study).await?,
        study,
        error: None,
        typed: None,
    })
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<ConsoleQuery>,
) -> Result<Response> {
    let console = console_page(&staff, &core, study, query).await?;
    Ok(page(|| console.page(&staff.frame)))
}

#[derive(Deserialize)]
struct Pressed {
    /// To whom the page was shown.
    person: String,
    undo: Option<CaptionId>,
    caption: Option<CaptionId>,
    check: Option<CheckVerdict>,
    #[serde(rename = "use")]
    chosen: Option<CheckId>,
    text: Option<String>,
    basis: Option<CheckId>,
    last_seen: Option<CheckId>,
}

async fn act(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(ConsoleQuery { queue, .. }): Query<ConsoleQuery>,
    Form(pressed): Form<Pressed>,
) -> Result<Response> {
    let user = &staff.frame.user;
    if pressed.person != user.name.as_str() {
        return Err(Error::conflict(
            "the account has changed since that page was opened, so nothing was stored. Open the page again",
        ));
    }
    let address = format!(
        "{}?queue={queue}",
        routes::CHECKS.path(&study.settings.slug)
    );
    if let Some(caption) = pressed.undo {
        console::take_back(&core, &study, user, caption, None).await?;
        return Ok(see_other(format!("{address}&caption={caption}")));
    }
    let Pressed {
        text,
        basis,
        last_seen,
        ..
    } = pressed;
    let said = match (pressed.caption, pressed.chosen, pressed.check) {
        (Some(caption), Some(edit), _) => Said::for_text(caption, edit, last_seen),
        (Some(caption), None, Some(verdict)) => Said {
            caption,
            basis,
            verdict,
            text,
            last_seen,
        },
        _ => return Err(Error::invalid("choose a verdict")),
    };
    let Err(error) = refusal(console::check(&core, &study, user, &said, Place::Console).await)?
    else {
        return Ok(see_other(address));
    };
    let console = console_page(
        &staff,
        &core,
        study,
        ConsoleQuery {
            queue,
            caption: Some(said.caption),
        },
    )
    .await?;
    Ok(refused(|| {
        Console {
            error: Some(error),
            typed: said.text,
            ..console
        }
        .page(&staff.frame)
    }))
}

async fn create(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    task: Task,
) -> Result<Response> {
    let check = Box::pin(setup::create(&core, &staff.actor(), &study, task)).await?;
    let work = if task == Task::Guess {
        "has workers guess the photos of"
    } else {
        "checks"
    };
    let notice = Notice::done(format!(
        "This draft {work} “{}”. It recruits as that does, at the same hourly rate. See that the estimated time suits your captions, and give it a budget if you want one.",
        study.settings.slug
    ));
    staff
        .report(&routes::STUDY.path(&check.settings.slug), notice)
        .await
}

#[derive(Deserialize)]
struct AgainForm {
    /// Without these two, it is every caption that is wrong or set aside.
    caption: Option<CaptionId>,
    photo: Option<ImageId>,
}

async fn collect_again(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(form): Form<AgainForm>,
) -> Result<Response> {
    let done = recollection::collect_again(&core, &staff.actor(), &study, form.caption).await?;
    let slug = &study.settings.slug;
    let back = form.photo.map_or(routes::STUDY.path(slug), |photo| {
        routes::PHOTO_CAPTIONS.path(slug, photo)
    });
    staff.report(&back, Notice::done(done)).await
}
