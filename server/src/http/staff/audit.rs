//! Saved audits, and Table 1.

use axum::Form;
use axum::extract::{Path, Query, RawQuery, Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::chart;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::Frame;
use tacit_app::pages::staff::audit::{AuditPage, Audits, Comparison, NewAudit, WEIGHT_PREFIX};
use tacit_app::routes;
use tacit_domain::accounts::Role;
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::subject::Subject;
use tacit_domain::id::LabelImportId;
use tacit_domain::limit::{CORPUS_UPLOAD, TABLE_FILE};
use tacit_domain::parse;
use tacit_domain::results::judging::DEFAULT_MARGIN;
use tacit_formats::results::report;
use tacit_service::audit::{self, Comparing};
use tacit_service::review::label_removal;
use tacit_service::{Core, Error, Result, images, models, study};

use super::auth::{Researcher, Reviewer};
use super::upload::Upload;
use super::{FormFields, audit_upload, value};
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::AUDITS, list)
        .post(routes::AUDITS, upload)
        .post(routes::AUDIT_LABELS, import_labels)
        .post(routes::REMOVE_AUDIT_LABELS, remove_labels)
        .get(routes::AUDITS_FILE, download_table)
        .get(routes::AUDIT_OBJECTS_CHART, download_objects_chart)
        .get(routes::AUDIT, show)
        .post(routes::AUDIT, delete)
}

/// Reads from the query which studies, and which mix of audits, the table is to compare.
fn chosen_comparison(choices: &FormFields) -> Comparing {
    let filled = choices
        .iter()
        .filter(|(_, value)| !["", "0"].contains(&value.trim()));
    let parts: Vec<_> = filled
        .clone()
        .filter_map(|(name, weight)| {
            Some(audit::TypedPart {
                audit: name.strip_prefix(WEIGHT_PREFIX)?.into(),
                weight: weight.clone(),
            })
        })
        .collect();
    Comparing {
        audits: Vec::new(),
        mixes: Vec::from_iter((!parts.is_empty()).then(|| audit::TypedMix {
            name: "mix".into(),
            parts,
        })),
        studies: filled
            .filter(|(name, _)| name == "study")
            .map(|(_, slug)| slug.clone())
            .collect(),
        with_paper: !value(choices, "paper").is_empty(),
    }
}

/// Lists the saved audits. A researcher also gets the table that compares them.
async fn list(
    staff: Reviewer,
    State(core): State<Core>,
    Query(choices): Query<FormFields>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let audits = audits_page(&core, &staff.frame, choices, query.unwrap_or_default()).await?;
    Ok(page(|| audits.page(&staff.frame)))
}

async fn audits_page(
    core: &Core,
    frame: &Frame,
    choices: FormFields,
    query: String,
) -> Result<Audits> {
    let mut audits = Audits {
        saved: audit::list(core).await?,
        comparison: None,
        form: None,
    };
    if frame.user.role >= Role::Researcher {
        let image_sets = images::sets(core)
            .await?
            .into_iter()
            .map(|set| set.name)
            .collect();
        audits.form = Some(NewAudit {
            image_sets,
            ..NewAudit::default()
        });
        audits.comparison = Some(Comparison {
            table: refusal(audit::table(core, &chosen_comparison(&choices)).await)?,
            studies: study::all(core)
                .await?
                .into_iter()
                .map(|study| study.settings.slug)
                .collect(),
            choices,
            query,
        });
    }
    Ok(audits)
}

async fn upload(staff: Researcher, State(core): State<Core>, request: Request) -> Result<Response> {
    let mut form = NewAudit::default();
    let done = async {
        let upload = Upload::read(&core, request, CORPUS_UPLOAD).await?;
        form.name = upload.text("name").into();
        form.column = upload.text("column").into();
        audit_upload::audit(&core, &staff.actor(), &upload).await
    };
    match refusal(done.await)? {
        Ok((name, notice)) => staff.report(&routes::AUDIT.path(name), notice).await,
        Err(error) => {
            let mut audits = audits_page(&core, &staff.frame, Vec::new(), String::new()).await?;
            audits.form = audits.form.map(|empty| NewAudit {
                image_sets: empty.image_sets,
                error: Some(error),
                ..form
            });
            Ok(refused(|| audits.page(&staff.frame)))
        }
    }
}

async fn import_labels(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let done = async {
        let upload = Upload::read(&core, request, TABLE_FILE).await?;
        audit_upload::labels(&core, &staff.actor(), &saved, &upload).await
    };
    let done = done.await;
    answer(&staff, &core, saved, done).await
}

#[derive(Deserialize)]
struct Removal {
    label_import: LabelImportId,
    confirm: String,
}

async fn remove_labels(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Form(form): Form<Removal>,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let subject = Subject::from(saved.clone());
    let removed = label_removal::remove_labels(
        &core,
        &staff.actor(),
        &subject,
        form.label_import,
        &form.confirm,
    )
    .await;
    let done = removed.map(|import| Notice::done(format!("Removed {import}.")));
    answer(&staff, &core, saved, done).await
}

async fn answer(
    staff: &Researcher,
    core: &Core,
    saved: SavedAudit,
    done: Result<Notice>,
) -> Result<Response> {
    match refusal(done)? {
        Ok(notice) => staff.report(&routes::AUDIT.path(&saved.name), notice).await,
        Err(error) => {
            let audit = audit_page(core, saved, None, Some(error)).await?;
            Ok(refused(|| audit.page(&staff.frame)))
        }
    }
}

async fn download_table(
    _: Researcher,
    State(core): State<Core>,
    Path(file): Path<String>,
    Query(choices): Query<FormFields>,
) -> Result<Response> {
    let style: report::Style = parse::variant(file.rsplit('.').next().unwrap_or_default())?;
    let content = report::write(
        &audit::table(&core, &chosen_comparison(&choices)).await?,
        style,
    )?;
    Ok((
        attachment(&format!("audits.{}", <&str>::from(style))),
        content,
    )
        .into_response())
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Query(query): Query<MarginQuery>,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let audit = audit_page(&core, saved, query.margin, None).await?;
    Ok(page(|| audit.page(&staff.frame)))
}

#[derive(Deserialize)]
struct MarginQuery {
    margin: Option<usize>,
}

async fn audit_page(
    core: &Core,
    saved: SavedAudit,
    margin: Option<usize>,
    error: Option<String>,
) -> Result<AuditPage> {
    Ok(AuditPage {
        assisted: models::assisted_table(core, &saved, margin.unwrap_or(DEFAULT_MARGIN)).await?,
        label_imports: label_removal::label_imports(core, &Subject::from(saved.clone())).await?,
        saved,
        margin,
        error,
    })
}

async fn delete(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Form(form): Form<FormFields>,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let deleted = audit::delete(&core, &staff.actor(), &saved, value(&form, "confirm")).await;
    Ok(match refusal(deleted)? {
        Ok(()) => see_other(routes::AUDITS.path()),
        Err(error) => {
            let audit = audit_page(&core, saved, None, Some(error)).await?;
            refused(|| audit.page(&staff.frame))
        }
    })
}

async fn download_objects_chart(
    _: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let objects = saved
        .audit
        .objects
        .ok_or_else(|| Error::not_found("chart"))?;
    let file = format!("{}-objects.svg", saved.name);
    Ok((attachment(&file), chart::svg(&objects.chart())).into_response())
}
