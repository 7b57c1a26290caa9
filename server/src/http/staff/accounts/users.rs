//! Managing accounts, changing one's own password, and making the first admin.

use std::fmt::Display;

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::pages::staff::accounts::{self as pages, Users};
use tacit_app::routes;
use tacit_domain::accounts::Role;
use tacit_domain::id::UserId;
use tacit_domain::parse;
use tacit_service::accounts::{self, Access, setup};
use tacit_service::{Core, Result};
use tower_sessions::Session;

use super::login::{Credentials, check_password};
use super::tokens::own_tokens;
use crate::http::App;
use crate::http::client::ClientAddress;
use crate::http::error::refusal;
use crate::http::page::{page, page_with, refused, see_other};
use crate::http::router::Routes;
use crate::http::sessions::begin_session;
use crate::http::staff::auth::{Admin, Reviewer};

pub(in crate::http) fn routes() -> Routes {
    Routes::default()
        .get(routes::USERS, list_users)
        .post(routes::USERS, add_user)
        .get(routes::USER, show_user)
        .post(routes::USER, change_user)
        .get(routes::OWN_ACCOUNT, show_my_account)
        .post(routes::OWN_ACCOUNT, change_my_password)
        .get(routes::SETUP, show_setup)
        .post(routes::SETUP, add_first_admin)
}

/// The query of a page that follows a change.
#[derive(Deserialize)]
struct SavedQuery {
    saved: Option<String>,
}

/// Leads to a page that then says that the change was saved.
fn redirect_as_saved(path: impl Display) -> Response {
    see_other(format!("{path}?saved"))
}

async fn list_users(staff: Admin, State(core): State<Core>) -> Result<Response> {
    let users = accounts::list(&core).await?;
    Ok(page(|| {
        Users {
            users,
            name: String::new(),
            role: Role::Reviewer,
            error: None,
        }
        .page(&staff.frame)
    }))
}

#[derive(Deserialize)]
struct NewUser {
    name: String,
    role: String,
    password: String,
}

async fn add_user(
    staff: Admin,
    State(core): State<Core>,
    Form(form): Form<NewUser>,
) -> Result<Response> {
    let role = parse::variant(&form.role)?;
    let added = async {
        accounts::add(
            &core,
            &staff.actor(),
            &form.name.parse()?,
            role,
            form.password.parse()?,
        )
        .await
    };
    let Err(error) = refusal(added.await)? else {
        return Ok(see_other(routes::USERS.path()));
    };
    let users = accounts::list(&core).await?;
    Ok(refused(|| {
        Users {
            users,
            name: form.name,
            role,
            error: Some(error),
        }
        .page(&staff.frame)
    }))
}

async fn show_user(
    staff: Admin,
    State(core): State<Core>,
    Path(id): Path<UserId>,
    Query(query): Query<SavedQuery>,
) -> Result<Response> {
    let user = accounts::get(&core, id).await?;
    Ok(page(|| {
        pages::user(&staff.frame, &user, query.saved.map(|_| Ok(())))
    }))
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Change {
    Role { role: String },
    Password { password: String },
    Disable,
    Enable,
}

/// Changes an account's role or password, or disables or enables it.
async fn change_user(
    staff: Admin,
    State(core): State<Core>,
    Path(id): Path<UserId>,
    Form(change): Form<Change>,
) -> Result<Response> {
    let user = accounts::get(&core, id).await?;
    let actor = staff.actor();
    let changed = async {
        let access = match change {
            Change::Password { password } => {
                return accounts::set_password(&core, &actor, &user.name, password.parse()?).await;
            }
            Change::Role { role } => Access::Role(parse::variant(&role)?),
            Change::Disable => Access::Disabled,
            Change::Enable => Access::Enabled,
        };
        accounts::set_access(&core, &actor, &user.name, access).await
    };
    Ok(match refusal(changed.await)? {
        // They may no longer be allowed on this page.
        Ok(()) if user.id == staff.frame.user.id => see_other(routes::STUDIES.path()),
        Ok(()) => redirect_as_saved(routes::USER.path(id)),
        Err(error) => refused(|| pages::user(&staff.frame, &user, Some(Err(error)))),
    })
}

async fn show_my_account(
    staff: Reviewer,
    State(core): State<Core>,
    Query(query): Query<SavedQuery>,
) -> Result<Response> {
    let tokens = own_tokens(&core, &staff).await?;
    Ok(page(|| {
        pages::own_account(&staff.frame, query.saved.map(|_| Ok(())), tokens)
    }))
}

#[derive(Deserialize)]
struct PasswordForm {
    current: String,
    password: String,
}

async fn change_my_password(
    staff: Reviewer,
    State(app): State<App>,
    client: ClientAddress,
    session: Session,
    Form(form): Form<PasswordForm>,
) -> Result<Response> {
    let name = &staff.frame.user.name;
    let tokens = own_tokens(&app.core, &staff).await?;
    if let Err(denial) = check_password(&app, client, name.as_str(), form.current).await? {
        let (status, error) = denial.explain("the current password is wrong");
        return Ok(page_with(status, || {
            pages::own_account(&staff.frame, Some(Err(error)), tokens)
        }));
    }
    let changed = async {
        accounts::set_password(&app.core, &staff.actor(), name, form.password.parse()?).await
    };
    if let Err(error) = refusal(changed.await)? {
        return Ok(refused(|| {
            pages::own_account(&staff.frame, Some(Err(error)), tokens)
        }));
    }
    sign_in_as(&app.core, &session, name.as_str(), form.password).await?;
    Ok(redirect_as_saved(routes::OWN_ACCOUNT.path()))
}

/// Shows the form for the first admin, if the link is still good.
async fn show_setup(State(core): State<Core>, Path(secret): Path<String>) -> Result<Response> {
    setup::check_link(&core, &secret).await?;
    Ok(page(|| pages::first_admin(String::new(), None)))
}

async fn add_first_admin(
    State(core): State<Core>,
    session: Session,
    Path(secret): Path<String>,
    Form(Credentials { name, password }): Form<Credentials>,
) -> Result<Response> {
    let made =
        async { setup::first_admin(&core, &secret, &name.parse()?, &password.parse()?).await };
    if let Err(error) = refusal(made.await)? {
        return Ok(refused(|| pages::first_admin(name, Some(error))));
    }
    sign_in_as(&core, &session, &name, password).await?;
    let has_studies = !tacit_service::study::all(&core).await?.is_empty();
    let next = if has_studies {
        routes::STUDIES
    } else {
        routes::NEW_STUDY
    };
    Ok(see_other(next.path()))
}

/// Begins a session with a password that has just been set.
async fn sign_in_as(core: &Core, session: &Session, name: &str, password: String) -> Result<()> {
    match accounts::sign_in(core, name, password).await? {
        Some(pass) => begin_session(session, pass).await,
        None => Ok(()),
    }
}
