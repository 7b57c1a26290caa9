//! One model's answers to one benchmark.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::benchmarks::model::ModelPage;
use tacit_app::pages::staff::benchmarks::readings::{List, NO_OPTION};
use tacit_app::routes;
use tacit_domain::id::AnswerSetId;
use tacit_domain::parse;
use tacit_service::benchmarks::{self, Description, NewReading};
use tacit_service::{Actor, Core, Error, Result, audit};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::staff::auth::Researcher;

#[derive(Deserialize)]
pub struct AnswersPath {
    benchmark: String,
    id: AnswerSetId,
}

#[derive(Deserialize)]
pub struct Choices {
    #[serde(default)]
    list: List,
    page: Option<usize>,
}

pub async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Path(path): Path<AnswersPath>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let shown = model_page(&core, &path, &choices).await?;
    Ok(page(|| shown.page(&staff.frame)))
}

async fn model_page(core: &Core, path: &AnswersPath, choices: &Choices) -> Result<ModelPage> {
    let results = benchmarks::results(core, &path.benchmark).await?;
    let answers = results.models.iter().find(|answers| answers.id == path.id);
    let answers = answers.cloned().ok_or_else(|| Error::not_found("model"))?;
    Ok(ModelPage {
        readings: benchmarks::readings(core, &answers).await?,
        audits: audit::list(core)
            .await?
            .into_iter()
            .map(|audit| audit.name)
            .collect(),
        results,
        answers,
        list: choices.list,
        page: choices.page,
        error: None,
    })
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Describe {
        compute: Option<String>,
        group: Option<String>,
        trained_on: Option<String>,
    },
    Remove {
        confirm: String,
    },
    Correct {
        item: String,
        choice: String,
    },
    Uncorrect {
        item: String,
    },
}

pub async fn change(
    staff: Researcher,
    State(core): State<Core>,
    Path(path): Path<AnswersPath>,
    Query(choices): Query<Choices>,
    Form(action): Form<Action>,
) -> Result<Response> {
    let shown = model_page(&core, &path, &choices).await?;
    let benchmark = &shown.results.benchmark;
    let label = &shown.answers.model.label;
    let actor = staff.actor();
    // Whoever corrects a reading comes back to the same list, to go on with it.
    let next_page = match action {
        Action::Correct { .. } | Action::Uncorrect { .. } => format!(
            "{}?{}&page={}",
            routes::MODEL_ANSWERS.path(&benchmark.name, path.id),
            choices.list.query(),
            choices.page.unwrap_or(1)
        ),
        Action::Describe { .. } | Action::Remove { .. } => routes::BENCHMARK.path(&benchmark.name),
    };
    let done = match action {
        Action::Correct { item, choice } => {
            correct(&core, &actor, &shown, &item, Some(&choice)).await
        }
        Action::Uncorrect { item } => correct(&core, &actor, &shown, &item, None).await,
        Action::Describe {
            compute,
            group,
            trained_on,
        } => {
            let description = Description {
                compute,
                group,
                trained_on,
            };
            let saved = benchmarks::describe(&core, &actor, label, &description).await;
            saved.map(|()| format!("Saved the description of “{label}”, for all benchmarks."))
        }
        Action::Remove { confirm } => {
            let removed =
                benchmarks::remove_answers(&core, &actor, benchmark, &shown.answers, &confirm)
                    .await;
            removed.map(|()| format!("Removed the answers of “{label}”."))
        }
    };
    match refusal(done)? {
        Ok(text) => staff.report(&next_page, Notice::done(text)).await,
        Err(error) => Ok(refused(|| {
            ModelPage {
                error: Some(error),
                ..shown
            }
            .page(&staff.frame)
        })),
    }
}

/// Corrects a reading to the `choice` that a form has sent. With none, it takes the correction back.
async fn correct(
    core: &Core,
    actor: &Actor,
    shown: &ModelPage,
    item: &str,
    choice: Option<&str>,
) -> Result<String> {
    let number = |typed: &str| parse::whole_number(typed, 0..=usize::MAX);
    let reading = match choice {
        None => NewReading::AsRead,
        Some(NO_OPTION) => NewReading::ChoseNone,
        Some(typed) => NewReading::Chose(number(typed)?),
    };
    benchmarks::correct(
        core,
        actor,
        &shown.results,
        &shown.answers,
        number(item)?,
        reading,
    )
    .await
}
