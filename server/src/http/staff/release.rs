//! Making a release from a page, and fetching it.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::release::ReleasePage;
use tacit_app::routes;
use tacit_domain::parse::{self, Invalid};
use tacit_domain::release::{Copies, Options, Splits};
use tacit_domain::study::Study;
use tacit_service::release::stored;
use tacit_service::{Core, Result, study};

use super::auth::{InStudy, Researcher};
use super::{FormFields, value};
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other, written_file};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::RELEASE, show)
        .post(routes::RELEASE, make)
        .get(routes::RELEASE_FILE, download)
        .post(routes::RELEASE_FILE, delete)
}

async fn release_page(core: &Core, study: Study) -> Result<ReleasePage> {
    study.settings.require_captions()?;
    let mut others = study::all(core).await?;
    others.retain(|other| other.id != study.id && other.settings.task.makes_captions());
    Ok(ReleasePage {
        others: others
            .into_iter()
            .map(|other| other.settings.slug)
            .collect(),
        stored: stored::all(core)?,
        study,
        typed: Vec::new(),
        error: None,
    })
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let shown = release_page(&core, study).await?;
    Ok(page(|| shown.page(&staff.frame)))
}

fn options(fields: &FormFields) -> Result<Options, Invalid> {
    let given = |name| Some(value(fields, name).trim()).filter(|typed| !typed.is_empty());
    let seed = given("seed").unwrap_or("0");
    Ok(Options {
        licence: value(fields, "licence").parse()?,
        name: value(fields, "name").parse()?,
        version: value(fields, "version").parse()?,
        authors: given("authors")
            .map(|authors| parse::line(authors, Options::MAX_AUTHORS_CHARS))
            .transpose()?,
        splits: given("splits").unwrap_or(Splits::USUAL).parse()?,
        seed: seed
            .parse()
            .map_err(|_| Invalid::value(seed, "is not a seed, which is a whole number"))?,
        copies: given("photos").map_or(Ok(Copies::Licensed), parse::variant)?,
        is_checked_only: given("checked").is_some(),
    })
}

async fn make(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let made = async {
        let options = options(&fields)?;
        let mut studies = vec![study.clone()];
        for (_, slug) in fields.iter().filter(|(name, _)| name == "with") {
            studies.push(study::get(&core, slug).await?);
        }
        stored::make(&core, &staff.actor(), &studies, &options).await
    };
    match refusal(made.await)? {
        Ok(report) => {
            let notice = Notice::done(report.text).with_warnings(report.warnings);
            staff
                .report(&routes::RELEASE.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let shown = ReleasePage {
                typed: fields,
                error: Some(error),
                ..release_page(&core, study).await?
            };
            Ok(refused(|| shown.page(&staff.frame)))
        }
    }
}

#[derive(Deserialize)]
struct FilePath {
    file: String,
}

async fn download(
    _: Researcher,
    State(core): State<Core>,
    Path(FilePath { file }): Path<FilePath>,
) -> Result<Response> {
    Ok(written_file(&file, stored::open(&core, &file)?)?)
}

async fn delete(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(FilePath { file }): Path<FilePath>,
) -> Result<Response> {
    stored::delete(&core, &file)?;
    Ok(see_other(routes::RELEASE.path(&study.settings.slug)))
}
