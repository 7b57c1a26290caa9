//! One model's answers to one benchmark.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::benchmarks::model::ModelPage;
use tacit_app::routes;
use tacit_domain::id::AnswerSetId;

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::staff::auth::Researcher;
use crate::service::benchmarks::{self, Description};
use crate::service::{Core, Error, Result, audit};

#[derive(Deserialize)]
pub struct AnswersPath {
    benchmark: String,
    id: AnswerSetId,
}

#[derive(Default, Deserialize)]
pub struct Choices {
    #[serde(default)]
    unreadable: bool,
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
        unreadable: benchmarks::unreadable(core, &answers).await?,
        audits: audit::list(core)
            .await?
            .into_iter()
            .map(|audit| audit.name)
            .collect(),
        results,
        answers,
        shows_unreadable: choices.unreadable,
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
}

pub async fn change(
    staff: Researcher,
    State(core): State<Core>,
    Path(path): Path<AnswersPath>,
    Form(action): Form<Action>,
) -> Result<Response> {
    let shown = model_page(&core, &path, &Choices::default()).await?;
    let benchmark = &shown.results.benchmark;
    let label = &shown.answers.model.label;
    let actor = staff.actor();
    let done = match action {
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
        Ok(text) => {
            staff
                .report(&routes::BENCHMARK.path(&benchmark.name), Notice::done(text))
                .await
        }
        Err(error) => Ok(refused(|| {
            ModelPage {
                error: Some(error),
                ..shown
            }
            .page(&staff.frame)
        })),
    }
}
