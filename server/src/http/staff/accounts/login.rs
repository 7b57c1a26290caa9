//! Signing in and out.

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::pages::staff::accounts::login::Login;
use tacit_app::routes;
use tacit_service::Result;
use tacit_service::accounts::{self, Pass};
use tower_sessions::Session;

use crate::http::App;
use crate::http::client::ClientAddress;
use crate::http::page::{page, page_with, see_other};
use crate::http::router::Routes;
use crate::http::sessions::begin_session;
use crate::http::throttle::SignInAttempt;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::LOGIN, async || {
            page(|| {
                Login {
                    name: String::new(),
                    error: None,
                }
                .page()
            })
        })
        .post(routes::LOGIN, sign_in)
        .post(routes::LOGOUT, sign_out)
}

#[derive(Deserialize)]
pub(super) struct Credentials {
    pub name: String,
    pub password: String,
}

#[derive(Deserialize)]
struct Destination {
    next: Option<String>,
}

/// Why a password was not taken.
pub(super) enum Denial {
    WrongPassword,
    TooManyAttempts,
}

impl Denial {
    /// Returns the status and the text for the form. `wrong` is the text for a wrong password.
    pub fn explain(self, wrong: &str) -> (StatusCode, String) {
        match self {
            Self::WrongPassword => (StatusCode::UNPROCESSABLE_ENTITY, wrong.into()),
            Self::TooManyAttempts => (
                StatusCode::TOO_MANY_REQUESTS,
                "too many attempts. Wait a minute and try again".into(),
            ),
        }
    }
}

/// Checks a password, within the limits on wrong ones.
pub(super) async fn check_password(
    app: &App,
    ClientAddress(address): ClientAddress,
    name: &str,
    password: String,
) -> Result<Result<Pass, Denial>> {
    let attempt = SignInAttempt {
        address,
        name: name.parse().ok(),
    };
    if !app.sign_ins.take(&attempt, app.core.clock.now()) {
        return Ok(Err(Denial::TooManyAttempts));
    }
    let pass = accounts::sign_in(&app.core, name, password).await?;
    if pass.is_some() {
        app.sign_ins.give_back(&attempt);
    }
    Ok(pass.ok_or(Denial::WrongPassword))
}

/// Begins a session, and leads to the staff page that was asked for.
async fn sign_in(
    State(app): State<App>,
    client: ClientAddress,
    session: Session,
    Query(Destination { next }): Query<Destination>,
    Form(Credentials { name, password }): Form<Credentials>,
) -> Result<Response> {
    match check_password(&app, client, &name, password).await? {
        Ok(pass) => begin_session(&session, pass).await?,
        Err(denial) => {
            let (status, error) = denial.explain("the name or the password is wrong");
            return Ok(page_with(status, || {
                Login {
                    name,
                    error: Some(error),
                }
                .page()
            }));
        }
    }

    let home = routes::STUDIES.path();
    let is_ours =
        |next: &String| next.starts_with(home) && next.bytes().all(|byte| byte.is_ascii_graphic());
    Ok(see_other(
        next.filter(is_ours).unwrap_or_else(|| home.into()),
    ))
}

async fn sign_out(session: Session) -> Result<Response> {
    session.flush().await.map_err(anyhow::Error::from)?;
    Ok(see_other(routes::LOGIN.path()))
}
