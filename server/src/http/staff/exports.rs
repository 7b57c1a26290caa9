//! A study's data, out and in.

use std::io::Seek;

use axum::Form;
use axum::body::Body;
use axum::extract::{Path, Query, Request, State};
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::domain::export::{Options, Table};
use tacit_app::domain::limit::TABLE_FILE;
use tacit_app::domain::study::Study;
use tacit_app::pages::staff::exports::Exports;
use tacit_app::routes;
use tokio_util::io::ReaderStream;

use super::auth::{InStudy, Researcher};
use super::upload::Upload;
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;
use crate::service::imports::{self, Summary};
use crate::service::{Core, Error, Result, exports, studies};

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::EXPORTS, show)
        .get(routes::EXPORT, download)
        .post(routes::IMPORT, import)
        .post(routes::REMOVE_IMPORTED, remove)
}

/// What the last import did.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LastImport {
    imported: Option<Table>,
    added: usize,
    already_there: usize,
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(LastImport { imported, added, already_there }): Query<LastImport>,
) -> Result<Response> {
    let noun = imported.map(|table| if table == Table::Labels { "label" } else { "caption" });
    let exports = exports_page(
        &core,
        study,
        noun.map(|noun| Ok(Summary { added, already_there }.describe(noun))),
    )
    .await?;
    Ok(page(|| exports.page(&staff.0)))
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
    exports::write(&core, &study, table, &options, &mut file).await?;
    let length = file.stream_position()?;
    file.rewind()?;
    let name = format!("{}-{table}.{}", study.settings.slug, options.format.extension());
    let body =
        Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16));
    Ok((attachment(&name), [(CONTENT_LENGTH, length)], body).into_response())
}

async fn import(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(Which { table }): Path<Which>,
    request: Request,
) -> Result<Response> {
    let imported = async {
        let (upload, actor) = (Upload::read(&core, request, TABLE_FILE).await?, staff.actor());
        let file = upload.bytes(table.into())?;

        match table {
            Table::Captions => {
                imports::captions(
                    &core,
                    &actor,
                    &study,
                    file,
                    !upload.text("add_conditions").is_empty(),
                )
                .await
            }
            Table::Labels => {
                imports::labels(&core, &actor, &study, file, upload.text("reviewer")).await
            }
            Table::Workers | Table::Hits => Err(Error::not_found("import")),
        }
    };
    let query = imported.await.map(|Summary { added, already_there }| {
        format!("?imported={table}&added={added}&already_there={already_there}")
    });
    answer(&staff, &core, study, query).await
}

#[derive(Deserialize)]
struct Removal {
    condition: String,
    confirm: String,
}

async fn remove(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(form): Form<Removal>,
) -> Result<Response> {
    let removed =
        imports::remove_captions(&core, &staff.actor(), &study, &form.condition, &form.confirm)
            .await;
    answer(&staff, &core, study, removed.map(|_| String::new())).await
}

/// `done` holds the query of the page to go on to.
async fn answer(
    staff: &Researcher,
    core: &Core,
    study: Study,
    done: Result<String>,
) -> Result<Response> {
    match refusal(done)? {
        Ok(query) => Ok(see_other(routes::EXPORTS.path(&study.settings.slug) + &query)),
        Err(error) => {
            let exports = exports_page(core, study, Some(Err(error))).await?;
            Ok(refused(|| exports.page(&staff.0)))
        }
    }
}

async fn exports_page(
    core: &Core,
    study: Study,
    outcome: Option<Result<String, String>>,
) -> Result<Exports> {
    Ok(Exports {
        conditions: studies::condition_names(core, &study).await?,
        with_imports: imports::conditions_with_captions(core, &study).await?,
        study,
        outcome,
    })
}
