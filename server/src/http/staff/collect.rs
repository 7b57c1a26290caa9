//! A study's submissions, and decisions on them.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::parts::Paging;
use tacit_app::pages::staff::collect::submission::{DecisionForm, RefusedForm, SubmissionPage};
use tacit_app::pages::staff::collect::submissions::{FailedSearch, Submissions};
use tacit_app::routes;
use tacit_domain::collect::submission::Filter;
use tacit_domain::id::SubmissionId;
use tacit_domain::study::Study;

use super::auth::{InStudy, Researcher, WithId};
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::service::collect::erasure;
use crate::service::collect::submissions::{self, Decision};
use crate::service::{Core, Result, pay};

const PER_PAGE: usize = 100;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::SUBMISSIONS, list)
        .get(routes::SUBMISSION, show)
        .post(routes::SUBMISSION, decide)
}

#[derive(Deserialize)]
struct ListQuery {
    #[serde(default)]
    show: Filter,
    page: Option<usize>,
    find: Option<String>,
}

/// Lists submissions, or leads to the one whose id or pseudonym was typed.
async fn list(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<ListQuery>,
) -> Result<Response> {
    let mut not_found = None;
    if let Some(typed) = query.find {
        match refusal(submissions::find(&core, &study, &typed).await)? {
            Ok(found) => {
                return Ok(see_other(
                    routes::SUBMISSION.path(&study.settings.slug, found.id),
                ));
            }
            Err(error) => not_found = Some(FailedSearch { typed, error }),
        }
    }
    let filter = query.show;
    let paging = Paging::new(
        query.page,
        PER_PAGE,
        submissions::count(&core, &study, filter).await?,
    );
    let submissions = submissions::list(&core, &study, filter, paging.rows()).await?;
    Ok(page(|| {
        Submissions {
            study,
            filter,
            submissions,
            paging,
            now: core.clock.now(),
            not_found,
        }
        .page(&staff.frame)
    }))
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<SubmissionId>>,
) -> Result<Response> {
    let detail = submission_page(&core, study, id).await?;
    Ok(page(|| detail.page(&staff.frame)))
}

/// Excludes, restores, accepts or erases a submission, or sets its bonus.
async fn decide(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<SubmissionId>>,
    Form(form): Form<DecisionForm>,
) -> Result<Response> {
    let actor = staff.actor();
    let decide = |decision| submissions::decide(&core, &actor, &study, id, decision);
    let done = match &form {
        DecisionForm::Exclude { reason } => decide(Decision::Exclude(reason)).await,
        DecisionForm::Restore => decide(Decision::Restore).await,
        DecisionForm::Accept => decide(Decision::Accept).await,
        DecisionForm::Bonus { amount, why } => {
            pay::set_bonus(&core, &actor, &study, id, amount, why)
                .await
                .map(drop)
        }
        DecisionForm::Erase { confirm } => erasure::erase(&core, &actor, &study, id, confirm).await,
    };
    let Err(error) = refusal(done)? else {
        return Ok(see_other(routes::SUBMISSION.path(&study.settings.slug, id)));
    };
    let detail = SubmissionPage {
        refused: Some(RefusedForm { form, error }),
        ..submission_page(&core, study, id).await?
    };
    Ok(refused(|| detail.page(&staff.frame)))
}

async fn submission_page(core: &Core, study: Study, id: SubmissionId) -> Result<SubmissionPage> {
    let detail = submissions::detail(core, &study, id).await?;
    Ok(SubmissionPage {
        study,
        detail,
        now: core.clock.now(),
        refused: None,
    })
}
