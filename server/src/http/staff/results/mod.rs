//! Results, and their tables and charts as files.

pub mod exports;
pub mod gallery;
pub mod texts;

use axum::extract::{Path, Query, RawQuery, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::chart;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::results as pages;
use tacit_app::routes;
use tacit_domain::parse;
use tacit_domain::results::Choices;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::quality::QualityTable;
use tacit_domain::results::tables::TableName;
use tacit_domain::tasks::Task;
use tacit_formats::results::report;
use tacit_service::images::tags;
use tacit_service::review::reviewers;
use tacit_service::{Core, Result, results, study};

use super::auth::{InStudy, Researcher};
use crate::http::page::{attachment, page, written_file};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::RESULTS, show)
        .get(routes::RESULT_FILE, download)
        .get(routes::REPORT, download_report)
        .post(routes::MERGE_REVIEWERS, merge_reviewers)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(choices): Query<Choices>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    if study.settings.task == Task::Check {
        let quality = results::quality::of(&core, &study, &choices).await?;
        return Ok(page(|| {
            pages::quality::page_of_check(&staff.frame, &study, &quality)
        }));
    }
    if study.settings.task == Task::Guess {
        let quality = results::quality::of(&core, &study, &choices).await?;
        return Ok(page(|| {
            pages::quality::page_of_guess(&staff.frame, &study, &quality)
        }));
    }
    if !study.settings.task.makes_captions() {
        let results = results::answers::of(&core, &study).await?;
        return Ok(page(|| {
            pages::answers::page(&staff.frame, &study, &results)
        }));
    }
    let results = results::of(&core, &study, choices).await?;
    let quality = results::quality::of(&core, &study, &results.choices).await?;
    let offered = pages::Offered {
        elsewhere: study::conditions_elsewhere(&core, &study).await?,
        tags: tags::names(&core, &study.settings.source).await?,
    };
    Ok(page(|| {
        pages::page(
            &staff.frame,
            &study,
            &results,
            &quality,
            &offered,
            &query.unwrap_or_default(),
        )
    }))
}

/// Merges the reviewers whose names differ only in case or spacing.
async fn merge_reviewers(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let kept = reviewers::merge_lookalikes(&core, &staff.actor(), &study).await?;
    let notice = Notice::done(format!("Merged into: {}.", kept.join(", ")));
    staff
        .report(&routes::RESULTS.path(&study.settings.slug), notice)
        .await
}

#[derive(Deserialize)]
struct FilePath {
    file: String,
}

/// Answers with the table or the chart that the file's name asks for.
async fn download(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(FilePath { file }): Path<FilePath>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let (name, extension) = file.split_once('.').unwrap_or((&file, ""));
    let content = if let Ok(name) = parse::variant::<QualityTable>(name) {
        report::write(
            &results::quality::of(&core, &study, &choices)
                .await?
                .table(name)?,
            parse::variant(extension)?,
        )?
    } else if extension == "svg" {
        let name: ChartName = parse::variant(name)?;
        chart::svg(
            &results::with_texts(&core, &study, choices, name.needs())
                .await?
                .chart(name),
        )
    } else {
        let name: TableName = parse::variant(name)?;
        report::write(
            &results::with_texts(&core, &study, choices, name.needs())
                .await?
                .table(name),
            parse::variant(extension)?,
        )?
    };
    let name: String = file.split_whitespace().collect();
    // SLUG-workers.csv is the export that holds Prolific ids, and must not be taken for this table.
    let name = name
        .to_lowercase()
        .replace("workers.", "workers-by-condition.");
    Ok((
        attachment(&format!("{}-{name}", study.settings.slug)),
        content,
    )
        .into_response())
}

async fn download_report(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let mut file = tempfile::tempfile_in(core.scratch_folder())?;
    // The page shows the state of the review, and the report's README has the other warnings.
    results::report::write_zip(&core, &study, choices, &mut file).await?;
    Ok(written_file(
        &format!("{}.zip", results::report::name(&study)),
        file,
    )?)
}
