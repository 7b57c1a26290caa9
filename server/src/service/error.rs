//! The error policy.
//!
//! A refusal names its cause in words for whoever asked, and is always shown. An internal error is
//! for the operator: a command prints it, but the server only logs it. Either way the transaction
//! is rolled back, so nothing has changed.

use tacit_app::domain::parse::Invalid;
use tacit_app::domain::study::{Key, Mistake, Setting};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Refused(String),
    /// A refusal that belongs to one of a study's settings.
    #[error("{}: {}", .0.key.name(), .0.problem)]
    Setting(Mistake<Setting>),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn refused(reason: impl Into<String>) -> Self {
        Self::Refused(reason.into())
    }

    pub fn not_found(what: &str) -> Self {
        Self::NotFound(format!("there is no such {what}"))
    }

    pub fn setting(key: Setting, problem: impl Into<String>) -> Self {
        Self::Setting(Mistake { key, problem: Invalid(problem.into()) })
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Refused(invalid.0)
    }
}

macro_rules! internal {
    ($($cause:ty),+) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::Internal(cause.into())
            }
        }
    )+};
}

internal!(crate::store::Error, object_store::Error, std::io::Error);
