//! Extractors that say who is calling, and which study they mean.

use std::collections::HashMap;

use axum::Extension;
use axum::extract::{FromRequestParts, Path};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use tacit_app::components::job::Jobs;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::Frame;
use tacit_app::routes;
use tacit_domain::accounts::{Role, User};
use tacit_domain::audit::subject::Subject;
use tacit_domain::study::{Outline, Study};
use tacit_service::{Actor, Core, Error, Result, audit, jobs, models, study};
use tower_sessions::Session;

use super::expired::SignedOut;
use super::notices;
use crate::http::App;
use crate::http::error::PageError;
use crate::http::handler::Reply;
use crate::http::page::see_other;
use crate::http::sessions::signed_in_user;

/// Someone signed in with at least the role `MIN`.
pub(super) struct Staff<const MIN: u8> {
    pub frame: Frame,
    session: Session,
}

pub(super) type Reviewer = Staff<{ Role::Reviewer as u8 }>;
pub(super) type Researcher = Staff<{ Role::Researcher as u8 }>;
pub(super) type Admin = Staff<{ Role::Admin as u8 }>;

impl<const MIN: u8> Staff<MIN> {
    pub fn actor(&self) -> Actor {
        Actor::from(&self.frame.user)
    }

    /// Leads to a page of a study, which then says what was done.
    pub async fn report(&self, path: &str, notice: Notice) -> Result<Response> {
        notices::redirect(&self.session, path, notice).await
    }
}

impl<const MIN: u8> FromRequestParts<App> for Staff<MIN> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let session = Session::from_request_parts(parts, app)
            .await
            .map_err(IntoResponse::into_response)?;
        match signed_in_user(&app.core, &session)
            .await
            .map_err(Reply::respond)?
        {
            Some(user) if user.role as u8 >= MIN => {
                // A form that is refused comes back under the same address, and was not done.
                let notice = notices::asked_for(&session, &parts.uri)
                    .await
                    .filter(|_| parts.method == Method::GET);
                let slug = path_parameter(parts, app, "slug").await.unwrap_or_default();
                let frame = async {
                    let study = study::find(&app.core, &slug).await?;
                    frame_for(&app.core, user, study.as_ref()).await
                };
                let frame = frame.await.map_err(Reply::respond)?;
                Ok(Self {
                    frame: Frame { notice, ..frame },
                    session,
                })
            }
            Some(user) => {
                let text = format!(
                    "a {} cannot open this page. An admin can change your role",
                    user.role
                );
                Err(Error::forbidden(text).respond())
            }
            None => Err((Extension(SignedOut), see_other(login_path(parts))).into_response()),
        }
    }
}

/// Returns the address of the sign-in page, from which a GET leads back to the page that was asked
/// for.
fn login_path(parts: &Parts) -> String {
    if parts.method != Method::GET || parts.uri.path() == routes::STUDIES.path() {
        return routes::LOGIN.path().into();
    }
    let asked = parts.uri.path_and_query().map_or("", |path| path.as_str());
    let next: String = form_urlencoded::byte_serialize(asked.as_bytes()).collect();
    format!("{}?next={next}", routes::LOGIN.path())
}

/// Loads what surrounds this user's pages, which may be about a study.
pub(super) async fn frame_for(core: &Core, user: User, study: Option<&Study>) -> Result<Frame> {
    let outline = match study {
        Some(study) if user.role >= Role::Researcher => study::outline(core, study).await?,
        _ => Outline::default(),
    };
    Ok(Frame {
        notice: None,
        jobs: jobs_shown_to(core, &user).await?,
        has_models: !models::all(core).await?.is_empty(),
        outline,
        user,
    })
}

async fn jobs_shown_to(core: &Core, user: &User) -> Result<Jobs> {
    if user.role < Role::Researcher {
        return Ok(Jobs::default());
    }
    Ok(Jobs {
        statuses: jobs::all(core).await?,
        read_at: core.clock.now(),
    })
}

/// The study that the path's `{slug}` names. It must come after the caller among a handler's
/// arguments, so that a stranger learns nothing of which studies exist.
pub(super) struct InStudy(pub Study);

impl FromRequestParts<App> for InStudy {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, PageError> {
        study::get(
            &app.core,
            &path_parameter(parts, app, "slug").await.unwrap_or_default(),
        )
        .await
        .map(Self)
        .map_err(PageError)
    }
}

/// The study or the `{audit}` that the path names. Like [`InStudy`], it must come after the caller.
pub(super) struct ReviewSubject(pub Subject);

impl FromRequestParts<App> for ReviewSubject {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, PageError> {
        Ok(Self(match path_parameter(parts, app, "audit").await {
            Some(name) => audit::get(&app.core, &name).await?.into(),
            None => InStudy::from_request_parts(parts, app).await?.0.into(),
        }))
    }
}

async fn path_parameter(parts: &mut Parts, app: &App, name: &str) -> Option<String> {
    Path::<HashMap<String, String>>::from_request_parts(parts, app)
        .await
        .ok()?
        .remove(name)
}

/// The `{id}` of a path, beside its other parameters.
#[derive(serde::Deserialize)]
pub(super) struct WithId<T> {
    pub id: T,
}
