//! The one-time link that makes the first admin.

use std::time::Duration;

use tacit_domain::accounts::{NewPassword, Role, UserName};
use tacit_store::accounts::users;

use crate::{Actor, Core, Error, Result, accounts, changes, digest};

const LINK_LIFETIME: Duration = Duration::from_hours(24);

/// Makes a link and returns its secret. Returns `None` if there is an admin already.
pub async fn new_link(core: &Core) -> Result<Option<String>> {
    let mut tx = core.db.write().await?;
    if !users::lock_admins(&mut tx).await?.is_empty() {
        return Ok(None);
    }
    let secret = core.random.token().simple().to_string();
    users::add_setup_link(&mut tx, &digest(&secret), core.clock.now() + LINK_LIFETIME).await?;
    tx.commit().await?;
    Ok(Some(secret))
}

/// Fails unless the link can still be used.
pub async fn check_link(core: &Core, secret: &str) -> Result<()> {
    let conn = &mut core.db.read().await?;
    users::has_setup_link(conn, &digest(secret), core.clock.now())
        .await?
        .then_some(())
        .ok_or_else(dead_link_error)
}

/// Uses the link to add the first admin. Of any number of callers, one succeeds.
pub async fn first_admin(
    core: &Core,
    secret: &str,
    name: &UserName,
    password: &NewPassword,
) -> Result<()> {
    check_link(core, secret).await?;
    let hash = accounts::hash(core, password.expose().to_owned()).await?;
    let mut tx = core.db.write().await?;
    if !users::delete_setup_links(&mut tx).await? || !users::lock_admins(&mut tx).await?.is_empty()
    {
        return Err(dead_link_error());
    }
    let user = accounts::insert(core, &mut tx, name, Role::Admin, &hash).await?;
    changes::commit(
        core,
        tx,
        &Actor::from(&user),
        None,
        "Became the first admin".into(),
    )
    .await
}

fn dead_link_error() -> Error {
    Error::NotFound("this link has been used, or is more than a day old. Sign in, or restart the server for a new one".into())
}
