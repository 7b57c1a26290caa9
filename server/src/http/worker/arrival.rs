//! The Prolific link and the consent form.

use axum::Form;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use tacit_app::pages::worker::{Consent, DeadEnd};
use tacit_app::routes;
use tacit_domain::collect::device::Device;
use tacit_domain::prolific::Visitor;
use tacit_domain::study::Study;

use super::stop::{Answer, Stop, UNKNOWN_ADDRESS};
use crate::http::App;
use crate::http::client::ClientAddress;
use crate::http::page::{page, page_with, see_other};
use crate::service::collect::arrival::{self, Arrival, Refusal};
use crate::service::{Core, study};

/// A link to a study that exists, with ids that Prolific filled in.
pub(super) struct Link {
    study: Study,
    visitor: Visitor,
    query: String,
}

impl FromRequestParts<App> for Link {
    type Rejection = Stop;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Stop> {
        let Path(slug) = Path::<String>::from_request_parts(parts, app)
            .await
            .map_err(|_| UNKNOWN_ADDRESS)?;
        let study = study::find(&app.core, &slug)
            .await?
            .ok_or(UNKNOWN_ADDRESS)?;
        let query = parts.uri.query().unwrap_or_default().to_owned();
        // Whoever appends "?campaign=x" to a link that has a query means "&campaign=x".
        let query = query.replace('?', "&");
        // The last value counts, because Prolific appends its own to a link that already has some.
        let [participant, prolific_study, submission] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"]
            .map(|name| {
                let values = form_urlencoded::parse(query.as_bytes())
                    .filter(|(key, _)| key.eq_ignore_ascii_case(name));
                values.last().map(|(_, value)| value).unwrap_or_default()
            });
        let visitor = Visitor::from_link(&participant, &prolific_study, &submission);
        let visitor = visitor.ok_or(Stop::DeadEnd(StatusCode::BAD_REQUEST, DeadEnd::BrokenLink))?;
        Ok(Self {
            study,
            visitor,
            query,
        })
    }
}

/// Answers a visitor who opens the link from Prolific.
pub(super) async fn arrive(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    link: Link,
) -> Answer {
    // Each look-up is a call in the lab's name. Past the limit, consent will make it.
    let arrival = if link.study.settings.verify_arrivals
        && app.consents.take(address, app.core.clock.now())
    {
        arrival::arrive_checked(&app.core, &link.study, &link.visitor).await?
    } else {
        arrival::arrive(&app.core, &link.study, &link.visitor).await?
    };
    present(link, arrival, Request::OpenedLink)
}

#[derive(Deserialize)]
pub(super) struct ConsentForm {
    consent: Choice,
    version: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Yes,
    No,
}

/// Takes a visitor's yes or no on the consent form.
pub(super) async fn answer_consent(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    link: Link,
    headers: HeaderMap,
    Form(form): Form<ConsentForm>,
) -> Answer {
    if form.consent == Choice::No {
        return match arrival::arrive(&app.core, &link.study, &link.visitor).await? {
            Arrival::Working(_) => {
                Err(Stop::DeadEnd(StatusCode::OK, DeadEnd::DeclinedAfterConsent))
            }
            _ => Ok(see_other(routes::DECLINED.path(&link.study.settings.slug))),
        };
    }
    let now = app.core.clock.now();
    let is_preview = link.visitor == Visitor::Preview;
    if is_preview && !app.previews.take((), now) || !app.consents.take(address, now) {
        return Err(Stop::DeadEnd(
            StatusCode::TOO_MANY_REQUESTS,
            DeadEnd::TooManyArrivals,
        ));
    }
    let agent = headers
        .get(USER_AGENT)
        .and_then(|agent| agent.to_str().ok())
        .unwrap_or_default();
    let version = form.version.and_then(|version| version.parse().ok());
    let device = Device::from_user_agent(agent);
    let arrival = arrival::consent(
        &app.core,
        &link.study,
        &link.visitor,
        version.as_ref(),
        device,
    )
    .await?;
    present(link, arrival, Request::Consented)
}

/// Shows the page for someone who did not consent.
pub(super) async fn declined(State(core): State<Core>, Path(slug): Path<String>) -> Answer {
    let study = study::find(&core, &slug).await?.ok_or(UNKNOWN_ADDRESS)?;
    Ok(page(|| {
        DeadEnd::Declined(study.settings.no_consent_code).page()
    }))
}

/// What the visitor has just done.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    OpenedLink,
    Consented,
}

/// Leads an arrival to the task, the consent form or a dead end. Whoever gets the form after
/// consenting agreed to a text that has changed since.
fn present(link: Link, arrival: Arrival, request: Request) -> Answer {
    let dead_end = match arrival {
        Arrival::Working(token) => return Ok(see_other(routes::TASK.path(token))),
        Arrival::Consent { text, version } => {
            let has_changed = request == Request::Consented;
            let settings = link.study.settings;
            let consent = Consent {
                action: format!("{}?{}", routes::ARRIVE.path(&settings.slug), link.query),
                title: settings.title,
                estimate: settings.terms.estimate,
                text,
                version,
                is_preview: link.visitor == Visitor::Preview,
                has_changed,
            };
            let status = if has_changed {
                StatusCode::UNPROCESSABLE_ENTITY
            } else {
                StatusCode::OK
            };
            return Ok(page_with(status, || consent.page()));
        }
        Arrival::Refused(Refusal::NotOpen) => DeadEnd::NotOpen,
        Arrival::Refused(Refusal::Paused) => DeadEnd::Paused,
        Arrival::Refused(Refusal::Closed) => DeadEnd::Closed,
        Arrival::Refused(Refusal::Erased) => DeadEnd::Erased,
        Arrival::Refused(Refusal::NotReal) => DeadEnd::NotReal,
        Arrival::Refused(Refusal::Full) => DeadEnd::Full,
        Arrival::Refused(Refusal::AlreadyTookPart) => DeadEnd::AlreadyTookPart,
        Arrival::Refused(Refusal::TookPartInRelatedStudy) => DeadEnd::TookPartInRelatedStudy,
    };
    Err(Stop::DeadEnd(StatusCode::OK, dead_end))
}
