//! A study's conditions.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::pages::staff::study::conditions::{self as pages, ConditionPage};
use tacit_app::routes;
use tacit_domain::id::ConditionId;
use tacit_domain::parse;
use tacit_domain::study::{Condition, ConditionKey, ConditionSpec, ListedCondition, Study};
use tacit_service::collect::arrival;
use tacit_service::{Core, Error, Result, study};

use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher, WithId};
use crate::http::staff::{FormFields, notices, value};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::CONDITIONS, list)
        .get(routes::NEW_CONDITION, show_new)
        .post(routes::NEW_CONDITION, add)
        .get(routes::CONDITION, show)
        .post(routes::CONDITION, change)
        .post(routes::TRY_CONDITION, try_as_worker)
}

async fn list(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let conditions = study::conditions(&core, &study).await?;
    Ok(page(|| pages::list(&staff.frame, &study, conditions)))
}

#[derive(Deserialize)]
struct NewConditionQuery {
    copy: Option<ConditionId>,
    preset: Option<String>,
}

/// Shows the form for a new condition, filled from another condition or a preset if the query names
/// one.
async fn show_new(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<NewConditionQuery>,
) -> Result<Response> {
    let typed = match (query.copy, query.preset) {
        (Some(id), _) => {
            let spec = load_condition(&core, &study, id).await?.condition.spec;
            ConditionSpec {
                name: format!("{} copy", spec.name),
                display_name: None,
                ..spec
            }
            .form()
        }
        (None, Some(preset)) => ConditionSpec::from_preset(
            &preset,
            parse::variant(&preset)?,
            ConditionSpec::USUAL_MIN_WORDS,
        )
        .form(),
        (None, None) => tacit_domain::study::texts(|key: ConditionKey| {
            tacit_domain::study::Key::default_text(key).map(Into::into)
        }),
    };
    let form = KeyedForm::new(typed);
    Ok(page(|| {
        ConditionPage {
            study,
            id: None,
            is_seen: false,
            form,
            error: None,
        }
        .page(&staff.frame)
    }))
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ConditionId>>,
) -> Result<Response> {
    let ListedCondition {
        condition: Condition { spec, .. },
        is_seen,
    } = load_condition(&core, &study, id).await?;
    let form = KeyedForm::new(spec.form());
    Ok(page(|| {
        ConditionPage {
            study,
            id: Some(id),
            is_seen,
            form,
            error: None,
        }
        .page(&staff.frame)
    }))
}

async fn add(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    submit(&staff, &core, study, None, &fields).await
}

async fn change(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ConditionId>>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    submit(&staff, &core, study, Some(id), &fields).await
}

/// Previews, saves, removes, retires or resumes a condition, or changes how it is shown, as the pressed button says. `id` is
/// `None` for a new one.
async fn submit(
    staff: &Researcher,
    core: &Core,
    study: Study,
    id: Option<ConditionId>,
    fields: &FormFields,
) -> Result<Response> {
    let mut form = KeyedForm::posted(fields);
    let (typed, is_seen) = match id {
        Some(id) => {
            let ListedCondition {
                condition: Condition { spec, .. },
                is_seen,
            } = load_condition(core, &study, id).await?;
            ([form.changed(), spec.form()].concat(), is_seen)
        }
        None => (form.typed.clone(), false),
    };
    let done = match (value(fields, "action"), id, ConditionSpec::read(&typed)) {
        ("preview", ..) => None,
        ("remove", Some(id), _) => {
            form = KeyedForm::new(typed);
            Some(study::remove_condition(core, &staff.actor(), &study, id).await)
        }
        (action @ ("retire" | "resume"), Some(id), _) => {
            form = KeyedForm::new(typed);
            Some(study::set_given_out(core, &staff.actor(), &study, id, action == "resume").await)
        }
        ("present", Some(id), Ok(spec)) => {
            Some(study::set_presentation(core, &staff.actor(), &study, id, spec).await)
        }
        (_, _, Ok(spec)) => {
            Some(study::save_condition(core, &staff.actor(), &study, id, spec).await)
        }
        (_, _, Err(mistakes)) => {
            form.mistakes = mistakes;
            None
        }
    };
    let error = match done.map(refusal).transpose()? {
        Some(Ok(applied)) => {
            let done = match value(fields, "action") {
                "remove" => "The condition is removed.",
                "retire" => {
                    "Newcomers no longer get this condition. What it has collected stays, and those at work on it can finish."
                }
                "resume" => "Newcomers get this condition again.",
                _ => "The condition is saved.",
            };
            let notice = notices::of_change(done, applied);
            return staff
                .report(&routes::CONDITIONS.path(&study.settings.slug), notice)
                .await;
        }
        refused => refused.and_then(Result::err),
    };

    let is_refused = error.is_some() || !form.mistakes.is_empty();
    let build = || {
        ConditionPage {
            study,
            id,
            is_seen,
            form,
            error,
        }
        .page(&staff.frame)
    };
    Ok(if is_refused {
        refused(build)
    } else {
        page(build)
    })
}

/// Leads to a preview of the task under this condition.
async fn try_as_worker(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ConditionId>>,
) -> Result<Response> {
    Ok(see_other(
        routes::TASK.path(arrival::try_condition(&core, &study, id).await?),
    ))
}

async fn load_condition(core: &Core, study: &Study, id: ConditionId) -> Result<ListedCondition> {
    let conditions = study::conditions(core, study).await?;
    let found = conditions
        .into_iter()
        .find(|listed| listed.condition.id == id);
    found.ok_or_else(|| Error::not_found("condition"))
}
