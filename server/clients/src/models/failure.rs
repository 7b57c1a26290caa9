//! Why an endpoint gave no reply, in words for whoever runs the model.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;
use tacit_domain::models::KeyVariable;
use tacit_domain::words::truncate;

use crate::retry::{self, Transient};

// Services give one cause several statuses, so their words decide. All are in lower case here.
const SPENT_CREDIT: [&str; 6] = [
    "insufficient_quota",
    "credit balance",
    "billing_hard_limit",
    "api usage limits",
    "arrearage",
    "free allocated quota",
];
/// Alibaba says `insufficient_quota` of its limit for one minute.
const MINUTES_QUOTA: [&str; 4] = [
    "aliyun",
    "alibabacloud",
    "allocated quota exceeded",
    "allocationquota",
];
/// Gemini answers a wrong key with 400.
const WRONG_KEY: [&str; 4] = [
    "api_key_invalid",
    "api key not valid",
    "valid api key",
    "api key expired",
];
const FILTERED: [&str; 4] = [
    "content_filter",
    "content_policy",
    "flagged",
    "data_inspection_failed",
];

/// Each text is what the endpoint said, shortened and without the key.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(
        "the variable {0}, which should hold the model’s key, is not set in this process. A run from the pages needs it in the server’s environment"
    )]
    NoKey(KeyVariable),
    #[error("the endpoint did not accept the key, or wants one ({0})")]
    WrongKey(StatusCode),
    #[error(
        "the endpoint did not accept the key, or does not let it use this model (403 Forbidden)"
    )]
    Forbidden,
    #[error("the account’s credit is spent, or its spending cap is reached: {0}")]
    SpentCredit(String),
    #[error(
        "the endpoint does not know this address or model. Most addresses end in /v1. It said: {0}"
    )]
    NotFound(String),
    #[error("the endpoint’s filter did not let the request through: {0}")]
    Filtered(String),
    #[error(
        "the endpoint did not take the request. The model id may be wrong, or the model may not take images. It said: {0}"
    )]
    BadRequest(String),
    #[error(
        "the endpoint did not take the sound. The model id may be wrong, or the model may not transcribe. It said: {0}"
    )]
    SoundRefused(String),
    #[error("the endpoint’s rate limit is reached: {message}")]
    RateLimited {
        message: String,
        retry_after: Duration,
    },
    #[error("the endpoint is busy or at fault ({status}): {message}")]
    Busy {
        status: StatusCode,
        message: String,
        retry_after: Duration,
    },
    #[error("the endpoint broke the reply off, or did not say how it ended")]
    BrokenOff,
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

    /// Classifies an answer from this `host` that holds no reply.
    pub(super) fn of_answer(answer: &Answer, host: &str) -> Self {
        let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        let error = error_in(&json);
        let message = message_in(&json, &answer.body);
        let has_failed_choice = json["choices"][0]["finish_reason"] == "error";
        // A gateway may answer 200, and put the status of the service behind it into the error.
        let inner = error["code"]
            .as_u64()
            .and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let status = match inner {
            _ if !answer.status.is_success() => answer.status,
            Some(inner) => inner,
            None if has_failed_choice || !error.is_null() => StatusCode::INTERNAL_SERVER_ERROR,
            None => answer.status,
        };
        let retry_after = answer
            .retry_after
            .max(retry_delay_in(error).unwrap_or_default());

        let searched = format!(
            "{host} {} {} {} {message}",
            error["code"], error["type"], error["details"]
        )
        .to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| searched.contains(phrase));
        let is_for_a_minute =
            says(&MINUTES_QUOTA) && !says(&["free allocated quota"]) || !retry_after.is_zero();
        match status {
            StatusCode::TOO_MANY_REQUESTS if is_for_a_minute || !says(&SPENT_CREDIT) => {
                Self::RateLimited {
                    message,
                    retry_after,
                }
            }
            _ if status == StatusCode::PAYMENT_REQUIRED || says(&SPENT_CREDIT) => {
                Self::SpentCredit(message)
            }
            // What is said of a wrong key often has a part of it.
            _ if status == StatusCode::UNAUTHORIZED || says(&WRONG_KEY) => Self::WrongKey(status),
            _ if status.is_client_error() && says(&FILTERED) => Self::Filtered(message),
            StatusCode::FORBIDDEN => Self::Forbidden,
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => Self::NotFound(message),
            _ if retry::is_transient_status(status) || status == StatusCode::REQUEST_TIMEOUT => {
                Self::Busy {
                    status,
                    message,
                    retry_after,
                }
            }
            _ if status.is_client_error() => Self::BadRequest(message),
            _ if status.is_redirection() => Self::NotAChatApi(format!(
                "it redirects ({status}), which is not followed; add the model with its final address"
            )),
            _ => Self::NotAChatApi(format!("it answered {message}")),
        }
    }

    /// Tells whether one photo or caption could cause it while the endpoint works for others.
    pub(super) fn may_be_about_input(&self) -> bool {
        match self {
            Self::Forbidden
            | Self::Filtered(_)
            | Self::BadRequest(_)
            | Self::SoundRefused(_)
            | Self::Busy { .. }
            | Self::BrokenOff => true,
            Self::NoAnswer { may_pass, .. } => *may_pass,
            Self::NoKey(_)
            | Self::WrongKey(_)
            | Self::SpentCredit(_)
            | Self::NotFound(_)
            | Self::RateLimited { .. }
            | Self::NotAChatApi(_) => false,
        }
    }
}

/// Finds the error, which Gemini puts in a list, and a gateway in a choice.
fn error_in(json: &Value) -> &Value {
    [&json[0]["error"], &json["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .unwrap_or(&json["error"])
}

/// Finds the message in an error as any of the usual servers writes it, on one short line.
fn message_in(json: &Value, body: &str) -> String {
    let error = error_in(json);
    let places = [&error["message"], error, &json["message"], &json["detail"]];
    let message = places.into_iter().find_map(Value::as_str).unwrap_or(body);
    if message.trim().is_empty() {
        return "it gave no reason".into();
    }
    format!(
        "“{}”",
        truncate(message, 300).replace(char::is_control, " ")
    )
}

/// Reads the pause that Gemini asks for in its error, such as `37s`.
fn retry_delay_in(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

impl Transient for Failure {
    fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::RateLimited { .. } | Self::Busy { .. } | Self::NoAnswer { may_pass: true, .. }
        )
    }

    fn retry_after(&self) -> Duration {
        match self {
            Self::RateLimited { retry_after, .. } | Self::Busy { retry_after, .. } => *retry_after,
            _ => Duration::ZERO,
        }
    }
}
