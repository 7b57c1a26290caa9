//! A study's plan, and its power.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::pages::staff::study::plan::{PlanPage, PowerForm};
use tacit_app::routes;
use tacit_domain::parse;
use tacit_domain::study::plan::{Plan, PlanKey};
use tacit_domain::study::{Key, Study, texts};
use tacit_service::results::power::{self, Question};
use tacit_service::study::{self, plan};
use tacit_service::{Core, Error, Result};

use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};
use crate::http::staff::{FormFields, notices, value};

const USUAL_DIFFERENCE: usize = 10;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::PLAN, show)
        .post(routes::PLAN, save)
        .get(routes::PLAN_FILE, download)
}

async fn plan_page(core: &Core, study: Study) -> Result<PlanPage> {
    study.settings.require_captions()?;
    let others = study::all(core)
        .await?
        .into_iter()
        .filter(|other| other.has_keywords && other.id != study.id);
    let (document, error) = match refusal(plan::document(core, &study).await)? {
        Ok(document) => (Some(document), None),
        Err(error) => (
            None,
            Some(error).filter(|_| !study.settings.plan.is_empty()),
        ),
    };
    Ok(PlanPage {
        spec: study::spec(core, &study).await?,
        form: KeyedForm::new(texts(|key| study.settings.plan.text(key))),
        document,
        frozen: plan::frozen(core, &study).await?,
        error,
        power: PowerForm {
            difference: study
                .settings
                .plan
                .difference
                .unwrap_or(USUAL_DIFFERENCE)
                .to_string(),
            pilot: study.settings.plan.pilot.clone().unwrap_or_default(),
            pilots: others.map(|other| other.settings.slug).collect(),
            answer: None,
        },
        study,
    })
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<FormFields>,
) -> Result<Response> {
    let mut shown = plan_page(&core, study).await?;
    let [difference, pilot] = ["difference", "pilot"].map(|name| value(&query, name));
    if !difference.is_empty() {
        let simulated = async {
            let question = Question {
                points: parse::whole_number(difference, 1..=100)?,
                pilot: (!pilot.is_empty()).then(|| pilot.into()),
                type_name: None,
            };
            power::of(&core, &shown.study, &question).await
        };
        shown.power.answer = Some(refusal(simulated.await)?);
        (shown.power.difference, shown.power.pilot) = (difference.into(), pilot.into());
    }
    Ok(page(|| shown.page(&staff.frame)))
}

async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let ticked = fields
        .iter()
        .filter(|(name, _)| name == PlanKey::Primary.name())
        .map(|(_, ticked)| ticked)
        .join("\n");
    let mut form = KeyedForm::new(texts(|key: PlanKey| {
        Some(if key == PlanKey::Primary {
            ticked.clone()
        } else {
            value(&fields, key.name()).into()
        })
    }));
    let is_blank = [
        PlanKey::Primary,
        PlanKey::Margin,
        PlanKey::Hypothesis,
        PlanKey::Difference,
    ]
    .iter()
    .all(|&key| form.text(key).trim().is_empty());
    let saved = async {
        let plan = match Plan::read(&form.typed) {
            _ if is_blank => Plan::default(),
            _ if ticked.is_empty() => {
                return Err(Error::invalid(
                    "tick a primary comparison, or empty the other fields to have no plan",
                ));
            }
            Ok(plan) => plan,
            Err(mistakes) => {
                form.mistakes = mistakes;
                return Err(Error::invalid("the plan was not saved: see below"));
            }
        };
        study::edit(&core, &staff.actor(), &study, |spec| {
            spec.settings.plan = plan;
            Ok(())
        })
        .await
    };
    match refusal(saved.await)? {
        Ok(applied) => {
            let notice = notices::of_change(
                if is_blank {
                    "The study has no plan."
                } else {
                    "The plan is saved."
                },
                applied,
            );
            staff
                .report(&routes::PLAN.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let shown = PlanPage {
                form,
                error: Some(error),
                ..plan_page(&core, study).await?
            };
            Ok(refused(|| shown.page(&staff.frame)))
        }
    }
}

async fn download(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let document = plan::document(&core, &study).await?;
    Ok((
        attachment(&format!("{}-plan.md", study.settings.slug)),
        document,
    )
        .into_response())
}
