//! The read-only API. A caller shows a personal token, and never a cookie. `docs/api.md` describes it.

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use tacit_app::routes;
use tacit_domain::accounts::Role;
use tacit_domain::audit::subject::Subject;
use tacit_domain::parse;
use tacit_domain::results::Choices;
use tacit_domain::results::export::{Format, Options, Table};
use tacit_domain::results::texts::Reading;
use tacit_domain::tasks::Task;
use tacit_formats::benchmarks::output_json;
use tacit_formats::results::{quality_json, results_json};
use tacit_service::accounts::tokens;
use tacit_service::{Core, Error, results, study};

use super::App;
use super::error::JsonError;
use super::export_file::export_file;
use super::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::API_STUDIES, list_studies)
        .get(routes::API_RESULTS, show_results)
        .get(routes::API_TABLE, download)
}

type Answer = Result<Response, JsonError>;

/// The owner of a token, who has at least the role `MIN`.
struct Caller<const MIN: u8>;
type Reviewer = Caller<{ Role::Reviewer as u8 }>;
type Researcher = Caller<{ Role::Researcher as u8 }>;

impl<const MIN: u8> FromRequestParts<App> for Caller<MIN> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let unauthorized = |message: &str| {
            (
                [(WWW_AUTHENTICATE, "Bearer")],
                JsonError::unauthorized(message),
            )
                .into_response()
        };
        let refuse = |error: Error| JsonError::from(error).into_response();
        let credentials = parts
            .headers
            .get(AUTHORIZATION)
            .and_then(|header| header.to_str().ok()?.split_once(' '));
        let Some((_, secret)) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(unauthorized(
                "send a personal token in the header “Authorization: Bearer TOKEN”",
            ));
        };
        match tokens::owner(&app.core, secret.trim())
            .await
            .map_err(refuse)?
        {
            Ok(user) if user.role as u8 >= MIN => Ok(Self),
            Ok(user) => Err(refuse(Error::forbidden(format!(
                "the token’s owner is a {}, who cannot read this",
                user.role
            )))),
            Err(rejection) => Err(unauthorized(&rejection.to_string())),
        }
    }
}

#[derive(Serialize)]
struct StudiesJson {
    studies: Vec<StudyJson>,
}

#[derive(Serialize)]
struct StudyJson {
    slug: String,
    title: String,
    state: &'static str,
    archived: bool,
}

async fn list_studies(_: Reviewer, State(core): State<Core>) -> Answer {
    let studies = study::all(&core).await?.into_iter().map(|study| StudyJson {
        slug: study.settings.slug.to_string(),
        title: study.settings.title,
        state: study.state.into(),
        archived: study.is_archived,
    });
    Ok(Json(StudiesJson {
        studies: studies.collect(),
    })
    .into_response())
}

/// A misspelt choice is refused, since the caller would take the answer for the one that they meant.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ResultsQuery {
    baseline: Option<String>,
    with: Option<String>,
    everyone: bool,
    without_flagged: bool,
    seed: u64,
    within: Option<usize>,
    by: Option<String>,
}

async fn show_results(
    _: Researcher,
    State(core): State<Core>,
    Path(slug): Path<String>,
    query: Result<Query<ResultsQuery>, QueryRejection>,
) -> Answer {
    let ResultsQuery {
        baseline,
        with,
        everyone,
        without_flagged,
        seed,
        within,
        by,
    } = parsed(query)?;
    let choices = Choices {
        baseline,
        with,
        everyone,
        without_flagged,
        seed,
        within,
        by,
        ..Choices::default()
    };
    let study = study::get(&core, &slug).await?;
    if matches!(study.settings.task, Task::Check | Task::Guess)
        && choices
            == (Choices {
                without_flagged,
                ..Choices::default()
            })
    {
        let quality = results::quality::of(&core, &study, &choices).await?;
        return Ok(Json(quality_json::of_task(study.settings.task, &quality)).into_response());
    }
    if !study.settings.task.makes_captions() && choices == Choices::default() {
        let results = results::answers::of(&core, &study).await?;
        return Ok(Json(output_json::study(&results)).into_response());
    }
    let results = results::with_texts(&core, &study, choices, Reading::ALL).await?;
    let quality = results::quality::of(&core, &study, &results.choices).await?;
    Ok(Json(quality_json::added_to(
        results_json::json(&results),
        &quality,
    ))
    .into_response())
}

#[derive(Deserialize)]
struct TablePath {
    slug: String,
    file: String,
}

/// A misspelt option is refused, since the caller would take the answer for a filtered one.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a flag of `tacit export`"
)]
struct TableQuery {
    condition: String,
    all: bool,
    blind: bool,
    with_labels: bool,
    verified: bool,
    checked: bool,
    /// Programs read the API, so CSV has no guards for spreadsheets unless this is false.
    raw: Option<bool>,
}

async fn download(
    _: Researcher,
    State(core): State<Core>,
    Path(path): Path<TablePath>,
    query: Result<Query<TableQuery>, QueryRejection>,
) -> Answer {
    let TableQuery {
        condition,
        all,
        blind,
        with_labels,
        verified,
        checked,
        raw,
    } = parsed(query)?;
    let unknown = || {
        Error::NotFound(
            "there is no such table; ask for captions, answers, workers, hits, labels or checks, as .csv or .jsonl"
                .into(),
        )
    };
    let (table, format) = match path.file.split_once('.') {
        Some((table, "csv")) => (table, Format::Csv),
        Some((table, "jsonl")) => (table, Format::Jsonl),
        _ => return Err(unknown().into()),
    };
    let table: Table = parse::variant(table).map_err(|_| unknown())?;
    let options = Options {
        format,
        all,
        raw: raw.unwrap_or(true),
        blind,
        condition,
        with_labels,
        verified,
        checked,
    };
    let subject = Subject::from(study::get(&core, &path.slug).await?);
    Ok(export_file(&core, &subject, table, &options).await?)
}

fn parsed<T>(query: Result<Query<T>, QueryRejection>) -> Result<T, JsonError> {
    query
        .map(|Query(parsed)| parsed)
        .map_err(|rejection| JsonError::malformed(rejection.body_text()))
}
