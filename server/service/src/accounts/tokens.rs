//! Personal tokens for the API. A token may read what its owner's role may read at that moment.

use chrono::TimeDelta;
use tacit_domain::Timestamp;
use tacit_domain::accounts::{Token, User, UserName};
use tacit_domain::id::TokenId;
use tacit_domain::parse;
use tacit_store::accounts::{tokens, users};

use crate::{Actor, Core, Error, Result, changes, digest};

/// This lets people and secret scanners tell what a token is for.
const PREFIX: &str = "tacit_";
/// These hold over 200 bits, so a quick digest protects them.
const RANDOM_CHARACTERS: usize = 40;
const MAX_NOTE_CHARS: usize = 200;
const MAX_FOR_ONE_USER: usize = 100;

/// A token that has just been made. It has no `Debug`, so it cannot reach a log.
pub struct NewToken {
    pub id: TokenId,
    pub secret: String,
    pub expires_at: Timestamp,
}

pub async fn add(core: &Core, actor: &Actor, owner: &UserName, note: &str) -> Result<NewToken> {
    let note = if note.trim().is_empty() {
        String::new()
    } else {
        parse::line(note, MAX_NOTE_CHARS)?
    };
    let mut tx = core.db.write().await?;
    let account = users::by_name(&mut tx, owner).await?;
    let user = account
        .ok_or_else(|| Error::NotFound(format!("there is no user named “{owner}”")))?
        .user;
    if user.is_disabled {
        return Err(Error::conflict(format!("“{owner}” is disabled")));
    }
    if tokens::all(&mut tx)
        .await?
        .iter()
        .filter(|token| token.owner == *owner)
        .count()
        >= MAX_FOR_ONE_USER
    {
        return Err(Error::conflict(format!(
            "an account has at most {MAX_FOR_ONE_USER} tokens; revoke one first"
        )));
    }
    let secret = format!(
        "{PREFIX}{}",
        core.random
            .text(b"abcdefghijklmnopqrstuvwxyz0123456789", RANDOM_CHARACTERS)
    );
    let now = core.clock.now();
    let expires_at = now + TimeDelta::days(Token::LIFETIME_DAYS);
    let id = tokens::insert(&mut tx, user.id, &digest(&secret), &note, now, expires_at).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Made API token {id} for “{owner}”"),
    )
    .await?;
    Ok(NewToken {
        id,
        secret,
        expires_at,
    })
}

/// Lists one account's tokens, or everybody's.
pub async fn list(core: &Core, owner: Option<&UserName>) -> Result<Vec<Token>> {
    let mut all = tokens::all(&mut core.db.read().await?).await?;
    all.retain(|token| owner.is_none_or(|owner| token.owner == *owner));
    Ok(all)
}

/// Ends a token. If an `owner` is given, it must be theirs.
pub async fn revoke(
    core: &Core,
    actor: &Actor,
    owner: Option<&UserName>,
    id: TokenId,
) -> Result<Token> {
    let token = list(core, owner)
        .await?
        .into_iter()
        .find(|token| token.id == id)
        .ok_or_else(|| Error::not_found("token"))?;
    let mut tx = core.db.write().await?;
    tokens::delete(&mut tx, id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Revoked API token {id} of “{}”", token.owner),
    )
    .await?;
    Ok(token)
}

/// Why a token lets nobody in.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("this token is unknown, or was ended by revoking it or by a new password")]
    Unknown,
    #[error("this token expired on {}; make a new one by clicking your name on any page", .0.format("%F"))]
    Expired(Timestamp),
}

/// Returns the user whom a token belongs to.
pub async fn owner(core: &Core, secret: &str) -> Result<Result<User, Rejection>> {
    let grant = tokens::grant(&mut core.db.read().await?, &digest(secret)).await?;
    Ok(match grant {
        None => Err(Rejection::Unknown),
        Some(grant) if grant.expires_at <= core.clock.now() => {
            Err(Rejection::Expired(grant.expires_at))
        }
        Some(grant) => Ok(grant.owner),
    })
}
