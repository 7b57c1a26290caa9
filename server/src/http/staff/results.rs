//! Results and downloads.

use std::io::Seek;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::pages::admin;
use tacit_app::routes;
use tokio_util::io::ReaderStream;

use super::auth::{InStudy, Researcher};
use crate::http::page::{attachment, page};
use crate::http::router::Routes;
use crate::service::exports::{self, Options, Table};
use crate::service::{Core, Result, results};

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::RESULTS, show)
        .get(routes::EXPORTS, choose)
        .get(routes::EXPORT, download)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let results = results::of(&core, &study).await?;
    Ok(page(|| admin::results::page(&staff.0, &study, &results)))
}

async fn choose(staff: Researcher, InStudy(study): InStudy) -> Response {
    page(|| admin::exports::page(&staff.0, &study))
}

#[derive(Deserialize)]
struct Which {
    table: Table,
}

/// By way of a temporary file, so that a slow download holds no database connection, and a failure
/// is an error page and not a shorter table.
async fn download(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(Which { table }): Path<Which>,
    Query(options): Query<Options>,
) -> Result<Response> {
    let mut file = tempfile::tempfile_in(core.scratch_folder())?;
    exports::write(&core, &study, table, options, &mut file).await?;
    let length = file.stream_position()?;
    file.rewind()?;
    let headers =
        (attachment(&format!("{}-{table}.csv", study.settings.slug)), [(CONTENT_LENGTH, length)]);
    Ok((
        headers.0,
        headers.1,
        Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file))),
    )
        .into_response())
}
