//! Staff accounts and signing in.

pub mod sessions;
pub mod setup;
pub mod tokens;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use tacit_domain::accounts::{NewPassword, Role, User, UserName};
use tacit_domain::id::UserId;
use tacit_store::Tx;
use tacit_store::accounts::users;
use tokio::sync::Semaphore;

use super::{Actor, Core, Error, Result, blocking, changes};

/// Each hash takes 19 MiB and a core, so they take turns, or a flood of sign-ins would starve the workers.
static HASHING: Semaphore = Semaphore::const_new(1);

/// What a session holds to show that its owner signed in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pass {
    user: UserId,
    epoch: i64,
}

/// Adds an account, and logs who did.
pub async fn add(
    core: &Core,
    actor: &Actor,
    name: &UserName,
    role: Role,
    password: NewPassword,
) -> Result<User> {
    let hash = hash(core, password.expose().to_owned()).await?;
    let mut tx = core.db.write().await?;
    let user = insert(core, &mut tx, name, role, &hash).await?;
    changes::commit(core, tx, actor, None, format!("Added “{name}” as {role}")).await?;
    Ok(user)
}

/// Adds an account in the caller's transaction. A new admin ends every setup link.
pub(super) async fn insert(
    core: &Core,
    tx: &mut Tx,
    name: &UserName,
    role: Role,
    hash: &str,
) -> Result<User> {
    if role == Role::Admin {
        users::delete_setup_links(tx).await?;
    }
    let id = users::insert(tx, name, role, hash, core.clock.now()).await?;
    let id =
        id.ok_or_else(|| Error::conflict(format!("there is already a user named “{name}”")))?;
    Ok(User {
        id,
        name: name.clone(),
        role,
        is_disabled: false,
    })
}

pub async fn list(core: &Core) -> Result<Vec<User>> {
    Ok(users::all(&mut core.db.read().await?).await?)
}

pub async fn get(core: &Core, id: UserId) -> Result<User> {
    let account = users::by_id(&mut core.db.read().await?, id).await?;
    account
        .map(|account| account.user)
        .ok_or_else(|| Error::not_found("user"))
}

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Role(Role),
    /// Disabling ends their sessions and tokens. Their labels and their entries in the log keep their name.
    Disabled,
    Enabled,
}

/// Changes an account's role, or disables or enables it. The only admin cannot be changed.
pub async fn set_access(core: &Core, actor: &Actor, name: &UserName, access: Access) -> Result<()> {
    let mut tx = core.db.write().await?;
    let admins = users::lock_admins(&mut tx).await?;
    let before = user_named(&mut tx, name).await?;
    let mut after = before.clone();
    let action = match access {
        Access::Role(role) => {
            after.role = role;
            format!("Changed the role of “{name}” to {role}")
        }
        Access::Disabled => {
            after.is_disabled = true;
            format!("Disabled “{name}”")
        }
        Access::Enabled => {
            after.is_disabled = false;
            format!("Enabled “{name}”")
        }
    };
    if after == before {
        return Ok(());
    }
    if admins == [before.id] {
        return Err(Error::conflict(format!(
            "“{name}” is the only admin; make another one first"
        )));
    }
    users::set_access(&mut tx, &after).await?;
    if after.is_disabled {
        tacit_store::accounts::tokens::delete_of_user(&mut tx, after.id).await?;
    }
    changes::commit(core, tx, actor, None, action).await
}

async fn user_named(tx: &mut Tx, name: &UserName) -> Result<User> {
    let user = users::by_name(tx, name).await?.map(|account| account.user);
    user.ok_or_else(|| Error::NotFound(format!("there is no user named “{name}”")))
}

/// Sets an account's password, signs the user out everywhere, and ends their tokens.
pub async fn set_password(
    core: &Core,
    actor: &Actor,
    name: &UserName,
    password: NewPassword,
) -> Result<()> {
    let hash = hash(core, password.expose().to_owned()).await?;
    let mut tx = core.db.write().await?;
    let user = user_named(&mut tx, name).await?;
    users::set_password(&mut tx, user.id, &hash).await?;
    // Whoever knew the old password could have made a token with it.
    tacit_store::accounts::tokens::delete_of_user(&mut tx, user.id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Set the password of “{name}”"),
    )
    .await
}

/// Checks a name and a password. Returns `None` for a wrong password, an unknown name and a
/// disabled account alike.
pub async fn sign_in(core: &Core, name: &str, password: String) -> Result<Option<Pass>> {
    let account = match name.parse() {
        Ok(name) => users::by_name(&mut core.db.read().await?, &name).await?,
        Err(_) => None,
    };
    let Some(account) = account.filter(|account| !account.user.is_disabled) else {
        // This is as slow as a real check, so that the time taken reveals no names.
        hash(core, password).await?;
        return Ok(None);
    };
    let pass = Pass {
        user: account.user.id,
        epoch: account.session_epoch,
    };
    let is_right = with_hasher(move |hasher| {
        let stored = PasswordHash::new(&account.password_hash);
        stored.is_ok_and(|stored| hasher.verify_password(password.as_bytes(), &stored).is_ok())
    });
    Ok(is_right.await?.then_some(pass))
}

/// Returns the user whom a pass belongs to, or `None` once it has been revoked.
pub async fn holder(core: &Core, pass: Pass) -> Result<Option<User>> {
    let account = users::by_id(&mut core.db.read().await?, pass.user).await?;
    Ok(account
        .filter(|account| account.session_epoch == pass.epoch)
        .map(|account| account.user))
}

/// Hashes a password with a new salt.
pub(super) async fn hash(core: &Core, password: String) -> Result<String> {
    let salt: [u8; 16] = core.random.with(RngExt::random);
    let hash =
        with_hasher(move |hasher| hasher.hash_password_with_salt(password.as_bytes(), &salt));
    Ok(hash
        .await?
        .map_err(|error| anyhow::anyhow!("cannot hash a password: {error}"))?
        .to_string())
}

/// Runs Argon2 on a blocking thread, one caller at a time.
async fn with_hasher<T: Send + 'static>(
    work: impl FnOnce(Argon2<'static>) -> T + Send + 'static,
) -> Result<T> {
    let turn = HASHING.acquire().await.map_err(anyhow::Error::from)?;
    blocking(move || {
        let _turn = turn;
        work(Argon2::default())
    })
    .await
}
