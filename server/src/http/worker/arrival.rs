//! A study's link and its consent form.

use axum::Form;
use axum::extract::{Path, State};
use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::Deserialize;
use tacit_app::pages::worker::{Consent, DeadEnd, DeadEndPage, MicrophonePage};
use tacit_app::routes;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::visitor::Visitor;
use tacit_domain::images::Digest;
use tacit_service::collect::arrival::{self, Arrival, Offer, Refusal};
use tacit_service::{Core, study};

use super::link::Link;
use super::stop::{Answer, Stop};
use super::{remembered, shared_computer};
use crate::http::App;
use crate::http::client::ClientAddress;
use crate::http::page::{page, page_with, see_other};

/// Answers a visitor who opens the link.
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
    present(&app, link, arrival, Request::OpenedLink)
}

#[derive(Deserialize)]
pub(super) struct ConsentForm {
    consent: Choice,
    version: Option<String>,
    key: Option<String>,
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
    mut link: Link,
    headers: HeaderMap,
    Form(form): Form<ConsentForm>,
) -> Answer {
    link.visitor
        .set_consent_key(form.key.and_then(|key| key.parse().ok()));
    if form.consent == Choice::No {
        return match arrival::arrive(&app.core, &link.study, &link.visitor).await? {
            Arrival::Working(_) => Err(Stop::in_study(
                &link.study,
                StatusCode::OK,
                DeadEnd::DeclinedAfterConsent,
            )),
            Arrival::AskWho => Ok(shared_computer::ask(&link.study)),
            _ => Ok(see_other(routes::DECLINED.path(&link.study.settings.slug))),
        };
    }
    let now = app.core.clock.now();
    let is_preview = link.visitor == Visitor::Preview;
    if is_preview && !app.previews.take((), now) || !app.consents.take(address, now) {
        return Err(Stop::in_study(
            &link.study,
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
    present(&app, link, arrival, Request::Consented(version))
}

/// Shows the page for someone who did not consent.
pub(super) async fn declined(State(core): State<Core>, Path(slug): Path<String>) -> Answer {
    let study = study::find(&core, &slug).await?;
    let settings = study.ok_or_else(Stop::unknown_address)?.settings;
    let dead_end = DeadEnd::Declined(settings.no_consent_code.clone());
    Ok(page(|| {
        DeadEndPage::new(dead_end, settings.wording()).page()
    }))
}

/// What the visitor has just done.
enum Request {
    OpenedLink,
    /// The consent form had this version.
    Consented(Option<Digest>),
}

/// Leads an arrival to the task, the consent form or a dead end. Whoever gets the form after
/// consenting agreed to a text that has changed since.
fn present(app: &App, link: Link, arrival: Arrival, request: Request) -> Answer {
    let refusal = match arrival {
        Arrival::Working(token) => {
            let earlier = match &link.visitor {
                Visitor::Panel(_, secrets) => secrets.remembered.as_slice(),
                _ => &[],
            };
            let cookie = link
                .needs_cookie
                .then(|| remembered::header(&link.study, token, earlier, &app.config.public_url));
            return Ok((cookie, see_other(routes::TASK.path(token))).into_response());
        }
        Arrival::Offered(offer) => {
            let has_changed = matches!(request, Request::Consented(_));
            let status = if has_changed {
                StatusCode::UNPROCESSABLE_ENTITY
            } else {
                StatusCode::OK
            };
            let consent = Consent {
                has_changed,
                ..consent_page(&app.core, link, offer)
            };
            return Ok(page_with(status, || consent.page()));
        }
        Arrival::CheckMicrophone(check) => {
            let shown = MicrophonePage {
                wording: link.study.settings.wording(),
                is_preview: link.visitor == Visitor::Preview,
                check_url: routes::MICROPHONE.path(&link.study.settings.slug, check),
                key: link.visitor.consent_key().map(|key| key.to_string()),
                action: link.address,
                version: match request {
                    Request::Consented(version) => version,
                    Request::OpenedLink => None,
                },
            };
            return Ok(page(|| shown.page()));
        }
        Arrival::AskWho => return Ok(shared_computer::ask(&link.study)),
        Arrival::Refused(refusal) => refusal,
    };
    let dead_end = match refusal {
        Refusal::NotOpen => DeadEnd::NotOpen,
        Refusal::Paused => DeadEnd::Paused,
        Refusal::Closed => DeadEnd::Closed,
        Refusal::Erased => DeadEnd::Erased,
        Refusal::NotReal => DeadEnd::NotReal,
        Refusal::NotInvited => DeadEnd::BrokenLink,
        Refusal::Full => DeadEnd::Full,
        Refusal::AlreadyTookPart => DeadEnd::AlreadyTookPart,
        Refusal::NoMorePhotos => DeadEnd::NoMorePhotos,
        Refusal::TookPartInRelatedStudy => DeadEnd::TookPartInRelatedStudy,
    };
    Err(match refusal {
        Refusal::Closed | Refusal::Full | Refusal::TookPartInRelatedStudy => {
            let id = link.visitor.participant_id();
            Stop::screened_out(&link.study, id.as_ref(), dead_end)
        }
        Refusal::AlreadyTookPart => Stop::took_part(&link.study),
        _ => Stop::in_study(&link.study, StatusCode::OK, dead_end),
    })
}

fn consent_page(core: &Core, link: Link, offer: Offer) -> Consent {
    let settings = link.study.settings;
    Consent {
        wording: settings.wording(),
        action: link.address,
        terms: settings.terms,
        states_pay: !settings.uses_prolific(),
        text: offer.text,
        version: offer.version,
        key: (!settings.uses_prolific()).then(|| core.random.token().to_string()),
        is_preview: link.visitor == Visitor::Preview,
        has_changed: false,
        has_agreed: offer.has_agreed,
        last_page_url: offer.last.map(|token| routes::DONE.path(token)),
        has_new_terms: offer.has_new_terms,
        is_restart: offer.is_restart,
        title: settings.title,
    }
}
