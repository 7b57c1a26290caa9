//! One benchmark's page, its files, the upload of answers, and its removal.

use axum::Form;
use axum::extract::{Path, Query, Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::components::scatter;
use tacit_app::pages::staff::benchmarks::benchmark::BenchmarkPage;
use tacit_app::routes;
use tacit_domain::benchmarks::scaling::Target;
use tacit_domain::benchmarks::{Benchmark, BenchmarkResults};
use tacit_domain::id::AnswerSetId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Invalid;
use tacit_formats::benchmarks::answers_file;
use tacit_formats::bundle::Bundle;
use tacit_service::benchmarks::{self, AnswersFile, Description};
use tacit_service::{Core, Error, Result, audit, blocking};

use super::responses::{notice_of, table_file};
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, written_file};
use crate::http::staff::auth::Researcher;
use crate::http::staff::upload::{Upload, encoding_warning};
use crate::http::staff::{FormFields, value};

#[derive(Default, Deserialize)]
pub struct Choices {
    base: Option<AnswerSetId>,
    target: Option<String>,
    page: Option<usize>,
}

impl Choices {
    fn target(&self) -> Result<Target, Invalid> {
        let typed = self.target.as_deref().filter(|typed| !typed.is_empty());
        typed.map_or(Ok(Target::default()), str::parse)
    }
}

pub async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let shown = benchmark_page(&core, &name, &choices).await?;
    Ok(page(|| shown.page(&staff.frame)))
}

async fn benchmark_page(core: &Core, name: &str, choices: &Choices) -> Result<BenchmarkPage> {
    Ok(BenchmarkPage {
        results: benchmarks::results(core, name).await?,
        audits: audit::list(core).await?,
        base: choices.base,
        target: choices.target().unwrap_or_default(),
        page: choices.page,
        error: choices.target().err().map(|problem| problem.0),
    })
}

async fn refuse(staff: &Researcher, core: &Core, name: &str, error: String) -> Result<Response> {
    let shown = BenchmarkPage {
        error: Some(error),
        ..benchmark_page(core, name, &Choices::default()).await?
    };
    Ok(refused(|| shown.page(&staff.frame)))
}

/// Answers with the table, the chart or the zip that the file's name asks for.
pub async fn download(
    _: Researcher,
    State(core): State<Core>,
    Path((name, file)): Path<(String, String)>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let results = benchmarks::results(&core, &name).await?;
    let name = &results.benchmark.name;
    let (stem, extension) = file.split_once('.').unwrap_or((&file, ""));
    let base = || {
        results
            .base(choices.base)
            .filter(|base| choices.base.is_none_or(|id| id == base.id))
            .ok_or_else(|| Error::not_found("model"))
    };
    let table = match (stem, extension) {
        ("items", "zip") => return items_zip(&core, &results.benchmark).await,
        ("scaling", "svg") => return chart_file(&results),
        ("scaling", _) => results.scaling().table(choices.target()?),
        ("points", _) => results.scaling().points_table(),
        ("comparison", _) => results.comparison_table(
            base()?,
            &results.others_than(base()?),
            &audit::list(&core).await?,
        ),
        ("by-answer", _) => results.breakdown_table(base()?),
        ("answers", _) => {
            results.readings_table(base()?, &benchmarks::readings(&core, base()?).await?)
        }
        ("disagreements", _) => results.disagreement_table(),
        _ => return Err(Error::not_found("file")),
    };
    table_file(&table, &format!("{name}-{stem}"), extension)
}

async fn items_zip(core: &Core, benchmark: &Benchmark) -> Result<Response> {
    let mut file = tempfile::tempfile_in(core.scratch_folder())?;
    benchmarks::export(core, benchmark, Bundle::zip(&mut file)).await?;
    Ok(written_file(&format!("{}.zip", benchmark.name), file)?)
}

fn chart_file(results: &BenchmarkResults) -> Result<Response> {
    let scaling = results.scaling();
    scaling.require_fit()?;
    let name = format!("{}-scaling.svg", results.benchmark.name);
    Ok((attachment(&name), scatter::svg(&scaling.chart())).into_response())
}

pub async fn upload_answers(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    request: Request,
) -> Result<Response> {
    let benchmark = benchmarks::get(&core, &name).await?;
    let done = async {
        let upload = Upload::read(&core, request, TABLE_FILE).await?;
        let bytes = upload.bytes("answers")?;
        let decoding = upload.decoding()?;
        let reading = decoding.clone();
        // An empty field here leaves what an earlier upload said of the model.
        let typed = |field| Some(upload.text(field).to_owned()).filter(|text| !text.is_empty());
        let file = AnswersFile {
            rows: blocking(move || answers_file::read(&bytes, &reading)).await??,
            label: upload.text("label").into(),
            description: Description {
                compute: typed("compute"),
                group: typed("group"),
                trained_on: typed("trained_on"),
            },
            replaces: typed("replace").is_some(),
        };
        let report = benchmarks::import_answers(&core, &staff.actor(), &benchmark, file).await?;
        Ok(notice_of(report).with_warnings(encoding_warning("The file", &decoding)))
    };
    match refusal(done.await)? {
        Ok(notice) => {
            staff
                .report(&routes::BENCHMARK.path(&benchmark.name), notice)
                .await
        }
        Err(error) => refuse(&staff, &core, &name, error).await,
    }
}

pub async fn remove(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Form(form): Form<FormFields>,
) -> Result<Response> {
    let benchmark = benchmarks::get(&core, &name).await?;
    match refusal(
        benchmarks::remove(&core, &staff.actor(), &benchmark, value(&form, "confirm")).await,
    )? {
        Ok(()) => {
            let notice = Notice::done(format!("Removed “{}” with its answers.", benchmark.name));
            staff.report(routes::BENCHMARKS.path(), notice).await
        }
        Err(error) => refuse(&staff, &core, &name, error).await,
    }
}
