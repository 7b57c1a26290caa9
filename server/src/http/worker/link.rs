//! Who a link says that its visitor is.

use axum::extract::{FromRequestParts, MatchedPath, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use tacit_app::pages::worker::DeadEnd;
use tacit_app::routes;
use tacit_domain::collect::invitation;
use tacit_domain::collect::visitor::{Secrets, Visitor};
use tacit_domain::participant::ParticipantId;
use tacit_domain::prolific::ProlificVisitor;
use tacit_domain::recruitment::{NOT_YET_ACCEPTED, Recruitment};
use tacit_domain::study::Study;
use tacit_service::collect::invitations;
use tacit_service::study;

use super::remembered;
use super::stop::Stop;
use super::token::{Token, load_task};
use crate::http::App;

const PROLIFIC_IDS: [&str; 3] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"];

/// A study's link with any ids filled in, or the one on a finisher's last page.
pub(super) struct Link {
    pub study: Study,
    pub visitor: Visitor,
    /// The consent form is posted to this address.
    pub address: String,
    /// The browser is to remember the work, because this link alone will not lead back to it.
    pub needs_cookie: bool,
}

#[derive(Deserialize)]
struct InPath {
    /// This is absent in the link on a last page, which has a token.
    slug: Option<String>,
}

impl FromRequestParts<App> for Link {
    type Rejection = Stop;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Stop> {
        let path = Path::<InPath>::from_request_parts(parts, app).await;
        let Some(slug) = path.ok().and_then(|Path(path)| path.slug) else {
            return Self::on_last_page(parts, app).await;
        };
        // Whoever appends "?campaign=x" to a link that has a query means "&campaign=x".
        let query = parts.uri.query().unwrap_or_default().replace('?', "&");
        let Some(study) = study::find(&app.core, &slug).await? else {
            return Err(match value(&query, PROLIFIC_IDS[0]) {
                Some(_) => Stop::unknown_address_from(Recruitment::Prolific),
                None => Stop::unknown_address(),
            });
        };
        let secret = value(&query, invitation::PARAMETER).and_then(|secret| secret.parse().ok());
        let invited = match secret.filter(|_| study.settings.is_by_invitation()) {
            Some(secret) => invitations::name_of(&app.core, &study, secret).await?,
            None => None,
        };
        let visitor = visitor(&study, &query, invited, parts)
            .map_err(|dead_end| Stop::in_study(&study, StatusCode::BAD_REQUEST, dead_end))?;
        let route = match visitor {
            Visitor::SomeoneElse(_) => routes::START_ANEW,
            _ => routes::ARRIVE,
        };
        let separator = if query.is_empty() { "" } else { "?" };
        let recruitment = study.settings.recruitment;
        Ok(Self {
            address: format!("{}{separator}{query}", route.path(&study.settings.slug)),
            needs_cookie: recruitment.needs_own_link(visitor.participant_id().as_ref()),
            study,
            visitor,
        })
    }
}

impl Link {
    async fn on_last_page(parts: &mut Parts, app: &App) -> Result<Self, Stop> {
        let Token(token) = Token::from_request_parts(parts, app).await?;
        let loaded = load_task(&app.core, token).await?;
        // On Prolific, a further batch is paid only if it comes with a new submission there.
        if loaded.study.settings.uses_prolific() || loaded.submission.is_preview() {
            return Err(Stop::in_study(
                &loaded.study,
                StatusCode::NOT_FOUND,
                DeadEnd::BrokenLink,
            ));
        }
        Ok(Self {
            // A panel's cookie is not sent to this address, and a new one would replace all its tokens.
            needs_cookie: loaded.study.settings.recruitment == Recruitment::Open,
            study: loaded.study,
            visitor: Visitor::FromLastPage(token),
            address: routes::MORE.path(token),
        })
    }
}

/// Returns a parameter's last value, because a panel appends its own to a link that already has some.
fn value(query: &str, name: &str) -> Option<String> {
    let values =
        form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key.eq_ignore_ascii_case(name));
    values.last().map(|(_, value)| value.into_owned())
}

/// `invited` is the name of the invitation whose secret the link holds.
fn visitor(
    study: &Study,
    query: &str,
    invited: Option<ParticipantId>,
    parts: &Parts,
) -> Result<Visitor, DeadEnd> {
    let secrets = Secrets {
        remembered: remembered::tokens(&parts.headers, study),
        elsewhere: remembered::tokens_elsewhere(&parts.headers, study),
        consent_key: None,
    };
    let route = parts.extensions.get().map(MatchedPath::as_str);
    match study.settings.recruitment {
        Recruitment::Prolific => {
            let [participant, prolific_study, submission] =
                PROLIFIC_IDS.map(|name| value(query, name).unwrap_or_default());
            match ProlificVisitor::from_link(&participant, &prolific_study, &submission) {
                Some(ProlificVisitor::Participant(ids)) => Ok(Visitor::Prolific(ids)),
                Some(ProlificVisitor::Preview) => Ok(Visitor::Preview),
                None => Err(DeadEnd::BrokenLink),
            }
        }
        Recruitment::Panel if query.to_ascii_uppercase().contains(NOT_YET_ACCEPTED) => {
            Err(DeadEnd::NotAcceptedYet)
        }
        Recruitment::Panel => {
            let id = value(query, &study.settings.participant_parameter);
            let id = id.and_then(|id| id.parse().ok());
            Ok(Visitor::Panel(id.ok_or(DeadEnd::BrokenLink)?, secrets))
        }
        Recruitment::Invited => Ok(Visitor::Invited(
            invited.ok_or(DeadEnd::BrokenLink)?,
            secrets,
        )),
        Recruitment::Open if route == Some(routes::START_ANEW.pattern()) => {
            Ok(Visitor::SomeoneElse(secrets))
        }
        Recruitment::Open => Ok(Visitor::Anonymous(secrets)),
    }
}
