//! Who a link says that its visitor is.

use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use tacit_app::pages::worker::DeadEnd;
use tacit_app::routes;
use tacit_domain::collect::visitor::Visitor;
use tacit_domain::prolific::ProlificVisitor;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::Study;

use super::remembered;
use super::stop::Stop;
use super::token::{Token, load_task};
use crate::http::App;
use crate::service::study;

/// A study's link with any ids filled in, or the one on a finisher's last page.
pub(super) struct Link {
    pub study: Study,
    pub visitor: Visitor,
    /// The consent form is posted to this address.
    pub address: String,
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
        let Some(study) = study::find(&app.core, &slug).await? else {
            return Err(Stop::unknown_address(&app.core).await);
        };
        // Whoever appends "?campaign=x" to a link that has a query means "&campaign=x".
        let query = parts.uri.query().unwrap_or_default().replace('?', "&");
        let Some(visitor) = visitor(&study, &query, parts) else {
            return Err(Stop::in_study(
                &study,
                StatusCode::BAD_REQUEST,
                DeadEnd::BrokenLink,
            ));
        };
        let separator = if query.is_empty() { "" } else { "?" };
        let address = format!(
            "{}{separator}{query}",
            routes::ARRIVE.path(&study.settings.slug)
        );
        Ok(Self {
            study,
            visitor,
            address,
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
            study: loaded.study,
            visitor: Visitor::FromLastPage(token),
            address: routes::MORE.path(token),
        })
    }
}

/// Returns `None` if the link is broken.
fn visitor(study: &Study, query: &str, parts: &Parts) -> Option<Visitor> {
    // The last value counts, because a panel appends its own to a link that already has some.
    let value = |name: &str| {
        let values = form_urlencoded::parse(query.as_bytes())
            .filter(|(key, _)| key.eq_ignore_ascii_case(name));
        values.last().map(|(_, value)| value)
    };
    match study.settings.recruitment {
        Recruitment::Prolific => {
            let [participant, prolific_study, submission] =
                ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"]
                    .map(|name| value(name).unwrap_or_default());
            Some(
                match ProlificVisitor::from_link(&participant, &prolific_study, &submission)? {
                    ProlificVisitor::Participant(participant) => Visitor::Prolific(participant),
                    ProlificVisitor::Preview => Visitor::Preview,
                },
            )
        }
        Recruitment::Panel => value(&study.settings.participant_parameter)?
            .parse()
            .ok()
            .map(Visitor::Panel),
        Recruitment::Open => Some(Visitor::Anonymous {
            remembered: remembered::token(&parts.headers, study),
            consent_key: None,
        }),
    }
}
