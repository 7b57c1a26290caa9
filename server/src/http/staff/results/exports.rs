//! A study's data, out and in.

use axum::Form;
use axum::extract::{Path, Query, Request, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::results::exports::Exports;
use tacit_app::routes;
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::LabelImportId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::results::export::{Options, Table};
use tacit_domain::study::Study;
use tacit_formats::collect::CaptionFile;
use tacit_formats::review::read_labels;
use tacit_service::collect::caption_import::{self, CaptionOptions};
use tacit_service::collect::caption_removal;
use tacit_service::review::label_import::{self, Unnamed};
use tacit_service::review::label_removal;
use tacit_service::{Core, Error, Result, Watcher, blocking};

use crate::http::error::refusal;
use crate::http::export_file::export_file;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher, ReviewSubject};
use crate::http::staff::upload::{Upload, encoding_warning};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::EXPORTS, show)
        .get(routes::EXPORT, download)
        .get(routes::AUDIT_EXPORT, download)
        .post(routes::IMPORT, import)
        .post(routes::REMOVE_IMPORTED, remove)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let exports = exports_page(&core, study, None).await?;
    Ok(page(|| exports.page(&staff.frame)))
}

#[derive(Deserialize)]
struct Which {
    table: Table,
}

async fn download(
    _: Researcher,
    State(core): State<Core>,
    ReviewSubject(subject): ReviewSubject,
    Path(Which { table }): Path<Which>,
    Query(options): Query<Options>,
) -> Result<Response> {
    export_file(&core, &subject, table, &options).await
}

async fn import(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(Which { table }): Path<Which>,
    request: Request,
) -> Result<Response> {
    let done = import_file(&staff, &core, &study, table, request).await;
    answer(&staff, &core, study, done).await
}

async fn import_file(
    staff: &Researcher,
    core: &Core,
    study: &Study,
    table: Table,
    request: Request,
) -> Result<Notice> {
    let upload = Upload::read(core, request, TABLE_FILE).await?;
    let actor = staff.actor();
    let file = upload.bytes(table.into())?;
    let decoding = upload.decoding()?;
    let notice = match table {
        Table::Captions => {
            let options = CaptionOptions {
                add_conditions: !upload.text("add_conditions").is_empty(),
                replace: !upload.text("replace").is_empty(),
            };
            let typed = |field| Some(upload.text(field).to_owned()).filter(|text| !text.is_empty());
            let reader = CaptionFile {
                condition: typed("condition"),
                column: typed("column"),
                decoding: decoding.clone(),
            };
            let rows = blocking(move || reader.read(&file)).await??;
            Watcher::current().add_warnings(encoding_warning("The file", &decoding));
            let summary = caption_import::import(core, &actor, study, rows, options).await?;
            Notice::done(summary.to_string()).with_warnings(summary.warning())
        }
        Table::Labels => {
            let unnamed = Unnamed::Refuse.unless_named(upload.text("reviewer"));
            let reading = decoding.clone();
            let rows = blocking(move || read_labels(&file, &reading)).await??;
            Watcher::current().add_warnings(encoding_warning("The file", &decoding));
            let summary =
                label_import::import(core, &actor, &study.clone().into(), rows, unnamed).await?;
            Notice::done(summary.to_string())
                .warning_if(summary.added == 0)
                .with_warnings(summary.warnings())
        }
        Table::Answers | Table::Workers | Table::Hits | Table::Checks => {
            return Err(Error::not_found("import"));
        }
    };
    Ok(notice.with_warnings(encoding_warning("The file", &decoding)))
}

/// This form names a condition's captions, or an import of labels.
#[derive(Deserialize)]
struct Removal {
    #[serde(default)]
    condition: String,
    label_import: Option<LabelImportId>,
    confirm: String,
}

async fn remove(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(form): Form<Removal>,
) -> Result<Response> {
    let actor = staff.actor();
    let removed = match form.label_import {
        Some(import) => label_removal::remove_labels(
            &core,
            &actor,
            &Subject::from(study.clone()),
            import,
            &form.confirm,
        )
        .await
        .map(|labels| labels.to_string()),
        None => {
            caption_removal::remove_captions(&core, &actor, &study, &form.condition, &form.confirm)
                .await
                .map(|captions| captions.to_string())
        }
    };
    answer(
        &staff,
        &core,
        study,
        removed.map(|what| Notice::done(format!("Removed {what}."))),
    )
    .await
}

async fn answer(
    staff: &Researcher,
    core: &Core,
    study: Study,
    done: Result<Notice>,
) -> Result<Response> {
    match refusal(done)? {
        Ok(notice) => {
            staff
                .report(&routes::EXPORTS.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let exports = exports_page(core, study, Some(error)).await?;
            Ok(refused(|| exports.page(&staff.frame)))
        }
    }
}

async fn exports_page(core: &Core, study: Study, error: Option<String>) -> Result<Exports> {
    Ok(Exports {
        imported_captions: caption_removal::imported_captions(core, &study).await?,
        label_imports: label_removal::label_imports(core, &Subject::from(study.clone())).await?,
        study,
        error,
    })
}
