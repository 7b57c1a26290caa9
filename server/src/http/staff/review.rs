//! The review page, as a plain form and as the console's exchanges.

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::response::Response;
use axum::{Form, Json};
use serde::Deserialize;
use tacit_app::pages::staff::review::Review;
use tacit_app::routes;
use tacit_domain::id::{HitId, LabelId};
use tacit_domain::review::console::{
    Action, Exchange, HitVersion, LastStep, MAX_HELD_HITS, Queue, ReviewHit, Step,
};
use tacit_service::review::queue::ReviewSession;
use tacit_service::{Core, Error, Result};

use super::auth::{ReviewSubject, Reviewer};
use crate::http::error::{JsonError, PageError};
use crate::http::page::{page, see_other};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::REVIEW, show)
        .post(routes::REVIEW, take_step)
        .post(routes::REVIEW_EXCHANGE, exchange)
        .get(routes::AUDIT_REVIEW, show)
        .post(routes::AUDIT_REVIEW, take_step)
        .post(routes::AUDIT_EXCHANGE, exchange)
}

#[derive(Deserialize)]
struct ReviewQuery {
    #[serde(default)]
    queue: Queue,
    /// This hit is shown first.
    hit: Option<HitId>,
    /// Undo goes back to this hit, and restores its labels as they were at `undo_to`.
    last: Option<HitId>,
    undo_to: Option<LabelId>,
}

/// Shows the review page with its first cards.
async fn show(
    staff: Reviewer,
    State(core): State<Core>,
    ReviewSubject(subject): ReviewSubject,
    Query(ReviewQuery {
        queue,
        hit,
        last,
        undo_to,
    }): Query<ReviewQuery>,
) -> Result<Response> {
    let session = ReviewSession::new(&core, &subject, &staff.frame.user, queue)?;
    let mut hits_to_show = session.hits_to_show(hit.as_slice()).await?;
    let first = Exchange {
        held: hit.into_iter().collect(),
        wanted: MAX_HELD_HITS - hits_to_show.len(),
        ..Exchange::default()
    };
    let last = last.map(|hit| LastStep {
        hit,
        last_label: undo_to,
    });
    hits_to_show.extend(session.exchange(&first).await?);
    let lexicon = session.lexicon().await?;
    let counts = session.counts().await?;
    Ok(page(|| {
        Review {
            subject,
            lexicon,
            queue,
            counts,
            hits: hits_to_show,
            last,
        }
        .page(&staff.frame)
    }))
}

#[derive(Deserialize)]
struct StepForm {
    verdict: Action,
    #[serde(default)]
    hit: String,
    #[serde(default)]
    last: String,
    #[serde(default)]
    note: String,
    reviewer: Option<String>,
    /// These two are the version of the card that was shown.
    #[serde(default)]
    keywords: String,
    #[serde(default)]
    last_label: String,
    /// This is the `last_label` of the card before it.
    #[serde(default)]
    undo_to: String,
}

impl StepForm {
    /// Reads the form as a step. An undo is about the card before the one that was shown.
    fn step(&self) -> Result<Step> {
        let (hit, last_label) = if self.verdict == Action::Undo {
            (&self.last, &self.undo_to)
        } else {
            (&self.hit, &self.last_label)
        };
        let version = last_label.parse().ok().map(|id| HitVersion {
            keywords: self
                .keywords
                .split_terminator(',')
                .map(String::from)
                .collect(),
            last_label: LabelId(id),
        });
        let hit = HitId(hit.parse().map_err(|_| Error::not_found("hit"))?);
        Ok(Step {
            hit,
            action: self.verdict,
            note: self.note.clone(),
            version,
        })
    }
}

/// Stores a verdict, a skip or an undo from the plain form, and leads to the next hit.
async fn take_step(
    staff: Reviewer,
    State(core): State<Core>,
    ReviewSubject(subject): ReviewSubject,
    Query(ReviewQuery { queue, .. }): Query<ReviewQuery>,
    Form(form): Form<StepForm>,
) -> Result<Response> {
    let step = form.step()?;
    let next = if step.action == Action::Undo {
        format!("&hit={}", step.hit)
    } else {
        step.as_last().query()
    };
    let exchange = Exchange {
        reviewer: form.reviewer,
        steps: vec![step],
        ..Exchange::default()
    };
    let session = ReviewSession::new(&core, &subject, &staff.frame.user, queue)?;
    session.exchange(&exchange).await?;
    Ok(see_other(format!(
        "{}?queue={queue}{next}",
        routes::review(&subject)
    )))
}

/// Stores the console's verdicts, and answers with its next cards. It takes JSON under any content
/// type, because that is how a closing page can still send it.
async fn exchange(
    staff: Reviewer,
    State(core): State<Core>,
    subject: Result<ReviewSubject, PageError>,
    query: Result<Query<ReviewQuery>, QueryRejection>,
    body: Bytes,
) -> Result<Json<Vec<ReviewHit>>, JsonError> {
    let ReviewSubject(subject) = subject.map_err(|PageError(error)| error)?;
    let Query(query) = query.map_err(|rejection| JsonError::malformed(rejection.body_text()))?;
    let exchange = serde_json::from_slice(&body)
        .map_err(|error| Error::invalid(format!("the verdicts are malformed: {error}")))?;
    let session = ReviewSession::new(&core, &subject, &staff.frame.user, query.queue)?;
    let hits_to_show = session.exchange(&exchange).await?;
    Ok(Json(hits_to_show))
}
