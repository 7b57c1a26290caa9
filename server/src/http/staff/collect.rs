//! A study's submissions, and decisions on them.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use itertools::Itertools;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::collect::submission::{DecisionForm, RefusedForm, SubmissionPage};
use tacit_app::pages::staff::collect::submissions::{
    CHOSEN_FIELD, FailedSearch, Submissions, WHOLE_PAGE_FIELD,
};
use tacit_app::routes;
use tacit_domain::collect::submission::Filter;
use tacit_domain::id::SubmissionId;
use tacit_domain::parse;
use tacit_domain::study::Study;
use tacit_service::collect::decisions::{self, Decision};
use tacit_service::collect::set_aside::set_aside;
use tacit_service::collect::{erasure, submissions};
use tacit_service::pay::HoldDecision;
use tacit_service::{Actor, Core, Error, Result, pay, study};

use super::auth::{InStudy, Researcher, WithId};
use super::{FormFields, value};
use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;

const PER_PAGE: usize = 100;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::SUBMISSIONS, list)
        .post(routes::SUBMISSIONS, decide_for_chosen)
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
                    routes::SUBMISSION.path(&study.settings.slug, found[0].id),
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
    let conditions = study::conditions(&core, &study).await?;
    let has_questions = conditions
        .iter()
        .any(|listed| listed.condition.spec.questions.is_some());
    Ok(page(|| {
        Submissions {
            has_questions,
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

/// Excludes or restores the submissions that were ticked in the list.
async fn decide_for_chosen(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<ListQuery>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let is_choice = |name: &str| [CHOSEN_FIELD, WHOLE_PAGE_FIELD].contains(&name);
    let typed = fields
        .iter()
        .filter(|(name, _)| is_choice(name))
        .flat_map(|(_, ids)| ids.split(','));
    let ids: Vec<SubmissionId> = typed
        .unique()
        .map(str::parse)
        .try_collect()
        .map_err(|_| Error::not_found("submission"))?;
    let (decision, verb) = match value(&fields, "decision") {
        "exclude" => (Decision::Exclude(value(&fields, "reason")), "Excluded"),
        "restore" => (Decision::Restore, "Restored"),
        _ => {
            return Err(Error::invalid(
                "the decision must be to exclude or to restore",
            ));
        }
    };
    let notice = if ids.is_empty() {
        Notice::done("Nothing was changed, because no submission was ticked.").warning_if(true)
    } else {
        let decided =
            decisions::decide_for_many(&core, &staff.actor(), &study, &ids, decision).await?;
        Notice::done(decided.message(verb))
            .warning_if(decided.changed == 0)
            .with_warnings(decided.warnings())
    };
    let list = routes::SUBMISSIONS.path(&study.settings.slug);
    let filter: &str = query.show.into();
    staff.report(&format!("{list}?show={filter}"), notice).await
}

async fn show(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<SubmissionId>>,
) -> Result<Response> {
    let detail = submission_page(&app, study, id).await?;
    Ok(page(|| detail.page(&staff.frame)))
}

/// Carries out one of the forms on a submission's page.
async fn decide(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<SubmissionId>>,
    Form(form): Form<DecisionForm>,
) -> Result<Response> {
    let actor = staff.actor();
    let path = routes::SUBMISSION.path(&study.settings.slug, id);
    let done = carry_out(&app.core, &actor, &study, id, &form).await;
    let error = match refusal(done)? {
        Ok(warnings) if warnings.is_empty() => return Ok(see_other(path)),
        Ok(warnings) => {
            let notice = Notice::done(warnings.join("\n")).warning_if(true);
            return staff.report(&path, notice).await;
        }
        Err(error) => error,
    };
    let detail = SubmissionPage {
        refused: Some(RefusedForm { form, error }),
        ..submission_page(&app, study, id).await?
    };
    Ok(refused(|| detail.page(&staff.frame)))
}

/// Returns what the researcher should know of the outcome.
async fn carry_out(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    form: &DecisionForm,
) -> Result<Vec<String>> {
    let decide = |decision| decisions::decide(core, actor, study, id, decision);
    let decided = match form {
        DecisionForm::Exclude {
            reason,
            only_this_batch: None,
        } => decide(Decision::Exclude(reason)).await?,
        DecisionForm::Exclude { reason, .. } => decide(Decision::ExcludeBatch(reason)).await?,
        DecisionForm::Bar => decide(Decision::Bar).await?,
        DecisionForm::LiftBar => decide(Decision::LiftBar).await?,
        DecisionForm::Restore => decide(Decision::Restore).await?,
        DecisionForm::RestoreBatch => decide(Decision::RestoreBatch).await?,
        DecisionForm::Accept => decide(Decision::Accept).await?,
        DecisionForm::SetAside { caption, reason } => {
            let caption = parse::caption_id(caption)?;
            set_aside(core, actor, study, id, caption, Some(reason)).await?;
            return Ok(Vec::new());
        }
        DecisionForm::TakeBack { caption } => {
            set_aside(core, actor, study, id, parse::caption_id(caption)?, None).await?;
            return Ok(Vec::new());
        }
        DecisionForm::Bonus(form) => {
            let typed = pay::TypedBonus {
                amount: &form.amount,
                reason: &form.why,
                without_shortfall: form.without_shortfall.is_some(),
                confirmed: form.confirmed.as_deref(),
                replaces: Some(&form.replaces),
            };
            pay::set_bonus(core, actor, study, id, typed).await?;
            return Ok(Vec::new());
        }
        DecisionForm::AllowPay => {
            pay::decide_on_hold(core, actor, study, id, HoldDecision::Allow).await?;
            return Ok(Vec::new());
        }
        DecisionForm::RefusePay => {
            pay::decide_on_hold(core, actor, study, id, HoldDecision::Refuse).await?;
            return Ok(Vec::new());
        }
        DecisionForm::Erase { confirm } => {
            return erasure::erase(core, actor, study, id, confirm).await;
        }
    };
    Ok(decided.warnings())
}

async fn submission_page(app: &App, study: Study, id: SubmissionId) -> Result<SubmissionPage> {
    let detail = submissions::detail(&app.core, &study, id).await?;
    Ok(SubmissionPage {
        study,
        detail,
        now: app.core.clock.now(),
        public_url: app.config.public_url.to_string(),
        refused: None,
    })
}
