//! The console in which staff answer items.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::pages::staff::benchmarks::console as pages;
use tacit_app::routes;
use tacit_domain::id::BenchmarkId;
use tacit_service::benchmarks::{self, console};
use tacit_service::{Core, Error, Result};

use crate::http::page::{page, see_other};
use crate::http::staff::auth::Reviewer;

pub async fn show(
    staff: Reviewer,
    State(core): State<Core>,
    Path(name): Path<String>,
) -> Result<Response> {
    let benchmark = benchmarks::get(&core, &name).await?;
    let turn = console::turn(&core, &benchmark, &staff.frame.user).await?;
    Ok(page(|| pages::page(&staff.frame, &benchmark, &turn)))
}

#[derive(Deserialize)]
pub struct Pressed {
    /// These two say what the page was showing, and to whom.
    benchmark: BenchmarkId,
    person: String,
    item: Option<usize>,
    choice: Option<usize>,
    /// Undo sends the item that had been answered last when the page was made.
    undo: Option<usize>,
}

pub async fn answer(
    staff: Reviewer,
    State(core): State<Core>,
    Path(name): Path<String>,
    Form(pressed): Form<Pressed>,
) -> Result<Response> {
    let benchmark = benchmarks::get(&core, &name).await?;
    let user = &staff.frame.user;
    if pressed.benchmark != benchmark.id || pressed.person != user.name.to_string() {
        return Err(Error::conflict(
            "the benchmark or the account has changed since that page was opened, so nothing was stored. Open the page again",
        ));
    }
    match (pressed.undo, pressed.item.zip(pressed.choice)) {
        // Undo may be pressed right after an answer, before the next page has come.
        (Some(earlier), _) => {
            let items = [earlier, pressed.item.unwrap_or(earlier)];
            console::undo(&core, &benchmark, user, &items).await?;
        }
        (None, Some((item, choice))) => {
            console::answer(&core, &benchmark, user, item, choice).await?;
        }
        (None, None) => return Err(Error::invalid("choose an option")),
    }
    Ok(see_other(routes::BENCHMARK_CONSOLE.path(&benchmark.name)))
}
