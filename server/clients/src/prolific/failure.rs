//! How a call to Prolific fails. No message holds the token or a Prolific id, so any may be logged.

use std::time::Duration;

use itertools::Itertools;
use reqwest::StatusCode;
use serde_json::Value;
use tacit_domain::words;

use crate::retry::{self, Transient};

pub(super) const MAX_ANSWER_MEGABYTES: u64 = 8;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The request was never sent.
    #[error("Prolific cannot be reached")]
    Unreachable,
    #[error("Prolific did not answer in time, or the connection broke")]
    NoAnswer,
    #[error("Prolific answered {status}{detail}")]
    Answered {
        status: StatusCode,
        detail: String,
        retry_after: Duration,
    },
    #[error("Prolific’s answer is not what its contract describes")]
    Unreadable,
    #[error(
        "Prolific’s answer is over {MAX_ANSWER_MEGABYTES} MB, far more than any should be, and was not read"
    )]
    TooLong,
    #[error("Prolific’s list does not end")]
    EndlessList,
}

impl Failure {
    /// Whether it is certain that Prolific did not act on the request.
    pub fn changed_nothing(&self) -> bool {
        match self {
            Self::Unreachable => true,
            Self::Answered { status, .. } => matches!(status.as_u16(), 400..=405 | 422 | 429),
            Self::NoAnswer | Self::Unreadable | Self::TooLong | Self::EndlessList => false,
        }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(
            self,
            Self::Answered {
                status: StatusCode::NOT_FOUND,
                ..
            }
        )
    }

    /// Whether the status says that this account has no such study or submission.
    pub fn is_not_ours(&self) -> bool {
        matches!(self, Self::Answered { status, .. } if matches!(status.as_u16(), 400 | 403 | 404))
    }

    /// Whether Prolific's API itself has said that there is no such thing in this account. A 403
    /// with nothing to say may come from a firewall in front of it.
    pub(crate) fn is_denial(&self) -> bool {
        let is_bare_403 = matches!(self, Self::Answered { status: StatusCode::FORBIDDEN, detail, .. } if detail.is_empty());
        self.is_not_ours() && !is_bare_403
    }
}

impl Transient for Failure {
    fn is_transient(&self) -> bool {
        match self {
            Self::Answered { status, .. } => retry::is_transient_status(*status),
            Self::Unreachable | Self::NoAnswer | Self::Unreadable => true,
            Self::TooLong | Self::EndlessList => false,
        }
    }

    fn retry_after(&self) -> Duration {
        match self {
            Self::Answered { retry_after, .. } => *retry_after,
            _ => Duration::ZERO,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() {
            Self::Unreachable
        } else {
            Self::NoAnswer
        }
    }
}

/// Returns what an error's body says, without ids, to follow the status in a message. It is empty
/// for a body that is not JSON.
pub(crate) fn detail(body: &str) -> String {
    let Ok(body) = serde_json::from_str::<Value>(body) else {
        return String::new();
    };
    let error = body.get("error").unwrap_or(&body);
    let said = flatten_to_text(error.get("detail").or(error.get("title")).unwrap_or(error));
    let runs = said.chars().chunk_by(char::is_ascii_hexdigit);
    let runs = runs
        .into_iter()
        .map(|(is_hex, run)| (is_hex, run.collect::<String>()));
    let without_ids: String = runs
        .map(|(is_hex, run)| {
            if is_hex && run.len() >= 24 {
                "[id]".into()
            } else {
                run
            }
        })
        .collect();
    let said = words::clean(&without_ids);
    if said.is_empty() {
        said
    } else {
        format!(": {}", words::truncate(&said, 300))
    }
}

/// Joins all the text in a JSON value into one line.
fn flatten_to_text(detail: &Value) -> String {
    match detail {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(flatten_to_text).join("; "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}: {}", flatten_to_text(value)))
            .join("; "),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_of_error_is_read_and_loses_its_ids() {
        for (body, said) in [
            (
                r#"{"error": {"title": "Bad", "detail": "No funds"}}"#,
                ": No funds",
            ),
            (
                r#"{"detail": ["a", "5f3bbbbbbbbbbbbbbbbbbb01 is active"]}"#,
                ": a; [id] is active",
            ),
            (
                r#"{"error": {"detail": {"reward": ["too low"]}}}"#,
                ": reward: too low",
            ),
            ("<html>Bad gateway</html>", ""),
        ] {
            assert_eq!(detail(body), said);
        }
    }
}
