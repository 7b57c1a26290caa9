//! The error policy.
//!
//! Every error has a [`Kind`], from which the status of a response follows. A refusal names its
//! cause in words for whoever asked, and is always shown. An internal error is for the operator: a
//! command prints it, but the server only logs it. Either way the transaction is rolled back, so
//! nothing has changed. A step that fails after a commit, or after a call that changed something
//! on Prolific, says so through [`Error::after`].

use serde::Serialize;
use tacit_clients::prolific::Failure;
use tacit_domain::parse::Invalid;
use tacit_domain::study::{Key, Mistake, Setting};
use tacit_formats::study::study_file::StudyFile;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What was asked for does not exist.
    NotFound,
    /// What was typed or uploaded is wrong, and would be wrong at any time.
    Invalid,
    /// The input is past a stated limit on its size.
    TooLarge,
    /// The caller's role does not allow it.
    Forbidden,
    /// The request is well formed, but the present state of things does not allow it.
    Conflict,
    /// An outside service, such as Prolific, failed or refused.
    Outside,
    /// The fault is Tacit's own, or that of its database or disk.
    Internal,
}

/// Why a job stopped, though nothing was wrong with its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Interruption {
    #[error("it was cancelled")]
    Cancelled,
    /// The job stays, for the next process to take over.
    #[error("the server is stopping")]
    ShuttingDown,
    #[error("another process or a later change has taken the job over")]
    LeaseLost,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{reason}")]
    Refused { kind: Kind, reason: String },
    /// Refusals that each belong to one of a study's settings.
    #[error("{}", list_mistakes(.0))]
    Settings(Vec<Mistake<Setting>>),
    /// The message gives the cause, with whatever the job had done by then.
    #[error("{message}")]
    Interrupted {
        cause: Interruption,
        message: String,
    },
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

fn list_mistakes(mistakes: &[Mistake<Setting>]) -> String {
    let line = |mistake: &Mistake<Setting>| format!("{}: {}", mistake.key.name(), mistake.problem);
    mistakes.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// What an internal error has left done or undone, in words that may be shown.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Done(String);

impl Error {
    pub fn kind(&self) -> Kind {
        match self {
            Self::NotFound(_) => Kind::NotFound,
            Self::Refused { kind, .. } => *kind,
            Self::Settings(_) => Kind::Invalid,
            Self::Interrupted { .. } => Kind::Conflict,
            Self::Internal(_) => Kind::Internal,
        }
    }

    pub fn interruption(&self) -> Option<Interruption> {
        match self {
            Self::Interrupted { cause, .. } => Some(*cause),
            _ => None,
        }
    }

    fn refused(kind: Kind, reason: impl Into<String>) -> Self {
        Self::Refused {
            kind,
            reason: reason.into(),
        }
    }

    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::refused(Kind::Invalid, reason)
    }

    pub fn too_large(reason: impl Into<String>) -> Self {
        Self::refused(Kind::TooLarge, reason)
    }

    pub fn forbidden(reason: impl Into<String>) -> Self {
        Self::refused(Kind::Forbidden, reason)
    }

    pub fn conflict(reason: impl Into<String>) -> Self {
        Self::refused(Kind::Conflict, reason)
    }

    pub fn outside(reason: impl Into<String>) -> Self {
        Self::refused(Kind::Outside, reason)
    }

    /// Makes the error “there is no such `what`”.
    pub fn not_found(what: &str) -> Self {
        Self::NotFound(format!("there is no such {what}"))
    }

    /// Returns a function that adds to an error what was already `done`, and so was not rolled
    /// back.
    pub fn after<E: Into<Self>>(done: impl Into<String>) -> impl FnOnce(E) -> Self {
        |error| {
            let done = format!("{}, but the next step failed", done.into());
            error.into().with_effect(done)
        }
    }

    /// Says what has come of the request in spite of the error.
    pub fn with_effect(self, effect: String) -> Self {
        let Self::Internal(mut cause) = self else {
            return self.reworded(format!("{effect}: {self}"));
        };
        match cause.downcast_mut::<Done>() {
            Some(Done(later)) => *later = format!("{effect}: {later}"),
            None => cause = cause.context(Done(effect)),
        }
        Self::Internal(cause)
    }

    /// Makes the refusal of a request that has already had an effect. An interruption stays one.
    pub(crate) fn reworded(&self, message: String) -> Self {
        match self.interruption() {
            Some(cause) => Self::Interrupted { cause, message },
            None => Self::conflict(message),
        }
    }

    /// Does as [`Self::with_effect`], but drops what an inner step has said of its own effect.
    pub fn with_only_effect(mut self, effect: String) -> Self {
        if let Self::Internal(cause) = &mut self
            && let Some(Done(said)) = cause.downcast_mut::<Done>()
        {
            *said = effect;
            return self;
        }
        self.with_effect(effect)
    }

    /// Returns the text that may be shown to whoever asked.
    pub fn for_users(&self) -> String {
        const INTERNAL: &str = "something went wrong on the server; its log has the cause";
        match self {
            Self::Internal(cause) => match cause.downcast_ref::<Done>() {
                Some(done) => format!("{done}: {INTERNAL}"),
                None => INTERNAL.into(),
            },
            refusal => refusal.to_string(),
        }
    }

    /// Makes a refusal that belongs beside one setting.
    pub fn setting(key: Setting, problem: impl Into<String>) -> Self {
        Mistake {
            key,
            problem: Invalid(problem.into()),
        }
        .into()
    }

    /// Names the lines of the file that the settings came from.
    pub fn in_file(self, file: &StudyFile) -> Self {
        match self {
            Self::Settings(mistakes) => file.locate(&mistakes).into(),
            other => other,
        }
    }
}

impl From<Mistake<Setting>> for Error {
    fn from(mistake: Mistake<Setting>) -> Self {
        Self::Settings(vec![mistake])
    }
}

impl From<Vec<Mistake<Setting>>> for Error {
    fn from(mistakes: Vec<Mistake<Setting>>) -> Self {
        Self::Settings(mistakes)
    }
}

impl From<Interruption> for Error {
    fn from(cause: Interruption) -> Self {
        Self::Interrupted {
            cause,
            message: cause.to_string(),
        }
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(invalid.0)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::outside(failure.to_string())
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

internal!(tacit_store::Error, std::io::Error, zip::result::ZipError);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interruption_keeps_its_cause_when_its_effect_is_added() {
        let error = Error::after("some are stored")(Interruption::Cancelled);
        assert_eq!(error.interruption(), Some(Interruption::Cancelled));
        assert_eq!(
            error.to_string(),
            "some are stored, but the next step failed: it was cancelled"
        );
    }
}
