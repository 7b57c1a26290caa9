//! Running models from the pages. Only the command line can add one.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::models::{Chosen, ModelsPage};
use tacit_app::routes;
use tacit_domain::audit::subject::Subject;
use tacit_domain::parse;
use tacit_service::models::{self, Assignment, History, Task};
use tacit_service::{Core, Error, Result, study};

use super::auth::{Researcher, ReviewSubject};
use super::{FormFields, value};
use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::MODELS, show)
        .post(routes::MODELS, start)
        .get(routes::AUDIT_MODELS, show)
        .post(routes::AUDIT_MODELS, start)
}

/// Shows the forms, or for one that was filled in what it would send.
async fn show(
    staff: Researcher,
    State(core): State<Core>,
    ReviewSubject(subject): ReviewSubject,
    Query(fields): Query<FormFields>,
) -> Result<Response> {
    let mut shown = models_page(&core, subject.clone()).await?;
    shown.chosen = Chosen(fields.clone());
    if shown.chosen.asks_for_plan() {
        let planned = async { assignment(&core, subject, &fields).await?.plan(&core).await };
        match refusal(planned.await)? {
            Ok(plan) => shown.plan = Some(plan),
            Err(error) => shown.error = Some(error),
        }
    }
    Ok(page(|| shown.page(&staff.frame)))
}

async fn start(
    staff: Researcher,
    State(core): State<Core>,
    ReviewSubject(subject): ReviewSubject,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let done = async {
        let confirmed = confirmed_requests(&fields)?;
        let assignment = assignment(&core, subject.clone(), &fields).await?;
        assignment.start(&core, &staff.actor(), confirmed).await
    };
    match refusal(done.await)? {
        Ok(report) => {
            staff
                .report(
                    &routes::models(&subject),
                    Notice::done(report.text).with_warnings(report.warnings),
                )
                .await
        }
        Err(error) => {
            let shown = ModelsPage {
                error: Some(error),
                chosen: Chosen(fields),
                ..models_page(&core, subject).await?
            };
            Ok(refused(|| shown.page(&staff.frame)))
        }
    }
}

/// Reads how many requests the researcher has agreed to.
pub(super) fn confirmed_requests(fields: &FormFields) -> Result<usize> {
    // The button comes last, and only its number is one that the researcher has seen.
    let button = fields.iter().rfind(|(name, _)| name == "requests");
    Ok(parse::whole_number(
        button.map_or("", |(_, number)| number),
        1..=usize::MAX,
    )?)
}

async fn assignment(core: &Core, subject: Subject, fields: &FormFields) -> Result<Assignment> {
    let ticked = fields.iter().filter(|(name, _)| name == "condition");
    let conditions: Vec<_> = ticked.map(|(_, condition)| condition.clone()).collect();
    let task = match (value(fields, "task"), subject) {
        ("caption", _) if conditions.is_empty() => {
            return Err(Error::invalid("tick at least one condition"));
        }
        ("caption", Subject::Study(study)) => Task::Caption { study, conditions },
        ("caption" | "check" | "guess" | "objects" | "suggest", Subject::Audit(_)) => {
            return Err(Error::invalid("a model can only judge an audit"));
        }
        ("check", Subject::Study(study)) => Task::Check(study),
        ("guess", Subject::Study(study)) => Task::Guess(study),
        ("objects", Subject::Study(study)) => Task::ListObjects(study),
        ("suggest", Subject::Study(study)) => Task::Suggest(study),
        ("judge", subject) => Task::Judge(subject),
        _ => {
            return Err(Error::invalid(
                "the task must be caption, judge, check, guess, objects or suggest",
            ));
        }
    };
    assignment_of(core, task, fields).await
}

/// Reads the fields that every run's form has.
pub(super) async fn assignment_of(
    core: &Core,
    task: Task,
    fields: &FormFields,
) -> Result<Assignment> {
    Ok(Assignment {
        model: models::get(core, value(fields, "model")).await?,
        task,
        retries: !value(fields, "retry").is_empty(),
    })
}

async fn models_page(core: &Core, subject: Subject) -> Result<ModelsPage> {
    let History { work, failed } = models::history(core, &subject).await?;
    let mut conditions = match subject.study() {
        Some(study) => study::spec(core, study).await?.conditions,
        None => Vec::new(),
    };
    conditions.retain(|condition| condition.has_workers);
    Ok(ModelsPage {
        subject,
        models: models::all(core).await?,
        conditions: conditions
            .into_iter()
            .map(|condition| condition.name)
            .collect(),
        plan: None,
        chosen: Chosen::default(),
        work,
        failed,
        error: None,
    })
}
