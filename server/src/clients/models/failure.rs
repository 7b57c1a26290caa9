//! Why an endpoint gave no reply, in words for whoever runs the model.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;
use tacit_domain::models::KeyVariable;
use tacit_domain::words::truncate;

use crate::clients::retry::{self, Transient};

/// Hosted services say one of these when no money is left, under several statuses.
const SPENT_CREDIT: [&str; 3] = ["insufficient_quota", "credit balance", "billing_hard_limit"];

/// Each text is what the endpoint said, shortened and without the key.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(
        "the variable {0}, which should hold the model’s key, is not set in this process. A run from the pages needs it in the server’s environment"
    )]
    NoKey(KeyVariable),
    #[error("the endpoint did not accept the key, or wants one ({0})")]
    WrongKey(StatusCode),
    #[error("the account’s credit is spent: {0}")]
    SpentCredit(String),
    #[error(
        "the endpoint does not know this address or model. Most addresses end in /v1. It said: {0}"
    )]
    NotFound(String),
    #[error("the endpoint did not take the request: {0}")]
    BadRequest(String),
    #[error("the endpoint is busy or at fault ({status}): {message}")]
    Busy {
        status: StatusCode,
        message: String,
        retry_after: Duration,
    },
    #[error("this does not seem to be an OpenAI-compatible API: {0}")]
    NotAChatApi(String),
    #[error("the endpoint cannot be reached, or did not answer in time: {cause}")]
    NoAnswer { cause: String, may_pass: bool },
}

pub struct Answer {
    pub status: StatusCode,
    pub retry_after: Duration,
    pub body: String,
}

impl Failure {
    /// An address that has never been reached is taken to be wrong, and is not tried for minutes.
    pub(super) fn no_answer(error: &reqwest::Error, has_been_reached: bool) -> Self {
        let innermost = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
            error.source()
        })
        .last();
        Self::NoAnswer {
            cause: innermost.map(ToString::to_string).unwrap_or_default(),
            may_pass: has_been_reached || !error.is_connect() && !error.is_builder(),
        }
    }

    /// Classifies an answer that holds no completion.
    pub(super) fn of_answer(answer: &Answer) -> Self {
        let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        let message = Self::message_in(&answer.body);
        // A gateway may answer 200, and put the status of the service behind it into the error.
        let inner = json["error"]["code"]
            .as_u64()
            .and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let status = inner
            .filter(|_| answer.status.is_success())
            .unwrap_or(answer.status);
        match status {
            _ if status == StatusCode::PAYMENT_REQUIRED
                || SPENT_CREDIT.iter().any(|words| answer.body.contains(words)) =>
            {
                Self::SpentCredit(message)
            }
            // What is said of a wrong key often has a part of it.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Self::WrongKey(status),
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => Self::NotFound(message),
            _ if retry::is_transient_status(status) || status == StatusCode::REQUEST_TIMEOUT => {
                Self::Busy {
                    status,
                    message,
                    retry_after: answer.retry_after,
                }
            }
            _ if status.is_client_error() => Self::BadRequest(message),
            _ if status.is_redirection() => Self::NotAChatApi(format!(
                "it redirects ({status}), which is not followed; add the model with its final address"
            )),
            _ => Self::NotAChatApi(format!("it answered {message}")),
        }
    }

    /// Finds the message in an error as any of the usual servers writes it, on one short line.
    pub fn message_in(body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let places = [
            &json["error"]["message"],
            &json["error"],
            &json["message"],
            &json["detail"],
        ];
        let message = places.into_iter().find_map(Value::as_str).unwrap_or(body);
        format!(
            "“{}”",
            truncate(message, 300).replace(char::is_control, " ")
        )
    }
}

impl Transient for Failure {
    fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Busy { .. } | Self::NoAnswer { may_pass: true, .. }
        )
    }

    fn retry_after(&self) -> Duration {
        match self {
            Self::Busy { retry_after, .. } => *retry_after,
            _ => Duration::ZERO,
        }
    }
}
