//! Saved audits, and Table 1.

use axum::Form;
use axum::extract::{Path, Query, RawQuery, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::pages::staff::audit::{
    self as pages, AssistedTable, Audits, Comparison, WEIGHT_PREFIX,
};
use tacit_app::routes;
use tacit_domain::accounts::Role;
use tacit_domain::audit::SavedAudit;
use tacit_domain::parse;
use tacit_domain::results::judging::DEFAULT_MARGIN;

use super::auth::{Researcher, Reviewer};
use super::{FormFields, value};
use crate::formats::results::report;
use crate::http::error::refusal;
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;
use crate::service::audit::{self, Comparing};
use crate::service::{Core, Result, models, study};

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::AUDITS, list)
        .get(routes::AUDITS_FILE, download_table)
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
    let mut audits = Audits {
        saved: audit::list(&core).await?,
        comparison: None,
    };
    if staff.frame.user.role >= Role::Researcher {
        audits.comparison = Some(Comparison {
            table: refusal(audit::table(&core, &chosen_comparison(&choices)).await)?,
            studies: study::all(&core)
                .await?
                .into_iter()
                .map(|study| study.settings.slug)
                .collect(),
            choices,
            query: query.unwrap_or_default(),
        });
    }
    Ok(page(|| audits.page(&staff.frame)))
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
    let assisted = assisted(&core, &saved, query.margin).await?;
    Ok(page(|| pages::audit(&staff.frame, &saved, assisted, None)))
}

#[derive(Deserialize)]
struct MarginQuery {
    margin: Option<usize>,
}

async fn assisted(core: &Core, saved: &SavedAudit, margin: Option<usize>) -> Result<AssistedTable> {
    let table = models::assisted_table(core, saved, margin.unwrap_or(DEFAULT_MARGIN)).await?;
    Ok(AssistedTable { table, margin })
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
            let assisted = assisted(&core, &saved, None).await?;
            refused(|| pages::audit(&staff.frame, &saved, assisted, Some(error)))
        }
    })
}
