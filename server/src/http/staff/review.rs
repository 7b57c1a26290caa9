//! The review page.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::domain::id::HitId;
use tacit_app::domain::label::Verdict;
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::pages::review::{Hit, Review};
use tacit_app::routes;

use super::auth::{InStudy, Reviewer};
use crate::http::page::{page, see_other};
use crate::http::router::Routes;
use crate::service::{Core, Result, review};

pub(super) fn routes() -> Routes {
    Routes::default().get(routes::REVIEW, show).post(routes::REVIEW, label)
}

async fn show(
    staff: Reviewer,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let (total, labelled) = review::count(&core, &study).await?;
    let hit = review::next(&core, &study).await?.and_then(|hit| {
        let caption = Lexicon::paper().get(&hit.type_name)?.mark(&hit.caption);
        Some(Hit { id: hit.id, type_name: hit.type_name, photo: hit.photo, caption })
    });
    Ok(page(|| Review { study, hit, labelled, total }.page(&staff.0)))
}

#[derive(Deserialize)]
struct LabelForm {
    hit: HitId,
    verdict: Verdict,
}

async fn label(
    staff: Reviewer,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(form): Form<LabelForm>,
) -> Result<Response> {
    review::label(&core, &staff.0.user, &study, form.hit, form.verdict).await?;
    Ok(see_other(routes::REVIEW.path(&study.settings.slug)))
}
