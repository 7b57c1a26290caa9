//! Staff accounts, and what each role may do.

use std::fmt;
use std::str::FromStr;

use crate::Timestamp;
use crate::id::{TokenId, UserId};
use crate::parse::{self, Invalid};

/// Each role may do all that the ones before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Labels hits, and sees no conditions and no Prolific ids.
    Reviewer,
    /// Runs studies, and reads their results and exports.
    Researcher,
    /// Also manages accounts.
    Admin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    pub id: UserId,
    pub name: UserName,
    pub role: Role,
    pub is_disabled: bool,
}

/// An account's name. It is kept in lower case, so that it need not be typed the same way twice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserName(String);

impl UserName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for UserName {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        parse::line(&typed.to_lowercase(), 100)
            .map(Self)
            .map_err(|_| Invalid("a name must be one line of 1 to 100 characters".into()))
    }
}

impl fmt::Display for UserName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A password that is long enough to set. It has no `Debug`, so it cannot reach a log.
pub struct NewPassword(String);

impl NewPassword {
    pub const MIN_CHARS: usize = 8;
    pub const MAX_CHARS: usize = 1000;

    /// Returns the password itself, for hashing.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl FromStr for NewPassword {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let min = Self::MIN_CHARS;
        let max = Self::MAX_CHARS;
        if (min..=max).contains(&typed.chars().count()) {
            Ok(Self(typed.to_owned()))
        } else {
            Err(Invalid(format!(
                "a password must have from {min} to {max} characters"
            )))
        }
    }
}

/// A personal token for the API, without its secret.
#[derive(Clone, Debug)]
pub struct Token {
    pub id: TokenId,
    pub owner: UserName,
    /// Its owner's words for what it is used for.
    pub note: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Token {
    pub const LIFETIME_DAYS: i64 = 90;

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at <= now
    }
}
