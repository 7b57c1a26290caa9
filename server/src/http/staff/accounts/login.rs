//! Signing in and out.

use std::net::IpAddr;
use std::num::NonZero;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::pages::staff::accounts::login::Login;
use tacit_app::routes;
use tacit_domain::accounts::UserName;
use tower_sessions::Session;

use crate::http::App;
use crate::http::client::Client;
use crate::http::page::{page, page_with, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::begin_session;
use crate::http::throttle::Throttle;
use crate::service::Result;
use crate::service::accounts::{self, Pass};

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

/// Limits on wrong passwords. The tight one is on a name from one address, so that a stranger
/// cannot lock a colleague out by guessing at their name.
pub(in crate::http) struct SignInThrottle {
    by_address: Throttle<IpAddr>,
    by_name: Throttle<(IpAddr, Option<UserName>)>,
}

impl Default for SignInThrottle {
    fn default() -> Self {
        Self {
            by_address: Throttle::per_minute(const { NonZero::new(30).unwrap() }),
            by_name: Throttle::per_minute(const { NonZero::new(6).unwrap() }),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct Credentials {
    pub name: String,
    pub password: String,
}

#[derive(Deserialize)]
struct Destination {
    next: Option<String>,
}

pub(crate) enum Denial {
    Wrong,
    TooMany,
}

impl Denial {
    pub fn explain(self, wrong: &str) -> (StatusCode, String) {
        match self {
            Self::Wrong => (StatusCode::UNPROCESSABLE_ENTITY, wrong.into()),
            Self::TooMany => (
                StatusCode::TOO_MANY_REQUESTS,
                "too many attempts. Wait a minute and try again".into(),
            ),
        }
    }
}

pub(crate) async fn check_password(
    app: &App,
    Client(address): Client,
    name: &str,
    password: String,
) -> Result<Result<Pass, Denial>> {
    let SignInThrottle {
        by_address,
        by_name,
    } = &*app.sign_ins;
    let (key, now) = ((address, name.parse().ok()), app.core.clock.now());
    if !(by_name.take(key.clone(), now) && by_address.take(address, now)) {
        return Ok(Err(Denial::TooMany));
    }
    let pass = accounts::sign_in(&app.core, name, password).await?;
    if pass.is_some() {
        by_name.give_back(&key);
        by_address.give_back(&address);
    }
    Ok(pass.ok_or(Denial::Wrong))
}

async fn sign_in(
    State(app): State<App>,
    client: Client,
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
