//! Running a generative model on benchmarks from the pages.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use tacit_app::pages::staff::benchmarks::run::RunPage;
use tacit_app::pages::staff::models::Chosen;
use tacit_app::routes;
use tacit_domain::parse;
use tacit_service::models::{self, Assignment, Task};
use tacit_service::{Core, Error, Result, benchmarks};

use super::responses::notice_of;
use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::staff::auth::Researcher;
use crate::http::staff::models::{assignment_of, confirmed_requests};
use crate::http::staff::{FormFields, value};

/// Shows the form, or if it was filled in what the run would send.
pub async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Query(fields): Query<FormFields>,
) -> Result<Response> {
    let mut shown = run_page(&core).await?;
    shown.chosen = Chosen(fields.clone());
    if shown.chosen.asks_for_plan() {
        let planned = async { chosen_run(&core, &fields).await?.plan(&core).await };
        match refusal(planned.await)? {
            Ok(plan) => shown.plan = Some(plan),
            Err(error) => shown.error = Some(error),
        }
    }
    Ok(page(|| shown.page(&staff.frame)))
}

pub async fn start(
    staff: Researcher,
    State(core): State<Core>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let done = async {
        let confirmed = confirmed_requests(&fields)?;
        chosen_run(&core, &fields)
            .await?
            .start(&core, &staff.actor(), confirmed)
            .await
    };
    match refusal(done.await)? {
        Ok(report) => {
            staff
                .report(routes::BENCHMARKS.path(), notice_of(report))
                .await
        }
        Err(error) => {
            let shown = RunPage {
                error: Some(error),
                chosen: Chosen(fields),
                ..run_page(&core).await?
            };
            Ok(refused(|| shown.page(&staff.frame)))
        }
    }
}

async fn chosen_run(core: &Core, fields: &FormFields) -> Result<Assignment> {
    let mut ticked = Vec::new();
    for (_, name) in fields.iter().filter(|(field, _)| field == "benchmark") {
        ticked.push(benchmarks::get(core, name).await?);
    }
    if ticked.is_empty() {
        return Err(Error::invalid("tick at least one benchmark"));
    }
    let limit = Some(value(fields, "limit").trim()).filter(|typed| !typed.is_empty());
    let task = Task::Answer {
        benchmarks: ticked,
        limit: limit
            .map(|typed| parse::whole_number(typed, 1..=1_000_000))
            .transpose()?,
    };
    assignment_of(core, task, fields).await
}

async fn run_page(core: &Core) -> Result<RunPage> {
    Ok(RunPage {
        models: models::all(core).await?,
        benchmarks: benchmarks::all(core).await?,
        plan: None,
        chosen: Chosen::default(),
        error: None,
    })
}
