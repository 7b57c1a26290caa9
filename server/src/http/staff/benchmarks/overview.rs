//! The page of all benchmarks, its tables as files, and the upload of a new one.

use axum::extract::{Path, Query, Request, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::benchmarks::overview::{Listed, Overview, Tables};
use tacit_app::routes;
use tacit_domain::accounts::{Role, User};
use tacit_domain::benchmarks::{accuracy_table, parse_label, training_table, usual_type};
use tacit_domain::limit::{IMAGE_UPLOAD, TABLE_FILE};
use tacit_domain::parse::{Invalid, Slug};
use tacit_formats::benchmarks::items_file::{self, ItemsFile};
use tacit_formats::images::image_files;
use tacit_service::benchmarks::{self, NewBenchmark, console};
use tacit_service::{Actor, Core, Error, Result, Watcher, audit, blocking};

use super::responses::{notice_of, table_file};
use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::staff::auth::{Researcher, Reviewer};
use crate::http::staff::upload::{Upload, encoding_warning};

#[derive(Default, Deserialize)]
pub struct Choices {
    #[serde(default)]
    paper: bool,
}

pub async fn show(
    staff: Reviewer,
    State(core): State<Core>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let overview = overview(&core, &staff.frame.user, &choices).await?;
    Ok(page(|| overview.page(&staff.frame)))
}

async fn overview(core: &Core, user: &User, choices: &Choices) -> Result<Overview> {
    let mut overview = Overview {
        listed: Vec::new(),
        tables: None,
        error: None,
    };
    for benchmark in benchmarks::all(core).await? {
        let answered = console::turn(core, &benchmark, user).await?.answered;
        overview.listed.push(Listed {
            benchmark,
            answered,
        });
    }
    if user.role >= Role::Researcher {
        overview.tables = Some(tables(core, choices).await?);
    }
    Ok(overview)
}

async fn tables(core: &Core, choices: &Choices) -> Result<Tables> {
    let all = benchmarks::all_results(core).await?;
    let audits = audit::list(core).await?;
    let with_paper = choices.paper;
    blocking(move || Tables {
        accuracy: accuracy_table(&all, with_paper),
        training: training_table(&all, &audits),
        with_paper,
    })
    .await
}

pub async fn download(
    _: Researcher,
    State(core): State<Core>,
    Path(file): Path<String>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let tables = tables(&core, &choices).await?;
    match file.split_once('.') {
        Some(("accuracy", extension)) => {
            table_file(&tables.accuracy, "benchmarks-accuracy", extension)
        }
        Some(("training", extension)) => {
            table_file(&tables.training, "benchmarks-training", extension)
        }
        _ => Err(Error::not_found("table")),
    }
}

pub async fn upload(
    staff: Researcher,
    State(core): State<Core>,
    request: Request,
) -> Result<Response> {
    let upload = Upload::read(&core, request, IMAGE_UPLOAD).await?;
    match refusal(import(&core, &staff.actor(), upload).await)? {
        Ok(Imported { name, notice }) => staff.report(&routes::BENCHMARK.path(name), notice).await,
        Err(error) => {
            let overview = Overview {
                error: Some(error),
                ..overview(&core, &staff.frame.user, &Choices::default()).await?
            };
            Ok(refused(|| overview.page(&staff.frame)))
        }
    }
}

struct Imported {
    name: Slug,
    notice: Notice,
}

async fn import(core: &Core, actor: &Actor, upload: Upload) -> Result<Imported> {
    let (new, warnings) = blocking(move || read(&upload)).await??;
    let name = new.name.clone();
    Watcher::current().add_warnings(warnings.clone());
    let notice = notice_of(benchmarks::import(core, actor, new).await?).with_warnings(warnings);
    Ok(Imported { name, notice })
}

/// Returns the benchmark, with warnings that say in which encodings its files were read.
fn read(upload: &Upload) -> Result<(NewBenchmark, Vec<String>)> {
    let typed = upload.text("name");
    let name: Slug = typed
        .parse()
        .or_else(|error| Slug::like(typed).ok_or(error))?;
    let file = upload
        .files("items")
        .next()
        .ok_or_else(|| Error::invalid("choose the file with the items"))?;
    if file.content.size() > TABLE_FILE.bytes() {
        return Err(Error::too_large(format!(
            "{}: {}",
            file.path,
            TABLE_FILE.exceeded()
        )));
    }
    let of_items = upload.decoding()?;
    let of_names = upload.decoding()?;
    let ItemsFile { items, images } = items_file::read(&upload.bytes("items")?, &of_items)
        .map_err(|error| Invalid(format!("cannot read {}: {error}", file.path)))?;
    let uploaded = image_files::uploaded(
        upload.files("files").collect(),
        upload.files("folder").collect(),
        &of_names,
    )
    .map_err(|error| Error::invalid(error.to_string()))?;
    let files = if images.is_empty() { uploaded } else { images };
    if files.is_empty() {
        return Err(Error::invalid(
            "choose the images too: a zip, some files or a folder",
        ));
    }
    let type_name = match upload.text("type") {
        "" => usual_type(&name, &file.path),
        typed => parse_label(typed)?,
    };
    let warnings = [
        encoding_warning("The file", &of_items),
        encoding_warning("A name in the zip", &of_names),
    ];
    Ok((
        NewBenchmark {
            name,
            type_name: type_name.into(),
            items,
            files,
        },
        warnings.into_iter().flatten().collect(),
    ))
}
